import numpy as np
import pytest
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from circlearn import DirectionalSVC
from reference_kernels import PERIODS, gram, make_table

CIRCLE = np.arange(0.5, 360)[:, None]


@parametrize_with_checks(
    [
        DirectionalSVC(tol=1e-10),
        DirectionalSVC({0: 3.0}, solver="newton", tol=1e-10),
        DirectionalSVC({0: 3.0}, kernel="joint_von_mises", tol=1e-10),
    ]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    ("kernel", "solver"), [("spline", "newton"), ("spline", "smo"), ("laplace", "smo")]
)
@pytest.mark.parametrize("scale", ["standard", "minmax", None])
def test_attributes_match_svc(classes, kernel, solver, scale):
    X, y = make_table(120, classes)
    X[:, 3] /= 10
    K = gram(X, X, kernel=kernel, scale=scale)
    peer = SVC(kernel="precomputed", tol=1e-8, class_weight={0: 2}).fit(K, y)
    model = DirectionalSVC(
        PERIODS, kernel=kernel, solver=solver, scale=scale, C=1, tol=1e-8, class_weight={0: 2}
    )
    model.fit(X, y)
    np.testing.assert_array_equal(model.support_, peer.support_)
    np.testing.assert_array_equal(model.n_support_, peer.n_support_)
    np.testing.assert_allclose(model.dual_coef_, peer.dual_coef_, atol=2e-3)
    np.testing.assert_allclose(model.intercept_, peer.intercept_, atol=2e-3)
    np.testing.assert_allclose(model.decision_function(X), peer.decision_function(K), atol=2e-3)
    assert model.n_iter_.shape == peer.n_iter_.shape


@pytest.mark.parametrize("solver", ["smo", "newton"])
def test_support_indexes_the_callers_rows(solver):
    model = DirectionalSVC(scale=None, solver=solver).fit(
        [[0], [1], [2], [3]], [0, 0, 1, 1], [0, 1, 1, 1]
    )
    assert model.support_.tolist() == [1, 2]


def thresholds(model):
    labels = model.predict(CIRCLE)
    return np.count_nonzero(labels != np.roll(labels, 1))


def test_the_cosine_kernel_gives_two_thresholds_at_most_and_the_triangle_more():
    y = np.cos(3 * np.radians(CIRCLE[:, 0])) > 0
    assert thresholds(DirectionalSVC(360, kernel="cosine", C=100).fit(CIRCLE, y)) <= 2
    triangle = DirectionalSVC(360, kernel="triangle", C=100).fit(CIRCLE, y)
    assert thresholds(triangle) == 6
    assert triangle.score(CIRCLE, y) == 1


@pytest.mark.parametrize("kernel", ["triangle", "cosine"])
def test_degree_two_solves_what_degree_one_cannot(kernel):
    y = np.cos(2 * np.radians(CIRCLE[:, 0])) > 0
    first, second = (
        DirectionalSVC(360, kernel=kernel, degree=d, C=100).fit(CIRCLE, y) for d in (1, 2)
    )
    assert first.score(CIRCLE, y) < 0.8
    assert second.score(CIRCLE, y) == 1


def test_auto_follows_the_problems_shape():
    assert DirectionalSVC(PERIODS).fit(*make_table(5000)).solver_ == "newton"
    assert DirectionalSVC(PERIODS, linear_kernel="piecewise").fit(*make_table(100)).solver_ == "smo"
    assert DirectionalSVC(PERIODS, kernel="laplace").fit(*make_table(3000)).solver_ == "smo"


def test_verbose_draws_a_progress_bar(capsys):
    DirectionalSVC(PERIODS, verbose=True).fit(*make_table(100))
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize("kernel", ["spline", "triangle"])
def test_coarse_angles_with_a_large_C_reach_the_optimum(kernel):
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 4, (1500, 6)) * 90, rng.integers(0, 2, 1500)
    model = DirectionalSVC(360, kernel=kernel, C=1e6).fit(X, y)
    assert model.duality_gap_[0] < 1e-5
