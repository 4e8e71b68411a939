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
from circlearn.columns import Table
from circlearn.folds import RUNS, Dependence, assign_runs


def make_noisy(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 6))
    return X, X[:, 0] + rng.normal(size=rows), rng


def repeats_of(X, y):
    return Dependence().with_repeats(Table.without_codes(X[:, :0], X), y)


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
