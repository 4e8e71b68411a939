import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from circlearn import DirectionalLogisticRegression

PERIODS = {0: 360, 1: 360}


def sample(classes, rows=500, numbers=2):
    rng = np.random.default_rng(0)
    y = rng.integers(0, classes, rows)
    angles = np.degrees(rng.vonmises(y[:, None] * [1.0, 2.0], 1.5))
    return np.column_stack([angles, rng.normal(3 + y[:, None] / numbers, 2, (rows, numbers))]), y


def embedded(X):
    waves = [wave(np.radians(angle)) for angle in X.T[:2] for wave in (np.cos, np.sin)]
    return np.column_stack([*waves, X[:, 2:]])


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    ("C", "rows", "numbers"), [(1e-3, 500, 2), (1e3, 30_000, 2), (0.01, 100, 510)]
)
def test_the_optimum_agrees_with_scikit_learn(classes, C, rows, numbers):
    X, y = sample(classes, rows, numbers)
    weights = np.arange(rows) % 3
    options = {"class_weight": {1: 2.0}, "tol": 1e-10}
    model = DirectionalLogisticRegression(PERIODS, C=C, scale=None, **options).fit(X, y, weights)
    peer = LogisticRegression(alpha=1 / C, solver="newton-cg", **options).fit(
        embedded(X), y, weights
    )
    assert_allclose(model.coef_, peer.coef_, atol=1e-5)
    assert_allclose(model.intercept_, peer.intercept_, atol=1e-4)
    assert_allclose(model.predict_proba(X), peer.predict_proba(embedded(X)), atol=1e-5)


def test_amplitudes_and_phases_give_the_probability():
    X, y = sample(2, numbers=1)
    model = DirectionalLogisticRegression(360).fit(X[:, :2], y)
    waves = model.amplitudes_ * np.sin(np.radians(X[:, :2]) + model.phases_)
    expected = 1 / (1 + np.exp(-model.intercept_ + waves.sum(axis=1)))
    assert_allclose(model.predict_proba(X[:, :2])[:, 1], expected)
    assert_allclose(
        model.decision_function(model.peaks_), model.intercept_ + model.amplitudes_.sum()
    )


def test_unscaled_and_repeated_columns_converge():
    X, y = sample(3)
    wild = np.column_stack([X[:, :3], X[:, 3] * 1e7 + 1e12, X[:, 2]])
    expected = DirectionalLogisticRegression(PERIODS, C=1e12).fit(X, y).predict_proba(X)
    model = DirectionalLogisticRegression(PERIODS, C=1e12, scale=None).fit(wild, y)
    assert_allclose(model.predict_proba(wild), expected, atol=2e-3)


def test_stopping_short_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        DirectionalLogisticRegression(PERIODS, max_iter=1).fit(*sample(3))


@pytest.mark.parametrize("classes", [2, 3])
def test_threads_change_nothing(classes):
    X, y = sample(classes, 40_000, 12)
    one, many = (DirectionalLogisticRegression(PERIODS, n_jobs=jobs).fit(X, y) for jobs in (1, 3))
    assert np.array_equal(one.coef_, many.coef_)
