"""Tables and an independent objective for the Dask tests. Workers import this module too."""

import os

import dask.dataframe as dd
import numpy as np
import pandas as pd

import circlearn.dask
from circlearn import DirectionalSVC
from equal_classes import equal_classes

PERIODS = {"wind": 360, "hour": 24}
COLUMNS = ["wind", "hour", "speed"]
MAX_ROWS = 12_000


def make_frame(rows=40_000, classes=2, seed=0):
    rng = np.random.default_rng(seed)
    wind, hour = rng.uniform(0, 360, rows), rng.uniform(0, 24, rows)
    speed = rng.gamma(2.0, 3.0, rows)
    signal = np.cos(np.radians(wind)) + np.sin(hour * np.pi / 6) + speed / 8
    signal += rng.normal(0, 0.5, rows)
    label = equal_classes(signal, classes)
    return pd.DataFrame({"wind": wind, "hour": hour, "speed": speed, "label": label})


def fit_both(frame, columns=COLUMNS, weight=None, parts=None, periods=PERIODS, **parameters):
    """The model from the partitions, and the one from memory. Both solve the same problem."""
    parameters = {"C": 1.0, "class_weight": None} | parameters
    parts = dd.from_pandas(frame, npartitions=4, sort=False) if parts is None else parts
    model = circlearn.dask.fit(
        DirectionalSVC(periods, **parameters),
        parts[columns],
        parts["label"],
        weight and parts[weight],
        max_rows=MAX_ROWS,
    )
    assert model.n_passes_ > 2, "the table was fitted in memory"
    whole = DirectionalSVC(periods, **parameters)
    return model, whole.fit(frame[columns], frame["label"], weight and frame[weight])


def assert_same_model(model, whole, X):
    np.testing.assert_array_equal(model.classes_, whole.classes_)
    np.testing.assert_allclose(model.objective_, whole.objective_, rtol=1e-4)
    # A true lower bound is below the objective of any model; rounding moves both a little.
    assert (model.objective_ * (1 - model.duality_gap_) <= whole.objective_ * (1 + 3e-5)).all()
    assert (model.predict(X) == whole.predict(X)).mean() > 0.997


def spline_objective(model, frame, C=1.0):
    """½‖w‖² + C Σ hinge of a binary model on `make_frame`, from its scores alone."""
    signs = np.where(frame["label"] == model.classes_[1], 1.0, -1.0)
    hinge = np.maximum(1 - signs * model.decision_function(frame[COLUMNS]), 0).sum()
    turn = np.linspace(0, 1, round(1 / model.resolution_) + 1)
    still = pd.DataFrame(0.0, range(len(turn)), COLUMNS)
    square_norm = 0.0
    for name, period in PERIODS.items():
        curve = model.decision_function(still.assign(**{name: turn * period}))
        square_norm += np.square(np.diff(curve)).sum() / model.resolution_ / 32
    ends = model.decision_function(still[:2].assign(speed=[0.0, frame["speed"].std(ddof=0)]))
    return (square_norm + (ends[1] - ends[0]) ** 2) / 2 + C * hinge


def stop_worker_once(partition, log, fatal_read, partition_info=None):
    """Ends the worker that reads the second partition for the `fatal_read`-th time."""
    if partition_info["number"] == 1:
        with log.open("a") as lines:
            print(os.getpid(), file=lines)
        if len(log.read_text().split()) == fatal_read:
            os._exit(1)
    return partition


def grow_with_each_read(partition, log):
    with log.open("a") as marks:
        marks.write("x")
    return partition[: 100 + len(log.read_text())]


def never_read(partition):
    raise AssertionError("a partition was computed")
