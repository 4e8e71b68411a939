"""The solvers against their rules written out in NumPy, and against SciPy."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from circlearn import GLVQ, GMLVQ, LVQ1, FourierGMLVQ
from circlearn.lvq import training
from lvq_cases import blobs, quadratic_distances

PLAIN = {"activation": "identity", "regularization": 0, "tol": 0}


def standardized(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


def straat_gradients(X, y, W, omega):
    """The mean cost and twice its Wirtinger gradients, one example at a time."""
    cost, by_w, by_omega = 0, np.zeros_like(W), np.zeros_like(omega)
    for x, label in zip(X, y, strict=True):
        d = np.linalg.norm((x - W) @ omega.T, axis=1) ** 2
        rival = np.where(np.arange(len(W)) == label, np.inf, d).argmin()
        total = d[label] + d[rival]
        cost += (d[label] - d[rival]) / total
        for j, slope in ((label, 2 * d[rival] / total**2), (rival, -2 * d[label] / total**2)):
            by_w[j] -= 2 * slope * omega.conj().T @ omega @ (x - W[j])
            by_omega += 2 * slope * omega @ np.outer(x - W[j], (x - W[j]).conj())
    return cost / len(X), by_w / len(X), by_omega / len(X)


@pytest.mark.parametrize("is_complex", [False, True])
def test_waypoint_follows_the_published_rule(is_complex):
    X, y = blobs(24, (4,), is_complex=is_complex, gap=0.5)
    X = standardized(X)
    W, omega = np.array([X[y == c].mean(axis=0) for c in range(3)]), np.eye(4, dtype=X.dtype) / 2
    path, pace, jumps = [], 1.0, 0
    for epoch in range(14):
        _, by_w, by_omega = straat_gradients(X, y, W, omega)
        W = W - pace * by_w / np.linalg.norm(by_w)
        omega = omega - 2 * pace * by_omega / np.linalg.norm(by_omega)
        path.append((W, omega := omega / np.linalg.norm(omega)))
        if epoch >= 5:
            mean_w, mean_omega = (np.mean(part, axis=0) for part in zip(*path[-5:], strict=True))
            if straat_gradients(X, y, mean_w, mean_omega)[0] < straat_gradients(X, y, W, omega)[0]:
                path[-1] = W, omega = mean_w, mean_omega / np.linalg.norm(mean_omega)
                pace, jumps = pace / 1.5, jumps + 1
            pace *= 1.1
    model = GMLVQ(solver="waypoint", max_iter=14, **PLAIN).fit(X, y)
    assert jumps
    np.testing.assert_allclose(model.prototypes_, W, atol=1e-7)
    np.testing.assert_allclose(model.omega_, omega, atol=1e-7)


def test_an_epoch_of_short_sgd_steps_adds_up_the_examples_gradients():
    X, y = blobs(24, (4,), is_complex=True, gap=0.5)
    X = standardized(X)
    W, omega = np.array([X[y == c].mean(axis=0) for c in range(3)]), np.eye(4, dtype=complex) / 2
    _, by_w, by_omega = straat_gradients(X, y, W, omega)
    model = GMLVQ(solver="sgd", max_iter=1, learning_rate=1e-5, **PLAIN).fit(X, y)
    np.testing.assert_allclose((W - model.prototypes_) / (24 * 0.04e-5), by_w, atol=1e-5)
    np.testing.assert_allclose((omega - model.omega_) / (24 * 0.003e-5), by_omega, atol=1e-5)


def test_an_epoch_of_short_lvq1_steps_adds_up_kohonens_rule():
    X, y = blobs(60, (2,), is_complex=True, gap=0.5)
    W = np.array([X[y == c].mean(axis=0) for c in range(3)])
    winners = np.linalg.norm(X[:, None] - W, axis=2).argmin(axis=1)
    moves = np.zeros_like(W)
    np.add.at(moves, winners, np.where(winners == y, 1, -1)[:, None] * (X - W[winners]))
    model = LVQ1(learning_rate=1e-7, max_iter=1, scale=None).fit(X, y)
    np.testing.assert_allclose((model.prototypes_ - W) / 1e-7, moves, atol=1e-3)


@pytest.mark.parametrize("rows", [300, 20_000])
def test_lvq1_does_not_diverge_where_most_winners_are_wrong(rows):
    X, y = blobs(rows, (2,), classes=5, gap=0.3)
    means = np.array([X[y == c].mean(axis=0) for c in range(5)])
    nearest_mean = np.mean(np.linalg.norm(X[:, None] - means, axis=2).argmin(axis=1) == y)
    assert nearest_mean < 0.5
    assert LVQ1(random_state=0).fit(X, y).score(X, y) >= nearest_mean


@pytest.mark.parametrize(("solver", "slack"), [("lbfgs", 1e-7), ("waypoint", 1e-5), ("sgd", 1e-3)])
def test_every_solver_reaches_the_minimum_of_the_documented_cost(solver, slack):
    X, y = blobs(40, (3,), classes=2, gap=0.6)
    X *= 7
    start = np.array([X[y == c].mean(axis=0) for c in range(2)])

    def cost(point):
        W, omega = point[:6].reshape(2, 3), point[6:].reshape(3, 3) / np.linalg.norm(point[6:])
        d = quadratic_distances(X, W, omega.T @ omega)
        mu = (d[:, 0] - d[:, 1]) / d.sum(axis=1) * (1 - 2 * y)
        moved = np.sum((W - start) ** 2) / X.var(axis=0).sum()
        turned = 3 * np.sum((omega - np.eye(3) / 3**0.5) ** 2)
        return (expit(2 * mu).sum() + 4 * (moved + turned)) / len(X)

    model = GMLVQ(solver=solver, beta=2, regularization=4, max_iter=1000, tol=0, scale=None)
    reached = cost(np.append(model.fit(X, y).prototypes_, model.omega_))
    assert model.history_["cost"][-1] == pytest.approx(reached, rel=1e-10)
    assert reached == pytest.approx(minimize(cost, np.append(start, np.eye(3))).fun, abs=slack)


@pytest.mark.parametrize("solver", ["lbfgs", "waypoint", "sgd"])
@pytest.mark.parametrize("relevance", ["full", "diagonal", "local"])
def test_complex_gmlvq_on_real_data_is_real_gmlvq(solver, relevance):
    X, y = blobs(gap=0.6)
    options = {"solver": solver, "relevance": relevance, "max_iter": 12, "random_state": 0}
    real, complex_ = (GMLVQ(2, **options).fit(data, y) for data in (X, X.astype(complex)))
    np.testing.assert_allclose(complex_.prototypes_, real.prototypes_, atol=1e-8)
    np.testing.assert_allclose(complex_.relevance_matrix_, real.relevance_matrix_, atol=1e-8)


@pytest.mark.parametrize("solver", ["lbfgs", "waypoint", "sgd"])
@pytest.mark.parametrize("relevance", ["full", "local"])
@pytest.mark.parametrize(
    ("kind", "is_complex"), [(GMLVQ, False), (GMLVQ, True), (FourierGMLVQ, False)]
)
def test_the_span_of_the_data_gives_the_same_model(
    monkeypatch, kind, is_complex, solver, relevance
):
    X, y = blobs(21, (40,), is_complex=is_complex, gap=0.3)
    model = kind(solver=solver, relevance=relevance, max_iter=8, random_state=0)
    if kind is FourierGMLVQ:
        model.statistics = False  # with them it trains in a subspace that is small already
    fits = []
    for in_span in (True, False):
        monkeypatch.setattr(training, "span_is_smaller", lambda *_, answer=in_span: answer)
        model.fit(X[:12], y[:12], X_val=X[12:], y_val=y[12:])
        fits.append([model.prototypes_, model.omega_, *model.history_.values()])
    for reduced, whole in zip(*fits, strict=True):
        np.testing.assert_allclose(reduced, whole, atol=1e-7)


def test_training_stops_when_the_cost_has_settled():
    X, y = blobs(gap=0.6)
    settled, cut_short = GLVQ(max_iter=10_000).fit(X, y), GLVQ(max_iter=3).fit(X, y)
    assert settled.stop_reason_ == "converged"
    assert settled.n_iter_ < 200
    assert (np.diff(settled.history_["cost"]) < 0).all()
    assert (cut_short.stop_reason_, cut_short.n_iter_) == ("max_iter", 3)


@pytest.mark.parametrize("solver", ["lbfgs", "waypoint", "sgd"])
def test_a_strong_penalty_holds_the_start(solver):
    X, y = blobs()
    model = GMLVQ(solver=solver, regularization=1e9, tol=0, max_iter=200).fit(X, y)
    np.testing.assert_allclose(model.prototypes_[0], X[y == 0].mean(axis=0), atol=1e-3)
    np.testing.assert_allclose(model.relevance_matrix_, np.eye(6) / 6, atol=1e-3)
