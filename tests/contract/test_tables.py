"""Angles and frames reach every tabular estimator whole. tests/columns has the fine detail."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import accuracy_score

from circlearn import kernel_matrix
from estimators import (
    ALL,
    CLASSIFIERS,
    SELF_TUNING,
    TABULAR,
    TABULAR_CLASSIFIERS,
    each,
    make,
    make_exact,
    mixed_rows,
    outputs,
)
from mixed_table import PERIODS
from primal_cases import make_rows

NAMES = ["wind", "hour", "level", "load"]


def frame_of(X):
    return pd.DataFrame(X, columns=NAMES)


@each(ALL)
def test_pandas_polars_and_numpy_give_one_model(name):
    X, y = make_rows(90, classes=3, gaps=0.1 * (name in TABULAR))
    expected = outputs(make(name).fit(X, y), X)
    forms = [
        (frame_of(X), pd.Series(y)),
        (frame_of(X).convert_dtypes(), pd.Series(y, dtype="category")),
        (pl.DataFrame(X, NAMES, orient="row").fill_nan(None), pl.Series(y)),
        (np.ma.array(np.nan_to_num(X), mask=np.isnan(X)), y.tolist()),
        (np.where(np.isnan(X), None, X), y),
    ]
    for table, labels in forms:
        assert_allclose(outputs(make(name).fit(table, labels), table), expected, rtol=0, atol=1e-9)


@each(ALL)
def test_columns_must_be_those_of_training(name):
    X, y = make_rows(60)
    frame = frame_of(X)
    model = make(name).fit(frame, y)
    for changed in (frame.rename(columns={"load": "x"}), frame[NAMES[:3]], frame[NAMES[::-1]]):
        with pytest.raises(ValueError, match="load"):
            outputs(model, changed)
    with pytest.raises(ValueError, match="load"):
        make(name).fit(frame.assign(load="1,5"), y)


@each(TABULAR)
def test_faults_in_angles_are_named(name):
    X, y = make_rows(60)
    frame = frame_of(X)
    for periods in ({"wind": 0}, {"wind": -1}, {"wind": np.nan}, {"gust": 360}):
        with pytest.raises(ValueError, match=r"wind.*hour.*level.*load"):
            make(name, periods=periods).fit(frame, y)
    model = make(name).fit(frame, y)
    for value, cause in [(999, "missing-value code"), ("xyz", r"wind.*xyz")]:
        faulty = frame.assign(wind=[value, *X[1:, 0]])
        with pytest.raises(ValueError, match=cause):
            make(name).fit(faulty, y)
        with pytest.raises(ValueError, match=cause):
            outputs(model, faulty)
    with pytest.raises(ValueError, match="radians"):
        make(name).fit(frame.assign(wind=np.radians(X[:, 0])), y)


@each(TABULAR)
def test_a_raw_table_reads_as_its_clean_form(name):
    X, y = mixed_rows(name, rows=120)
    X["time"] = X["time"].dt.tz_localize("UTC").dt.tz_convert("America/New_York")
    model = make(name, periods=PERIODS).fit(X, y)
    rows = X.dropna()[:4]
    pairs = [
        ({"wind": ["NNE", " nne ", "VRB", "calm"]}, {"wind": [22.5, 22.5, np.nan, np.nan]}),
        ({"wind": [360, -10, -1e-20, 360_005]}, {"wind": [0, 350, 0, 5]}),
        ({"level": np.nan}, {"level": X["level"].mean()}),
        ({"time": rows["time"].dt.tz_convert("UTC")}, {}),
        ({"site": pd.Categorical(["new"] * 4)}, {"site": pd.Categorical(["other"] * 4)}),
    ]
    for raw, clean in pairs:
        # There a missing number drops out, or has an effect of its own.
        if name in ("bayes", *SELF_TUNING) and "level" in raw:
            continue
        expected = outputs(model, rows.assign(**clean))
        assert_allclose(outputs(model, rows.assign(**raw)), expected, atol=1e-6)
    with pytest.raises(ValueError, match="zone"):
        outputs(model, rows.assign(time=rows["time"].dt.tz_localize(None)))


@each(TABULAR_CLASSIFIERS)
def test_a_missing_angle_is_not_put_opposite_its_neighbours(name):
    # Northerly winds have an arithmetic mean of 180, where the other class lies.
    rng = np.random.default_rng(0)
    y = np.arange(120) % 2
    wind = (180 * y + rng.normal(0, 15, 120)) % 360
    model = make(name, periods=360).fit(wind[:, None], y)
    north, unknown, south = outputs(model, [[0], [np.nan], [180]])
    assert north < unknown < south
    assert south - unknown > 0.1 * (south - north)


@each(TABULAR_CLASSIFIERS)
@pytest.mark.parametrize("period", [24, 180])
def test_the_ends_of_a_period_are_neighbours(name, period):
    hours = np.tile(np.arange(24), 5)
    night = (hours < 6) | (hours > 18)
    model = make(name, periods=period).fit(hours[:, None] * period / 24, night)
    assert model.predict(np.array([[23], [0], [1], [12]]) * period / 24).tolist() == [1, 1, 1, 0]


@each(TABULAR_CLASSIFIERS)
def test_equal_and_uniform_angles_give_finite_probabilities(name):
    X, y = np.array([45] * 8 + [0, 90, 180, 270] * 2)[:, None], np.repeat([0, 1], 8)
    probabilities = make(name, periods=360, probability=True).fit(X, y).predict_proba(X)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert probabilities[0, 0] > probabilities[10, 0]


def test_places_within_one_city_score_as_in_double_precision():
    rng = np.random.default_rng(0)
    X = np.array([40.7, -74.0]) + rng.uniform(0, 0.1, (1500, 2))
    y = np.sin(200 * X[:, 0]) + np.cos(150 * X[:, 1]) + rng.normal(0, 0.7, 1500) > 0
    model = make("smo", periods=360).fit(X, y)
    halves = np.sin(np.radians(X[:, None] - X[model.support_]) / 2)
    gram = np.exp(-2 * model.kappa_ * np.square(halves).sum(axis=2))
    expected = gram @ model.dual_coef_[0] + model.intercept_
    assert_allclose(model.decision_function(X), expected, atol=model.tol)
    exact = make_exact("smo", periods=360).fit(X, y)
    assert_allclose(model.decision_function(X), exact.decision_function(X), atol=0.01)


def test_kernel_matrix_reads_tables_as_the_estimators_do():
    X, _ = make_rows(30, gaps=0.1)
    periods = {"wind": 360, "hour": 24}
    frame, expected = frame_of(X), kernel_matrix(X, periods={0: 360, 1: 24})
    polars = pl.DataFrame(X, NAMES, orient="row")
    assert_array_equal(kernel_matrix(polars, frame, periods=periods), expected)
    with pytest.raises(ValueError, match="load"):
        kernel_matrix(frame[NAMES[::-1]], frame, periods=periods)
    with pytest.raises(ValueError, match=r"large|overflow"):
        kernel_matrix(frame * 1e200, periods=periods, scale=None)


@each(ALL)
def test_arrow_tables_and_batches_are_frames(name):
    X, y = make_rows(60)
    table = pa.table(frame_of(X))
    expected = outputs(make(name).fit(X, y), X)
    for given in (table, table.to_batches()[0]):
        model = make(name).fit(given, y)
        assert_allclose(outputs(model, given), expected, rtol=0, atol=1e-9)
        with pytest.raises(ValueError, match="load"):
            outputs(model, given.select(NAMES[::-1]))


@each(ALL)
def test_columns_named_by_numbers_keep_their_places(name):
    X, y = make_rows(60)
    swapped, shifted = ([400, 410, 420, 430], [410, 400, 420, 430]), (range(4), range(1, 5))
    if name not in TABULAR:  # the next window of a series
        model = make(name).fit(pd.DataFrame(X), y)
        assert_array_equal(outputs(model, pd.DataFrame(X, columns=shifted[1])), outputs(model, X))
    for trained, changed in [swapped, shifted] if name in TABULAR else [swapped]:
        model = make(name).fit(pd.DataFrame(X, columns=trained), y)
        assert_array_equal(outputs(model, pd.DataFrame(X)), outputs(model, X))
        with pytest.raises(ValueError, match="in training they were"):
            outputs(model, pd.DataFrame(X, columns=changed))


@each(ALL)
def test_what_is_not_yet_a_table_says_how_to_make_one(name):
    X, y = make_rows(60)
    frame = frame_of(X)
    for given in (frame.to_dict("list"), frame.to_dict("records"), frame.to_records(index=False)):
        with pytest.raises(TypeError, match="Make a data frame"):
            make(name).fit(given, y)
    with pytest.raises(TypeError, match="collect"):
        make(name).fit(pl.DataFrame(X).lazy(), y)


@each(CLASSIFIERS)
def test_score_takes_the_labels_that_fit_takes(name):
    X, y = make_rows(60)
    weights = np.arange(60.0)
    model = make(name).fit(X, y)
    expected = accuracy_score(y, model.predict(X), sample_weight=weights)
    with pytest.raises(ValueError, match="the classes are like"):
        model.score(X, y.astype(str))
    for labels in (pd.Series(y == 1, dtype=object), pd.Series(y.astype(str), dtype="string")):
        assert make(name).fit(X, labels).score(X, labels, weights) == pytest.approx(expected)


@each(CLASSIFIERS)
def test_a_gap_in_a_list_of_labels_is_no_class(name):
    X, y = make_rows(60)
    with pytest.raises(ValueError, match=r"Unknown label type|missing label"):
        make(name).fit(X, [np.nan, *map(str, y[1:])])


def test_a_warning_points_at_the_callers_line():
    X, y = make_rows(60)
    with pytest.warns(UserWarning, match="had not settled") as caught:
        make("pegasos", max_iter=1, tol=1e-12).fit(X, y)
    assert caught[0].filename == __file__


@each(TABULAR)
def test_one_record_is_one_row(name):
    X, y = mixed_rows(name, rows=120)
    # A record drops nanoseconds, and the asymmetric kernel jumps at a training row.
    X["time"] = X["time"].dt.floor("s")
    model = make(name, periods=PERIODS).fit(X, y)
    for row in range(12):
        expected, series = outputs(model, X[row : row + 1]), X.iloc[row]
        for record in (series, series.to_dict(), series[::-1].to_dict()):
            assert_allclose(outputs(model, record), expected, atol=1e-6)
    with pytest.raises(ValueError, match=r"lacks the columns \['level'\]"):
        outputs(model, series.drop("level").to_dict())
    with pytest.raises(ValueError, match="Reshape"):
        outputs(model, X["wind"][:4])
