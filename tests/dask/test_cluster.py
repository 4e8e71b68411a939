# This folder has no __init__.py: with tests/ on the path, one would hide the real dask.
import os
from unittest import mock

import dask.dataframe as dd
import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster, get_task_stream
from sklearn.base import clone

import circlearn.dask
from circlearn import DirectionalClassifier, DirectionalSVC, DirectionalSVCCV
from dask_cases import (
    COLUMNS,
    MAX_ROWS,
    PERIODS,
    assert_same_model,
    fit_both,
    make_frame,
    spline_objective,
    stop_worker_once,
)


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        mock.patch.dict(os.environ),  # the cluster sets OMP_NUM_THREADS in this process too
        LocalCluster(n_workers=2, processes=True, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def test_binary_table_from_parquet(client, tmp_path):
    frame = make_frame(80_000)
    unused = {f"unused_{number}": 0.0 for number in range(8)}
    dd.from_pandas(frame.assign(**unused), npartitions=6).to_parquet(tmp_path)
    parts = dd.read_parquet(tmp_path)
    model, whole = fit_both(frame, parts=parts)
    assert_same_model(model, whole, frame[COLUMNS])
    assert spline_objective(model, frame) == pytest.approx(whole.objective_[0], rel=1e-4)
    assert model.n_passes_ <= 8
    assert model.duality_gap_ <= 1e-5
    labels = circlearn.dask.predict(model, parts[COLUMNS]).compute()
    np.testing.assert_array_equal(labels, model.predict(frame[COLUMNS]))


def test_three_classes_one_to_a_partition(client):
    frame = make_frame(classes=3).sort_values("label", ignore_index=True)
    frame["label"] = np.array(["rain", "fog", "sun"])[frame["label"]]
    model, whole = fit_both(frame, C=0.2)
    assert_same_model(model, whole, frame[COLUMNS])


@pytest.mark.parametrize(
    ("model", "max_rows"),
    [(DirectionalSVC(PERIODS, C=0.2), MAX_ROWS), (DirectionalClassifier(PERIODS), 2000)],
    ids=["svm", "classifier"],
)
def test_stopping_a_worker_changes_nothing(client, tmp_path, model, max_rows):
    parts, log = dd.from_pandas(make_frame(), npartitions=4), tmp_path / "readers"
    fragile = parts.map_partitions(stop_worker_once, log, 4, meta=parts._meta)
    calm, shaken = (
        circlearn.dask.fit(clone(model), own[COLUMNS], own["label"], max_rows=max_rows)
        for own in (parts, fragile)
    )
    readers = log.read_text().split()
    assert len(readers) > shaken.n_passes_
    assert readers[3] not in readers[4:]
    assert joblib.hash(shaken.scorer_) == joblib.hash(calm.scorer_)
    assert getattr(shaken, "objective_", None) == getattr(calm, "objective_", None)
    client.wait_for_workers(2, timeout=60)


def test_search_runs_on_the_workers(client):
    frame = make_frame(600)
    X, y = frame[COLUMNS], frame["label"]
    options = {"kernels": ["spline", "joint_von_mises"], "Cs": [0.1, 1.0]}
    local = DirectionalSVCCV(PERIODS, **options).fit(X, y)
    with joblib.parallel_config(backend="dask"), get_task_stream(client) as stream:
        remote = DirectionalSVCCV(PERIODS, **options).fit(X, y)
    assert stream.data
    assert remote.best_params_ == local.best_params_
    np.testing.assert_array_equal(
        remote.cv_results_["mean_test_score"], local.cv_results_["mean_test_score"]
    )
