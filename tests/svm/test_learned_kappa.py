import pickle

import numpy as np
import pandas as pd
import pytest
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import SVC

from circlearn import DirectionalSVC, _core, kernel_matrix
from circlearn.effects import effect_curves
from circlearn.kernels.specification import make_kernel, with_widths
from reference_kernels import PERIODS, dual_objective, gram, make_table

NAMED = {"a": 360, "b": 24, "c": 2 * np.pi}
joint = pytest.mark.parametrize("kernel", ["joint_laplace", "joint_von_mises"])


def mixed(rows, classes=2, gaps=0.1, seed=0):
    """The columns are in another order than the core's."""
    X, y = make_table(rows, classes, gaps, seed)
    frame, rng = pd.DataFrame(X, columns=list("abcde")), np.random.default_rng(seed + 100)
    site = np.where(rng.random(rows) < 0.3, y, rng.integers(0, 4, rows))
    frame["site"] = pd.Series(site).map("site {}".format).mask(rng.random(rows) < gaps)
    return frame[["d", "a", "site", "b", "e", "c"]], y


def reference(model, X, train):
    """The product of each column's own kernel."""
    periods, product = dict(zip("abcde", PERIODS, strict=True)), 1.0
    for name, kappa in zip(X, model.kappa_, strict=True):
        if name == "site":
            levels = train[name].dropna().unique()
            x, z = (
                np.column_stack([part[name].isin([at]) for at in levels]) for part in (X, train)
            )
            rate = kappa if model.kernel == "joint_laplace" else kappa / 2
            product = product * np.exp(-rate * (x[:, None] != z).sum(axis=2))
        else:
            x, z = X[[name]].to_numpy(), train[[name]].to_numpy()
            product = product * gram(x, z, [periods[name]], model.kernel, kappa, scale=model.scale)
    return product


def planted(rows=900, alone=0.5):
    """Only the angle 1 and the number 4 matter: together, and each this much `alone`."""
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.uniform(0, 360, (rows, 3)), rng.normal(size=(rows, 12))])
    return X, (np.sin(np.radians(2 * X[:, 1])) + alone) * (X[:, 4] + alone) + rng.normal(
        0, 0.1, rows
    ) > 0


def learner(kernel, periods=None, **options):
    periods = periods or dict.fromkeys(range(3), 360)
    return DirectionalSVC(periods, kernel=kernel, kappa="learn", **options)


@joint
@pytest.mark.parametrize(
    ("classes", "gaps", "scale"), [(2, 0.0, "standard"), (2, 0.2, None), (3, 0.1, "minmax")]
)
def test_the_model_is_that_of_the_reported_kappas(kernel, classes, gaps, scale):
    (X, y), (new, _) = mixed(300, classes, gaps), mixed(70, classes, 0.2, seed=1)
    model = learner(kernel, NAMED, C=2, tol=1e-8, scale=scale, class_weight=None).fit(X, y)
    K = reference(model, X, X)
    peer = SVC(kernel="precomputed", C=2, tol=1e-8).fit(K, y)
    assert len(set(model.kappa_)) == 6
    assert np.linalg.eigvalsh(K)[0] > -1e-10
    assert_allclose(model.intercept_, peer.intercept_, atol=1e-4)
    expected = peer.decision_function(reference(model, new, X))
    assert_allclose(model.decision_function(new), expected, atol=1e-4)
    assert_allclose(model.decision_function(new[:1]), expected[:1], atol=1e-4)


@joint
def test_single_precision_keeps_the_optimum_and_the_scores(kernel):
    X, y = mixed(1500)
    model = learner(kernel, NAMED).fit(X, y)
    K = reference(model, X, X)
    peer = SVC(kernel="precomputed", tol=1e-6).fit(K, y)
    assert model.scorer_["points"].dtype == np.float32
    assert_allclose(dual_objective(model, K), dual_objective(peer, K), rtol=1e-5)
    expected = K[:, model.support_] @ model.dual_coef_[0] + model.intercept_
    assert_allclose(model.decision_function(X), expected, atol=1e-3)


@joint
def test_every_row_as_a_landmark_gives_the_exact_model(kernel):
    X, y = mixed(200, gaps=0.0)
    exact = learner(kernel, NAMED, tol=1e-6).fit(X, y)
    model = learner(kernel, NAMED, tol=1e-6, n_landmarks=200).fit(X, y)
    new = mixed(50, seed=1)[0]
    assert model.solver_ == "newton"
    assert_allclose(model.decision_function(new), exact.decision_function(new), atol=2e-3)


@joint
@pytest.mark.parametrize("is_sorted", [False, True])
def test_planted_columns_get_the_largest_kappas(kernel, is_sorted):
    X, y = planted(1400)
    train = np.argsort(y[:900], kind="stable") if is_sorted else np.arange(900)
    model = learner(kernel).fit(X[train], y[train])
    assert model.kappa_[[1, 4]].min() > 5 * np.delete(model.kappa_, [1, 4]).max()
    plain = DirectionalSVC(model.periods, kernel=kernel).fit(X[train], y[train])
    assert model.score(X[900:], y[900:]) > plain.score(X[900:], y[900:]) + 0.1


@joint
def test_columns_that_matter_only_together_are_usually_found(kernel):
    X, y = planted(alone=0.0)
    kappas = np.array([learner(kernel, random_state=seed).fit(X, y).kappa_ for seed in range(8)])
    found = kappas[:, [1, 4]].min(axis=1) > 3 * np.delete(kappas, [1, 4], axis=1).max(axis=1)
    assert found.sum() >= 5


@joint
def test_threads_and_rows_without_weight_change_nothing(kernel):
    X, y = planted(400)
    model = learner(kernel, n_jobs=1).fit(X[:300], y[:300])
    X[300:, 3:] *= 50
    other = learner(kernel, n_jobs=3).fit(X, y, np.arange(400) < 300)
    assert_allclose(other.kappa_, model.kappa_, rtol=1e-2)
    assert_array_equal(learner(kernel, n_jobs=3).fit(X[:300], y[:300]).kappa_, model.kappa_)


def test_the_units_of_an_unscaled_number_change_only_its_kappa():
    X, y = planted(600)
    units = np.array([1, 1, 1, 1e-12, 1e12] + [1] * 10)
    model = learner("joint_von_mises").fit(X, y)
    other = learner("joint_von_mises", scale=None).fit(X * units, y)
    assert_allclose(other.decision_function(X * units), model.decision_function(X), atol=0.02)


@joint
def test_a_constant_column_gets_zero(kernel):
    X, y = planted(100)
    X[:, 0], X[:, 2], X[:, 5] = 30, np.nan, 7.1
    model = learner(kernel).fit(X, y)
    assert np.flatnonzero(model.kappa_ == 0).tolist() == [0, 2, 5]
    flat = learner(kernel, {0: 360}).fit(X[:, [0, 5]], y)
    assert not flat.kappa_.any()
    assert np.ptp(flat.decision_function(X[:, [0, 5]])) == 0


def test_each_cycle_of_a_timestamp_has_its_own_kappa():
    rng = np.random.default_rng(0)
    time = pd.date_range("2020-01-01", periods=600, freq="7h")
    X = pd.DataFrame({"noise": rng.normal(size=600), "time": time})
    model = learner("joint_laplace", {"time": ["day", "week"]}).fit(X, time.day_of_week > 4)
    assert model.kappa_.shape == (3,)
    assert model.kappa_.argmax() == 2
    shuffled = rng.permutation(600)
    assert model.fit(X.iloc[shuffled], time.day_of_week[shuffled] > 4).kappa_.argmax() == 2


@joint
def test_saving_calibration_and_effects(kernel):
    X, y = planted(400)
    model = learner(kernel, probability=True).fit(X, y)
    saved = skops.io.dumps(model)
    opened = skops.io.loads(saved, trusted=skops.io.get_untrusted_types(data=saved))
    for copy in (opened, pickle.loads(pickle.dumps(model))):
        assert_array_equal(copy.predict_proba(X), model.predict_proba(X))
        assert_array_equal(copy.kappa_, model.kappa_)
    X[:, 4] = 1
    spans = {curve.name: np.ptp(curve.effect) for curve in effect_curves(model, X[:50])}
    assert spans["x1"] > 5 * max(spans["x0"], spans["x2"])


def test_what_cannot_learn_says_so():
    X, y = planted(50)
    for kernel in ("spline", "von_mises", "laplace"):
        with pytest.raises(ValueError, match=f"kappa='learn' needs.*got kernel='{kernel}'"):
            learner(kernel).fit(X, y)
    with pytest.raises(ValueError, match="needs labels"):
        kernel_matrix(X, kernel="joint_laplace", kappa="learn")


@pytest.mark.parametrize(
    ("widths", "angles"), [([1], 1), ([1] * 4, 2), ([1] * 3, 1), ([1, 1, -1], 2)]
)
def test_the_core_refuses_widths_that_do_not_fit(widths, angles):
    kernel = with_widths(make_kernel("joint_von_mises"), np.array(widths, float), angles)
    with pytest.raises(ValueError, match="widths"):
        _core.kernels.embed(kernel, np.zeros((5, 2), order="F"), np.zeros((5, 1)))
