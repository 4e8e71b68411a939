import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from circlearn import DirectionalSVC, kernel_matrix
from reference_kernels import KERNELS, PERIODS, dual_objective, gram, make_table


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    ("gaps", "linear_kernel", "degree"), [(0, "dot", 1), (0.1, "piecewise", 3)]
)
def test_scores_match_libsvm(kernel, gaps, linear_kernel, degree):
    (X, y), (test, _) = make_table(900, gaps=gaps), make_table(70, gaps=0.1, seed=1)
    options = {"kernel": kernel, "kappa": 0.8, "degree": degree, "linear_kernel": linear_kernel}
    weights = {0: 0.6, 1: 1.7}
    peer = SVC(kernel="precomputed", tol=1e-6, class_weight=weights).fit(gram(X, X, **options), y)
    expected = peer.decision_function(gram(test, X, **options))
    for tol, error in (1e-3, 1e-2), (1e-7, 2e-4):
        model = DirectionalSVC(
            PERIODS, solver="smo", C=1, tol=tol, class_weight=weights, **options
        ).fit(X, y)
        np.testing.assert_allclose(model.decision_function(test), expected, atol=error)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("C", [1e-3, 0.1, 10, 1e3])
def test_default_tolerance_is_near_the_optimum(kernel, C):
    X, y = make_table(150 if C > 10 else 600, noise=0.3)
    K = gram(X, X, kernel=kernel, kappa=0.5)
    model = DirectionalSVC(PERIODS, kernel=kernel, kappa=0.5, C=C, solver="smo")
    found = dual_objective(model.fit(X, y), K)
    # Any primal objective bounds the optimum from above; this one is computed here, in NumPy.
    model.set_params(tol=1e-8, max_iter=10**8).fit(X, y)
    beta, rows = model.dual_coef_[0], model.support_
    scores = K[:, rows] @ beta
    hinge = np.maximum(1 - (2 * y - 1) * (scores + model.intercept_), 0)
    bound = beta @ scores[rows] / 2 + C * hinge.sum()
    assert bound * (1 - 1e-5) <= found <= bound * (1 + 1e-9)


def test_nested_working_sets_reach_the_optimum():
    X, y = make_table(8000)
    smo = DirectionalSVC(PERIODS, solver="smo", C=1).fit(X, y)
    newton = DirectionalSVC(PERIODS, solver="newton", C=1, tol=1e-7).fit(X, y)
    np.testing.assert_allclose(smo.decision_function(X), newton.decision_function(X), atol=1e-2)


@pytest.mark.parametrize("tol", [1e-3, 1e-4, 1e-6])
def test_rounding_at_large_c_stays_within_the_tolerance(tol):
    (X, y), C = make_table(2500), 100
    model = DirectionalSVC(PERIODS, kernel="joint_von_mises", C=C, class_weight=None, tol=tol)
    beta = np.zeros(len(y))
    model.fit(X, y)
    beta[model.support_] = model.dual_coef_[0]
    scores = kernel_matrix(X, periods=PERIODS, kernel="joint_von_mises") @ beta
    gradient = 2 * y - 1 - scores
    assert gradient[beta < C * y].max() - gradient[beta > C * (y - 1)].min() < 2 * tol
    errors = model.decision_function(X) - scores - model.intercept_
    assert np.sqrt(np.mean(errors**2)) < tol / 2


def test_cache_size_does_not_change_the_model():
    X, y = make_table(1500)
    first, *others = (
        DirectionalSVC(PERIODS, kernel="joint_laplace", cache_size=size).fit(X, y)
        for size in (0.001, 4096, 1e6)
    )
    for other in others:
        np.testing.assert_array_equal(other.dual_coef_, first.dual_coef_)


@pytest.mark.parametrize("kernel", ["joint_von_mises", "joint_laplace"])
@pytest.mark.parametrize("centre", [(48.85, 2.35), (0.0, 180.0), (51.5, 0.0)])
def test_one_city_keeps_its_precision(kernel, centre):
    rng = np.random.default_rng(0)
    offsets = rng.uniform(-0.05, 0.05, (900, 2))
    X, y = centre + offsets, np.hypot(*offsets.T) + rng.normal(0, 0.01, 900) > 0.04
    kappa = "scale" if kernel == "joint_von_mises" else 2000
    model = DirectionalSVC(360, kernel=kernel, kappa=kappa).fit(X, y)
    K = gram(X, X, [360, 360], kernel, model.kappa_, mean=0)
    expected = SVC(kernel="precomputed", tol=1e-6).fit(K, y).decision_function(K)
    np.testing.assert_allclose(model.decision_function(X), expected, atol=5e-3)


def test_a_score_does_not_depend_on_the_rows_beside_it():
    X, y = make_table(3000, classes=3)
    model = DirectionalSVC(PERIODS, kernel="joint_von_mises").fit(X, y)
    test = make_table(200, gaps=0.01, seed=1)[0]
    alone = np.vstack([model.decision_function(row[None]) for row in test[:40]])
    np.testing.assert_array_equal(alone, model.decision_function(test)[:40])


@pytest.mark.parametrize("solver", ["smo", "newton"])
def test_stopping_early_warns(solver):
    with pytest.warns(ConvergenceWarning, match="max_iter=3"):
        model = DirectionalSVC(PERIODS, solver=solver, max_iter=3).fit(*make_table(300))
    assert model.n_iter_.tolist() == [3]
    assert model.duality_gap_[0] > 1e-3


def test_a_huge_unscaled_column_is_named_as_the_cause():
    X, y = make_table(60)
    with pytest.warns(ConvergenceWarning, match="scale='standard'"):
        DirectionalSVC(PERIODS, solver="smo", scale=None).fit(X * [1, 1, 1, 1e5, 1], y)
