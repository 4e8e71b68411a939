"""What the joint term's trees add to the self-tuning models."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import log_loss

from circlearn import AngleRegressor, DirectionalClassifier, DirectionalRegressor
from circlearn.effects import contributions
from switched_rows import PERIODS, make_switch


def rms(errors):
    return np.sqrt(np.mean(np.square(errors)))


@pytest.mark.parametrize("loss", ["squared_error", "poisson", "gamma", "quantile"])
def test_trees_sharpen_a_switch_on_an_arc_through_north(loss):
    (X, is_on, rng), (new, truth, _) = make_switch(3000), make_switch(3000, seed=1)
    model = DirectionalRegressor(PERIODS, loss=loss).fit(X, rng.gamma(100, (1 + 3 * is_on) / 100))
    error = rms(model.predict(new) - (1 + 3 * truth))
    del model.scorer_["forest"]
    assert error < 0.9 * rms(model.predict(new) - (1 + 3 * truth))


@pytest.mark.parametrize("classes", [2, 5])
def test_trees_lower_the_log_loss_and_belong_to_the_joint_term(classes):
    def make(seed):
        X, is_on, rng = make_switch(3000, seed)
        is_usual = rng.random(3000) < 0.9
        return X, np.where(is_usual, is_on, rng.integers(classes, size=3000))

    (X, y), (new, labels) = make(0), make(1)
    model = DirectionalClassifier(PERIODS, n_jobs=1).fit(X, y)
    threaded = DirectionalClassifier(PERIODS, n_jobs=3).fit(X, y)
    assert_array_equal(model.scorer_["forest"]["values"], threaded.scorer_["forest"]["values"])
    pairs = DirectionalClassifier(PERIODS, interactions="pairs").fit(X, y)
    assert "forest" not in pairs.scorer_
    assert log_loss(labels, model.predict_proba(new)) < log_loss(labels, pairs.predict_proba(new))


def test_contributions_include_the_trees():
    X, is_on, rng = make_switch(2000)
    model = DirectionalRegressor(PERIODS).fit(X, 50 * is_on + rng.normal(7, 1, 2000))
    assert "forest" in model.scorer_
    parts = contributions(model, X)
    assert_allclose(parts.values.sum(axis=1).ravel() + parts.intercept, model.predict(X), atol=0.01)


def test_an_angle_switches_too():
    (X, is_on, rng), (new, truth, _) = make_switch(3000), make_switch(3000, seed=1)
    model = AngleRegressor(PERIODS).fit(X, 150 * is_on + rng.normal(0, 10, 3000))
    assert "forest" in model.scorer_
    assert model.score(new, 150 * truth) > 0.8


def test_a_gap_that_training_lacked_counts_as_the_columns_average():
    X, is_on, rng = make_switch(3000)
    model = DirectionalClassifier(PERIODS).fit(X, is_on ^ (rng.random(3000) < 0.05))
    trees, whole = model.scorer_["forest"], model.decision_function(X).mean()
    assert (trees["questions"][:, 3] != 252).all()
    north, gap = (model.decision_function(X * [fill, 1, 1, 1]).mean() for fill in (0, np.nan))
    assert abs(gap - whole) < 0.2 * abs(north - whole)


def test_trees_keep_the_mean_of_rare_counts():
    X, is_on, rng = make_switch(4000)
    y = rng.poisson(0.03 + 2 * is_on * (X[:, 3] > 0))
    model = DirectionalRegressor(PERIODS, loss="poisson").fit(X, y)
    assert "forest" in model.scorer_
    assert model.predict(X).mean() == pytest.approx(y.mean(), rel=0.01)


def test_trees_leave_a_numbers_slope_to_its_curve():
    X, is_on, rng = make_switch(2000)
    model = DirectionalRegressor(PERIODS).fit(X, 3 * is_on + X[:, 3] + rng.normal(0, 0.5, 2000))
    assert "forest" in model.scorer_
    assert model.predict(X * [1, 1, 1, 0] + [0, 0, 0, 4]).mean() > 3 * is_on.mean() + 3.3


def test_the_trees_turn_with_an_angle():
    X, is_on, rng = make_switch(1000)
    X[:, 0], y = X[:, 0] // 15 * 15, is_on + rng.normal(0, 0.1, 1000)
    moved = X + np.array([100.3, 0, 0, 0])
    first, turned = (DirectionalRegressor(PERIODS).fit(table, y) for table in (X, moved))
    before, after = (model.scorer_["forest"]["inputs"][:, 2].max() for model in (first, turned))
    assert (after - before) / 2**24 % 1 == pytest.approx(100.3 / 360, abs=1e-5)
    assert rms(first.predict(X) - turned.predict(moved)) < 0.1 * y.std()
