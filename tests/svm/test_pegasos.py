import pickle

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from circlearn import PegasosSVC
from primal_cases import PERIODS, hinge, make_rows, turns


def features(X, harmonics=1):
    angles = 2 * np.pi * turns(X)[:, :, None] * np.arange(1, harmonics + 1)
    series = np.stack([np.cos(angles), np.sin(angles)], axis=-1).reshape(len(X), -1)
    return np.nan_to_num(np.c_[series, X[:, 2:]])


def coefficients(model):
    return np.c_[model.harmonic_coef_.reshape(len(model.coef_), -1), model.coef_][0]


def excess(model, X, y, weights):
    """How far the model's objective is above LIBSVM's, as a share of that."""
    Z = features(X, model.n_harmonics)
    exact = SVC(kernel="linear", C=1 / (model.alpha * weights.sum()), tol=1e-6).fit(Z, y, weights)
    ours, best = (
        np.average(hinge(y, scores), weights=weights) + model.alpha / 2 * w @ w
        for scores, w in [
            (model.decision_function(X), coefficients(model)),
            (exact.decision_function(Z), exact.coef_[0]),
        ]
    )
    return ours / best - 1


@pytest.mark.parametrize(
    ("alpha", "harmonics", "batch_size"), [(1e-3, 1, 64), (1e-2, 3, 7), (0.3, 1, 100), (1e-3, 2, 1)]
)
def test_converges_to_the_exact_objective(alpha, harmonics, batch_size):
    X, y = make_rows(400, gaps=0.1)
    weights = np.random.default_rng(1).uniform(0, 3, len(y))
    model = PegasosSVC(PERIODS, alpha=alpha, n_harmonics=harmonics, batch_size=batch_size)
    model.set_params(scale=None).fit(X, y, weights)
    assert -1e-5 < excess(model, X, y, weights) < 5e-3
    model.set_params(tol=None, max_iter=2000).fit(X, y, weights)
    assert -1e-5 < excess(model, X, y, weights) < 2e-4
    assert model.n_iter_ == 2000


def test_scores_follow_the_attributes():
    X, y = make_rows(gaps=0.1)
    model = PegasosSVC(PERIODS, n_harmonics=3, scale=None).fit(X, y)
    expected = features(X, 3) @ coefficients(model) + model.intercept_
    np.testing.assert_allclose(model.decision_function(X), expected, atol=1e-12)


def test_the_intercept_is_not_penalised():
    X, y = make_rows()
    model = PegasosSVC(PERIODS, alpha=1e3).fit(X, y, np.where(y, 9, 1))
    np.testing.assert_allclose(model.decision_function(X), 1, atol=0.05)


def test_a_second_harmonic_learns_a_twice_daily_pattern():
    hours = np.linspace(0, 24, 480, endpoint=False)[:, None]
    y = np.cos(np.pi * hours[:, 0] / 6 + 0.1) > 0
    assert PegasosSVC(24).fit(hours, y).score(hours, y) < 0.8
    assert PegasosSVC(24, n_harmonics=2).fit(hours, y).score(hours, y) > 0.98


def test_warns_when_it_runs_out_of_passes():
    with pytest.warns(ConvergenceWarning, match="after 2 passes"):
        PegasosSVC(PERIODS, max_iter=2).fit(*make_rows())


@pytest.mark.parametrize("size", [1, 50])
def test_a_stream_reaches_the_exact_objective(size):
    X, y = make_rows(400)
    weights = np.random.default_rng(1).uniform(0.1, 3, len(y))
    model = PegasosSVC(PERIODS, alpha=1e-2, scale=None)
    for start in np.tile(np.arange(0, len(y), size), 8 if size == 1 else 40):
        rows = slice(start, start + size)
        model.partial_fit(X[rows], y[rows], classes=[0, 1], sample_weight=weights[rows])
    assert excess(model, X, y, weights) < 0.01


def test_batches_may_lack_classes_and_a_saved_stream_carries_on():
    X, codes = make_rows(600, classes=3)
    y = np.array(["b", "c", "a"])[codes]
    model = PegasosSVC(PERIODS).partial_fit(X[y == "b"], y[y == "b"], classes=["b", "c", "a"])
    scaling = model.columns_["linear_offset"].copy()
    twin = pickle.loads(pickle.dumps(model))
    for _ in range(30):
        model.partial_fit(X, y)
        twin.partial_fit(X, y)
    np.testing.assert_array_equal(model.decision_function(X), twin.decision_function(X))
    np.testing.assert_array_equal(model.columns_["linear_offset"], scaling)
    assert model.score(X, y) > PegasosSVC(PERIODS).fit(X, y).score(X, y) - 0.02


def test_partial_fit_carries_on_from_fit():
    X, y = make_rows()
    model = PegasosSVC(PERIODS).fit(X, y)
    before = model.decision_function(X)
    change = np.abs(model.partial_fit(X[:5], y[:5]).decision_function(X) - before).max()
    assert 0 < change < 0.01


def test_stream_mistakes_are_named_and_change_nothing():
    X, y = make_rows()
    model = PegasosSVC(PERIODS)
    with pytest.raises(ValueError, match="classes must be passed"):
        model.partial_fit(X, y)
    with pytest.raises(ValueError, match="inconsistent numbers"):
        model.partial_fit(X, y[1:], classes=[0, 1])
    assert not hasattr(model, "classes_")
    before = model.partial_fit(X, y, classes=[0, 1]).decision_function(X)
    with pytest.raises(ValueError, match=r"y holds \[2\]"):
        model.partial_fit(X, y + 1)
    with pytest.raises(ValueError, match="earlier calls"):
        model.partial_fit(X, y, classes=[0, 1, 2])
    with pytest.raises(ValueError, match="samples: 300 and 299"):
        model.partial_fit(X, y[1:])
    with pytest.raises(ValueError, match="n_harmonics"):
        model.set_params(n_harmonics=2).partial_fit(X, y)
    with pytest.raises(ValueError, match="balanced"):
        model.set_params(class_weight="balanced").partial_fit(X, y)
    np.testing.assert_array_equal(model.decision_function(X), before)
    assert not hasattr(PegasosSVC(probability=True), "partial_fit")


def test_rows_without_weight_leave_no_trace_in_a_stream():
    X, y = make_rows(300, classes=3)
    X[y == 2, 2] += 100
    model = PegasosSVC(PERIODS, class_weight={2: 0}).partial_fit(X, y, [0, 1, 2])
    assert model.columns_["linear_mean"] == pytest.approx(X[y < 2, 2:].mean(axis=0))
    before = model.decision_function(X)
    np.testing.assert_array_equal(model.partial_fit(X, y, None, 0).decision_function(X), before)


@pytest.mark.parametrize("classes", [[0, 1, 2], [-1, 0, 1]])
def test_a_class_that_a_stream_lacks_leaves_the_others_rebalanced(classes):
    rng, model = np.random.default_rng(0), PegasosSVC({0: "radians"})
    X = np.column_stack([rng.uniform(0, 2 * np.pi, 6000), rng.normal(size=6000)])
    y = 1 * (rng.logistic(size=6000) < np.cos(X[:, 0]) + X[:, 1] / 2 - 3)
    binary = PegasosSVC({0: "radians"})
    for start in range(0, 6000, 200):
        model.partial_fit(X[start : start + 200], y[start : start + 200], classes=classes)
        binary.partial_fit(X[start : start + 200], y[start : start + 200], classes=[0, 1])
    assert model.rebalanced_.tolist() == [classes[0] == 0, False, classes[0] != 0]
    shifts = model.stream_["shifts"][model.rebalanced_]
    assert shifts == pytest.approx(binary.stream_["shifts"], rel=0.05)
    assert shifts[0] < -1
    assert np.mean(model.predict(X) == y) > 0.9


def test_a_late_class_is_judged_as_soon_as_it_has_enough_rows():
    X, y = make_rows(11_030)
    model = PegasosSVC(PERIODS).partial_fit(X[:10_000], y[:10_000], classes=[0, 1, 2])
    model.partial_fit(X[10_000:], np.append(y[10_000:11_000], [2] * 30))
    assert model.rebalanced_[1:].any()
