"""The self-tuning models from partitions, against the same models from memory."""

from functools import partial

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.metrics import log_loss, mean_pinball_loss, mean_poisson_deviance, mean_squared_error

import circlearn.dask
from circlearn import AngleRegressor, DirectionalClassifier, DirectionalRegressor
from circlearn.dask.runs import deal_runs, sort_keys
from circlearn.dask.sample import Rows
from circlearn.metrics import angular_error
from dask_cases import COLUMNS, PERIODS, make_frame, never_read
from dependent_rows import slow_noise
from mixed_table import PERIODS as MIXED_PERIODS
from mixed_table import mixed_table

SAMPLE = 2000


def make_targets(rows, seed=0):
    frame, rng = make_frame(rows, classes=3, seed=seed), np.random.default_rng(seed + 10)
    signal = np.cos(np.radians(frame["wind"] - 15 * frame["hour"])) + np.tanh(frame["speed"] / 4)
    level = signal + rng.normal(0, 1, rows)
    return frame.assign(
        level=1000 + 10 * level,
        alarm=level > 1.5,
        count=rng.poisson(np.exp(signal)),
        heading=(frame["wind"] + 50 * level) % 360,
    )


def fit(model, X, y, weights=None, max_rows=SAMPLE, partitions=4):
    frame = X.assign(y=y, weight=1 if weights is None else weights)
    parts = dd.from_pandas(frame, npartitions=partitions, sort=False)
    weights = None if weights is None else parts["weight"]
    return circlearn.dask.fit(clone(model), parts[list(X)], parts["y"], weights, max_rows=max_rows)


CASES = {
    "alarm": (DirectionalClassifier(PERIODS), "alarm", log_loss),
    "classes": (DirectionalClassifier(PERIODS, interactions=None), "label", log_loss),
    "mean": (DirectionalRegressor(PERIODS), "level", mean_squared_error),
    "poisson": (DirectionalRegressor(PERIODS, loss="poisson"), "count", mean_poisson_deviance),
    "median": (DirectionalRegressor(PERIODS, loss="quantile"), "level", mean_pinball_loss),
    "angle": (AngleRegressor(PERIODS), "heading", partial(angular_error, period=360)),
}


@pytest.mark.parametrize("case", CASES)
def test_the_passes_make_up_for_the_sample(case):
    (model, target, loss), frame = CASES[case], make_targets(20_000)
    X, y, new = frame[COLUMNS], frame[target], make_targets(20_000, seed=1)
    models = fit(model, X, y), clone(model).fit(X, y), clone(model).fit(X[:SAMPLE], y[:SAMPLE])
    method = "predict_proba" if loss is log_loss else "predict"
    ours, whole, sample = (loss(new[target], getattr(m, method)(new[COLUMNS])) for m in models)
    assert 2 < models[0].n_passes_ <= 7
    assert ours < min(1.01 * whole, sample)
    assert vars(models[0]).keys() == vars(models[1]).keys() | {"n_passes_"}


@pytest.mark.parametrize("kind", [DirectionalClassifier, DirectionalRegressor, AngleRegressor])
def test_a_short_table_gives_the_model_from_memory(kind):
    X, y = mixed_table(classes=3, rows=400)
    if kind is not DirectionalClassifier:
        y = 100.0 * np.unique(y, return_inverse=True)[1]
    weights, model = np.arange(400) % 3, kind(MIXED_PERIODS)
    ours, whole = fit(model, X, y, weights), clone(model).fit(X, y, weights)
    assert ours.n_passes_ == 2
    assert_allclose(ours.scorer_["weights"], whole.scorer_["weights"], rtol=1e-4, atol=1e-4)


def test_weights_gaps_and_levels_that_the_sample_lacks():
    rng = np.random.default_rng(0)
    sites, effects, x = (
        rng.integers(0, 1000, 30_000),
        rng.normal(size=1000),
        rng.normal(size=30_000),
    )
    is_gap, weights = rng.random(30_000) < 0.2, rng.choice([0, 0.01, 5], 30_000, p=[0.1, 0.1, 0.8])
    X = pd.DataFrame({"site": sites.astype(str), "x": np.where(is_gap, np.nan, x)})
    X["site"] = "site " + X["site"]
    truth = effects[sites] + np.where(is_gap, 2, x)
    y = truth + rng.normal(0, 0.5, 30_000) + 5 * (weights < 1) + 1e9 * (weights == 0)
    model = fit(DirectionalRegressor(), X, y, weights)
    assert np.sqrt(mean_squared_error(truth, model.predict(X))) < 0.15


def test_sorted_and_empty_partitions_and_a_class_of_one_row():
    frame = make_frame(12_000).sort_values("label", ignore_index=True)
    frame.loc[11_999, "label"] = 2
    parts = dd.from_pandas(frame, npartitions=6)
    parts = parts.map_partitions(lambda part: part[part.index // 2000 != 1])
    model = DirectionalClassifier(PERIODS, interactions=None, class_weight={0: 1.5})
    circlearn.dask.fit(model, parts[COLUMNS], parts["label"], max_rows=SAMPLE)
    rows = parts.compute()
    expected = clone(model).fit(rows[COLUMNS], rows["label"]).predict_proba(frame[COLUMNS])
    assert np.abs(model.predict_proba(frame[COLUMNS]) - expected).mean() < 0.01


def test_runs_follow_the_timestamps_and_not_the_partitions():
    rng, times = np.random.default_rng(0), pd.date_range("2020", periods=3 * 8760, freq="h")
    y, order = slow_noise(len(times), 48, rng), rng.permutation(len(times))
    X = pd.DataFrame({"time": times[order]})
    days = pd.DataFrame({"day": X["time"].dt.day_of_year - 1})
    dated = fit(DirectionalRegressor({"time": "year"}), X, y[order], max_rows=5000)
    memorised = fit(DirectionalRegressor(366), days, y[order], max_rows=5000)
    assert dated.predict(X).std() < 0.15 < 0.3 < memorised.predict(days).std()


@pytest.mark.parametrize("moments", [1, 7, 10**6])
def test_the_tables_folds_are_the_samples_even_where_timestamps_tie(moments):
    rng, places = np.random.default_rng(0), np.arange(20_000.0)
    times = np.column_stack([rng.integers(0, moments, 20_000), places])
    table = Rows(None, rng.integers(0, 2, 20_000), None, None, times, None)

    def take(rows):
        return table._replace(labels=table.labels[rows], times=times[rows])

    order = np.lexsort(times.T[::-1])
    assert_array_equal(np.argsort(sort_keys(table)), order)
    runs = deal_runs(take(order[::10]), np.full(2000, 10.0), 2, rng)
    parts = runs.find_parts(take(order))
    assert_allclose(np.bincount(parts), 5000, rtol=0.02)
    assert np.count_nonzero(np.diff(parts[::10])) < 24
    assert np.mean(parts == parts[::10].repeat(10)) > 0.99


def test_angles_are_judged_on_the_whole_target_and_have_lazy_arcs():
    frame = make_targets(6000).sort_values("heading", ignore_index=True)
    X, y = frame[COLUMNS], frame["heading"]
    # The first partition alone would pass for radians.
    model = fit(AngleRegressor(PERIODS, interactions=None), X, y, partitions=64)
    expected, parts = model.predict_interval(X, 0.5), dd.from_pandas(X, npartitions=2)
    arcs = circlearn.dask.predict(model, parts, method="predict_interval", coverage=0.5).compute()
    assert_allclose(arcs[["start", "end"]], expected, atol=1e-3)
    assert_allclose(circlearn.dask.predict(model, parts).compute(), model.predict(X), atol=1e-3)
    inside = (y - arcs["start"]) % 360 < (arcs["end"] - arcs["start"]) % 360
    assert inside.mean() == pytest.approx(0.5, abs=0.04)
    for faulty, cause in [(np.radians(y), "radians"), (y.mask(y.index == 9), "missing angle")]:
        with pytest.raises(ValueError, match=f"target_period.*{cause}"):
            fit(model, X, faulty)


def test_arrays_and_compass_points():
    hours = np.random.default_rng(0).uniform(0, 24, (4000, 1))
    X, points = da.from_array(hours, 1000), np.where(hours[:, 0] < 12, "NNW", "E")
    model = circlearn.dask.fit(AngleRegressor(24), X, da.from_array(points), max_rows=1000)
    assert_allclose(model.predict([[6], [18]]), [337.5, 90], atol=2)
    arcs = circlearn.dask.predict(model, X, method="predict_interval")
    assert arcs.shape == arcs.compute().shape == (4000, 2)


def test_faults_are_named_and_leave_the_earlier_model():
    parts = dd.from_pandas(make_targets(300), npartitions=3)
    model = DirectionalRegressor(PERIODS, loss="poisson")
    before = circlearn.dask.fit(model, parts[COLUMNS], parts["count"]).scorer_
    for y, cause in [(-1, "partition 1: .* row 50 has -1"), (np.nan, "partition 1: .*NaN")]:
        faulty = parts.assign(count=parts["count"].where(parts.index.to_series() != 150, y))
        with pytest.raises(ValueError, match=cause):
            circlearn.dask.fit(model, faulty[COLUMNS], faulty["count"])
    assert model.scorer_ is before
    unread = parts.map_partitions(never_read, meta=parts._meta)
    for options, cause in [({"cv": 3}, "cv='auto'"), ({"loss": "huber"}, "loss must")]:
        with pytest.raises(ValueError, match=cause):
            circlearn.dask.fit(DirectionalRegressor(**options), unread[COLUMNS], unread["count"])
