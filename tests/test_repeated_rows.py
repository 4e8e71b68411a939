"""Rows that were given twice stay in one fold, so no model is rewarded for memorising them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score

from circlearn import (
    DirectionalClassifier,
    DirectionalRegressor,
    DirectionalSVC,
    DirectionalSVCCV,
)
from circlearn.base import Job
from circlearn.columns import Table
from circlearn.folds import RUNS, Dependence, assign_runs
from circlearn.kernels.specification import make_kernel
from circlearn.svm.exact import solve_path
from circlearn.svm.problem import Problem
from circlearn.svm.validation import Validation


def make_noisy(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 6))
    return X, X[:, 0] + rng.normal(size=rows), rng


def repeats_of(X, y, weights=1.0, times=None):
    table, weights = Table.without_codes(X[:, :0], X), np.broadcast_to(weights, len(y))
    return Dependence(times).with_repeats(table, y, weights)


def test_repeats_share_a_run_and_every_run_is_used():
    X, y, rng = make_noisy(600)
    X[rng.random(X.shape) < 0.1] = np.nan
    rows, labels = rng.integers(600, size=900), (y > 0).astype(np.int32)
    runs = assign_runs(labels[rows], repeats_of(X[rows], labels[rows]), rng)
    assert len(set(zip(rows, runs, strict=True))) == len(set(rows))
    assert len(set(runs)) == RUNS


def test_a_long_table_shows_its_repeats_in_a_sample():
    X, y, rng = make_noisy(150_000)
    assert repeats_of(X, y).repeats is None
    rows = np.append(np.arange(150_000), rng.integers(150_000, size=1000))
    repeats = repeats_of(X[rows], y[rows]).repeats
    assert len(set(zip(rows, repeats, strict=True))) == len(set(repeats)) == 150_000


@pytest.mark.parametrize("rate", [0.5, 0.01])
def test_rows_that_recur_by_chance_are_not_repeats(rate):
    rng = np.random.default_rng(0)
    stations = rng.normal(size=(200, 3))[rng.integers(200, size=5000)]
    assert repeats_of(stations, rng.random(5000) < rate).repeats is None
    grid = rng.integers(12, size=(5000, 2))
    assert repeats_of(grid, grid.sum(axis=1) % 2).repeats is None


def test_products_of_very_unequal_sales_are_not_repeats():
    rng = np.random.default_rng(0)
    for exponent in (1.2, 1.5, 2):
        sold = rng.zipf(exponent, 5000) % 500
        assert repeats_of(rng.normal(size=(500, 3))[sold], sold % 2).repeats is None


@pytest.mark.parametrize("sales", [2.0, 2.4, 3.0, 6.0])
def test_products_that_sell_a_few_times_each_are_not_repeats(sales):
    rng = np.random.default_rng(0)
    for _ in range(20):
        sold = rng.integers(500, size=int(500 * sales))
        assert repeats_of(rng.normal(size=(500, 3))[sold], sold % 2).repeats is None


@pytest.mark.parametrize("copies", [2, 6, 10])
def test_a_frequent_row_does_not_hide_that_the_table_was_copied(copies):
    X, y, _ = make_noisy(1500)
    rows = np.tile(np.append(np.arange(1500), [0] * 200), copies)
    assert len(set(repeats_of(X[rows], y[rows]).repeats)) == 1500


@pytest.mark.parametrize("blank", [True, False])
def test_blank_or_weightless_rows_do_not_hide_repeats(blank):
    X, y, rng = make_noisy(1500)
    rows = np.r_[:1500, :700, :300]
    X, y, weights = X[rows], y[rows], np.ones(2500)
    y[2200:] = rng.normal(size=300)
    if blank:
        X[2200:] = np.nan
    else:
        weights[2200:] = 0
    repeats = repeats_of(X, y, weights).repeats
    assert (len(set(repeats[:2200])), len(set(repeats))) == (1500, 1800)


def test_each_class_of_a_mixed_cell_reaches_every_fold():
    X, y, rng = make_noisy(2000)
    X[rng.random(2000) < 0.3] = 0
    rows = np.r_[:2000, :100]
    X, labels = X[rows], (y[rows] > 0).astype(np.int32)
    dependence = repeats_of(X, labels)
    assert dependence.repeats is not None
    runs, is_zero = assign_runs(labels, dependence, rng), ~X.any(axis=1)
    assert len(set(zip(runs[is_zero] % 4, labels[is_zero], strict=True))) == 8


def test_repeats_share_a_time_and_their_runs_follow_it():
    X, y, rng = make_noisy(600)
    rows, days = np.tile(np.arange(600), 2), 1.7e9 + 86_400 * rng.integers(60, size=600)
    assert repeats_of(X[rows], y[rows], times=days[rows] + (np.arange(1200) < 600)).repeats is None
    runs = assign_runs(0 * rows, repeats_of(X[rows], y[rows], times=days[rows]), rng)
    np.testing.assert_array_equal(runs[:600], runs[600:])
    assert np.count_nonzero(np.diff(runs[np.argsort(days, kind="stable")])) == RUNS - 1


def test_a_column_of_months_does_not_let_repeats_be_memorised():
    months = pd.date_range("2024-01-01", periods=12, freq="MS").repeat(125)
    (X, y, _), new = make_noisy(1500), make_noisy(1500, 1)[0]
    X, frame = (pd.DataFrame(each).add_prefix("x").assign(month=months) for each in (X, new))
    errors = DirectionalRegressor().fit(pd.concat([X, X]), np.tile(y, 2)).predict(frame) - new[:, 0]
    assert errors.std() < 0.2


@pytest.mark.parametrize("extra", [0.2, 1.0])
def test_a_regressor_does_not_memorise_repeats(extra):
    (X, y, rng), new = make_noisy(1500), make_noisy(2000, 1)[0]
    rows = np.append(np.arange(1500), rng.permutation(1500)[: int(1500 * extra)])
    errors = DirectionalRegressor().fit(X[rows], y[rows]).predict(new) - new[:, 0]
    assert errors.std() < 0.2


def test_oversampling_a_rare_class_keeps_the_ranking():
    (X, y, rng), (new, truth, _) = make_noisy(1500), make_noisy(4000, 1)
    rows = np.append(np.arange(1500), rng.choice(np.flatnonzero(y > 2), 1200))
    scores = DirectionalClassifier().fit(X[rows], y[rows] > 2).decision_function(new)
    assert roc_auc_score(truth > 2, scores) > roc_auc_score(truth > 2, new[:, 0]) - 0.03


def test_the_svms_validate_on_rows_that_they_have_not_seen():
    (X, y, _), (new, truth, _) = make_noisy(300), make_noisy(2000, 1)
    X, y = np.tile(X, (2, 1)), np.tile(y > 0, 2)
    model = DirectionalSVC(kernel="joint_von_mises", C=3, probability=True).fit(X, y)
    assert log_loss(truth > 0, model.predict_proba(new)) < np.log(2)
    search = DirectionalSVCCV(kernels=["joint_von_mises"]).fit(X, y)
    assert search.best_score_ == pytest.approx(search.score(new, truth > 0), abs=0.07)


def test_an_svm_that_validates_on_a_sample_still_finds_the_copies():
    (X, y, _), (new, truth, _) = make_noisy(1500), make_noisy(2000, 1)
    X, y = np.tile(X, (8, 1)), np.tile(y > 0, 8)
    problem = Problem(Table.without_codes(X[:, :0], X), y.astype(np.int32), np.ones(len(y)), 2)

    def memorise(fold, job):
        return [solve_path(fold, make_kernel("joint_von_mises"), [100.0], job)[0].model]

    (held_out,) = Validation(problem, Dependence(), 0, class_rows=2000).score(memorise, Job(1))
    right = held_out.centred.margins().sum(axis=1) > 0
    assert 0.6 < right.mean() < np.mean((new[:, 0] > 0) == (truth > 0)) + 0.02


def test_known_products_are_still_learned_by_heart():
    rng = np.random.default_rng(0)
    attributes, labels = rng.normal(size=(60, 2)), rng.integers(2, size=60)
    sold = rng.integers(60, size=3000)
    X = pd.DataFrame(attributes[sold], columns=["a", "b"]).assign(id=pd.Categorical(sold))
    model = DirectionalClassifier().fit(X[:1500], labels[sold[:1500]])
    assert model.score(X[1500:], labels[sold[1500:]]) > 0.99


def test_copies_of_too_few_rows_to_hold_out_are_still_fitted():
    X = np.tile(np.random.default_rng(0).normal(size=(3, 6)), (5, 1))
    y = np.tile([10, 100, 200], 5)
    assert DirectionalSVCCV(kernels="spline").fit(X, y).score(X, y) == 1
