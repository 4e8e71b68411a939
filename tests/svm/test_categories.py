"""Categories through the public API, against the one-hot columns that they stand for."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

from circlearn import DirectionalSVC, DirectionalSVCCV, PegasosSVC, kernel_matrix
from circlearn.base import Job
from circlearn.effects import contributions, effect_curves
from equal_classes import equal_classes
from reference_kernels import KERNELS

COMMON = {"periods": {"wind": 360}, "scale": None}


def make_frame(rows, levels=9, classes=2, seed=0):
    rng = np.random.default_rng(seed)
    wind, site = rng.uniform(0, 360, rows), rng.integers(0, levels, rows)
    X = pd.DataFrame({"wind": wind, "site": pd.Categorical(site), "x": rng.normal(1, 1, rows)})
    X["wet"], X["country"] = rng.random(rows) < 0.3, "pt"
    signal = np.cos(np.radians(wind)) + np.sin(site) + X["wet"] + rng.normal(0, 0.5, rows)
    X.loc[rng.random(rows) < 0.1, "site"] = np.nan
    return X, equal_classes(signal.to_numpy(), classes)


def one_hot(X):
    known = {"site": range(9), "wet": [False, True], "country": ["pt"]}
    hot = {f"{name}_{at}": X[name].astype(object) == at for name in known for at in known[name]}
    return X[["wind", "x"]].assign(**hot).astype(float)


LATER = make_frame(60, levels=11, seed=1)[0].assign(country=["pt", "es", None] * 20)


@pytest.mark.parametrize("linear_kernel", ["dot", "piecewise"])
@pytest.mark.parametrize("kernel", KERNELS)
def test_codes_give_the_kernel_and_the_model_of_one_hot_columns(kernel, linear_kernel):
    X, y = make_frame(240, classes=3)
    options = {**COMMON, "kernel": kernel, "linear_kernel": linear_kernel}
    if kernel == "joint_laplace":  # whose own κ counts columns
        options["kappa"] = 0.1
    assert_allclose(
        kernel_matrix(LATER, X, **options),
        kernel_matrix(one_hot(LATER), one_hot(X), **options),
        atol=1e-10,
    )
    weights = np.linspace(0, 2, len(y))
    coded, plain = (
        DirectionalSVC(**options, C=1, tol=1e-7).fit(each, y, weights) for each in (X, one_hot(X))
    )
    assert coded.kappa_ == pytest.approx(plain.kappa_)
    assert_allclose(coded.objective_, plain.objective_, rtol=1e-5)
    assert_allclose(coded.intercept_, plain.intercept_, atol=2e-3)
    found, expected = pair_scores(coded, LATER), pair_scores(plain, one_hot(LATER))
    assert_allclose(found, expected, atol=2e-3)


def pair_scores(model, X):
    return model.fitted_model().raw_scores(model.read_table(X), Job(1))


def test_a_joint_kernel_s_landmarks_give_the_model_of_one_hot_columns():
    X, y = make_frame(300)
    model = DirectionalSVC(**COMMON, kernel="joint_von_mises", n_landmarks=40, tol=1e-6)
    found = model.fit(X, y).decision_function(LATER)
    assert_allclose(found, model.fit(one_hot(X), y).decision_function(one_hot(LATER)), atol=1e-3)


# The natural κ of "joint_laplace" counts columns, so that kernel is given its own.
@pytest.mark.parametrize(
    "grid",
    [
        {"kernels": ["spline", "joint_von_mises"], "kappas": "scale"},
        {"kernels": ["joint_laplace"], "kappas": [0.1, 0.4]},
    ],
)
def test_the_search_scores_its_candidates_as_with_one_hot_columns(grid):
    X, y = make_frame(300)
    search = DirectionalSVCCV(**COMMON, **grid, Cs=[0.1, 1], exhaustive=True, tol=1e-6)
    found = search.fit(X, y).cv_results_["mean_test_score"]
    assert_allclose(found, search.fit(one_hot(X), y).cv_results_["mean_test_score"], atol=0.004)


def test_the_defaults_learn_thousands_of_levels():
    (X, y), (X_test, y_test) = make_frame(40_000, 3000), make_frame(3000, 3000, seed=1)
    model = DirectionalSVC({"wind": 360}).fit(X, y)
    without = DirectionalSVC({"wind": 360}).fit(X.drop(columns="site"), y)
    areas = [
        roc_auc_score(y_test, each.decision_function(X_test[each.feature_names_in_]))
        for each in (model, without)
    ]
    assert areas[0] > areas[1] + 0.08
    (curve,) = effect_curves(model, X, "site")
    assert np.corrcoef(curve.effect[:, 0], np.sin(curve.values.astype(int)))[0, 1] > 0.8
    parts = contributions(model, X_test)
    assert_allclose(parts.values.sum(axis=1) + parts.intercept, model.decision_function(X_test))
    with pytest.raises(ValueError, match=r"limit is 1,000 .* DirectionalSVC"):
        PegasosSVC({"wind": 360}).fit(X, y)


def test_partial_dependence_takes_the_commonest_levels():
    X, y = make_frame(2500, 3000)
    model = DirectionalSVC({"wind": 360}, kernel="joint_von_mises").fit(X, y)
    (curve,) = effect_curves(model, X, "site", n_samples=2)
    counts = X["site"].value_counts()
    assert len(curve.values) == 1000
    assert counts[curve.values.tolist()].sum() == counts.nlargest(1000).sum()


def test_an_id_does_not_flatten_a_joint_kernel():
    (X, y), (X_test, y_test) = make_frame(1500), make_frame(500, seed=1)
    model = DirectionalSVC({"wind": 360}, kernel="joint_laplace")
    plain = model.fit(X, y).score(X_test, y_test)
    model.fit(X.assign(id=pd.Categorical(X.index)), y)
    assert model.score(X_test.assign(id=-1), y_test) > plain - 0.03


def test_the_walk_over_c_starts_where_small_levels_can_matter():
    """Among many columns, the usual start is too low for two rows to move their level."""
    rng, rows = np.random.default_rng(0), 60_000
    site, X = rng.integers(0, rows // 3, rows), pd.DataFrame(rng.normal(size=(rows, 60)))
    y = X[0] + np.sin(site) + rng.normal(0, 1, rows) > 0
    X[60] = pd.Categorical(site)
    assert DirectionalSVC().fit(X, y).C_ >= 0.1


@pytest.mark.parametrize("levels", [20, 100, 500])
def test_many_levels_do_not_flatten_the_laplace_kernel(levels):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(0, 360, (2000, 2)), columns=["a", "b"])
    X["site"] = pd.Categorical(rng.integers(levels, size=2000))
    y = np.cos(np.radians(X["a"] - X["b"])) > 0
    model = DirectionalSVC({"a": 360, "b": 360}, kernel="joint_laplace").fit(X[:1200], y[:1200])
    assert model.score(X[1200:], y[1200:]) > 0.9
