import numpy as np
import pytest
from sklearn.svm import SVC

from circlearn import AsymmetricKernelSVC, _core
from circlearn.base import Job
from primal_cases import PERIODS, central_differences, hinge, make_rows, turns


def half_kernel(X, Z):
    """Σ g₁(x − z) plus half the linear kernel. Each half has ½ g at 0 and at π."""
    offsets = np.round(turns(X)[:, None] - turns(Z), 12) % 1
    g = 1 - 4 * np.minimum(offsets, 1 - offsets)
    share = np.where(offsets % 0.5 == 0, 0.5, offsets < 0.5)
    return np.nansum(g * share, axis=2) + X[:, 2:] @ Z[:, 2:].T / 2


def equation_15(X, Z, first, second, intercept):
    return half_kernel(X, Z) @ first + second @ half_kernel(Z, X) + intercept


def test_sub_gradient_matches_finite_differences():
    X, y = make_rows(80, gaps=0.1)
    rng = np.random.default_rng(1)
    weights, support = rng.uniform(0.1, 2, len(y)), np.arange(0, 80, 4, dtype=np.int32)
    start, point = rng.normal(0, 0.02, 20), rng.normal(0, 0.02, 41)

    def objective(p):
        first, second = p[:20] + p[20:40], p[:20] - p[20:40]
        drift = ((first - start) ** 2).sum() + ((second - start) ** 2).sum()
        loss = weights @ hinge(y, equation_15(X, X[support], first, second, p[40]))
        return 0.7 * loss + 3.0 * 20 * drift / 2

    gradient = _core.primal.asymmetric_gradient(
        turns(X),
        X[:, 2:],
        y.astype(np.int32),
        weights,
        (support, start, 0.0),
        point,
        0.7,
        3.0,
        Job(1),
    )
    np.testing.assert_allclose(gradient, central_differences(objective, point), atol=1e-4)


def test_scores_and_objective_follow_equation_15():
    X, y = make_rows(gaps=0.1)
    X[:, 2:] -= X[:, 2:].mean(axis=0)
    model = AsymmetricKernelSVC(PERIODS, stiffness=2, scale=None).fit(X, y)
    start = AsymmetricKernelSVC(PERIODS, max_iter=0, scale=None).fit(X, y)
    Z, (first, second) = X[model.pair_support_[0]], model.pair_dual_coef_[0]
    assert np.abs(first - second).max() > 1e-3
    for rows in (X, make_rows(seed=1, gaps=0.1)[0], X + np.array([180, 12, 0, 0])):
        expected = equation_15(rows, Z, first, second, model.intercept_)
        np.testing.assert_allclose(model.decision_function(rows), expected, atol=1e-6)
    drift = ((model.pair_dual_coef_[0] - start.pair_dual_coef_[0]) ** 2).sum()
    objective = hinge(y, model.decision_function(X)).sum() + 2 * len(Z) * drift / 2
    assert model.objective_[0] == pytest.approx(objective)
    assert model.objective_[0] < start.objective_[0]


def test_the_start_is_the_triangle_kernel_model():
    X, y = make_rows(classes=3, gaps=0.1)
    gram = half_kernel(X, X) + half_kernel(X, X).T
    exact = SVC(kernel="precomputed", tol=1e-8).fit(gram, y)
    model = AsymmetricKernelSVC(PERIODS, max_iter=0, scale=None).fit(X, y)
    np.testing.assert_allclose(model.decision_function(X), exact.decision_function(gram), atol=0.01)


def test_learns_what_the_triangle_kernel_cannot():
    """The triangle kernel forces opposite scores twelve hours apart."""
    hours = np.random.default_rng(0).uniform(0, 24, (2000, 1))
    y = np.cos(np.pi * hours[:, 0] / 6) > 0
    scores = [
        AsymmetricKernelSVC(24, max_iter=steps).fit(hours[::2], y[::2]).score(hours[1::2], y[1::2])
        for steps in (0, 100)
    ]
    assert scores[0] < 0.8
    assert scores[1] > 0.95
