import numpy as np
import pytest

from circlearn import DirectionalSVC
from circlearn.base import Job
from circlearn.columns import fit_columns
from circlearn.kernels.specification import make_kernel
from circlearn.svm.exact import Solver, solve_path
from circlearn.svm.problem import Problem
from reference_kernels import PERIODS, dual_objective, gram, make_table

SUMMED = [
    {"kernel": "spline"},
    {"kernel": "triangle"},
    {"kernel": "triangle", "degree": 2, "linear_kernel": "piecewise"},
    {"kernel": "cosine"},
    {"kernel": "cosine", "degree": 4, "linear_kernel": "piecewise"},
    {"kernel": "von_mises", "kappa": 2},
]


@pytest.mark.parametrize("options", SUMMED, ids=str)
@pytest.mark.parametrize(("C", "gaps", "classes"), [(1e-3, 0, 2), (1, 0, 3), (1, 0.15, 2)])
def test_newton_and_smo_give_the_same_scores(options, C, gaps, classes):
    (X, y), (test, _) = make_table(600, classes, gaps), make_table(100, gaps=0.2, seed=1)
    weights = np.random.default_rng(0).integers(0, 4, len(y))
    smo, newton = (
        DirectionalSVC(PERIODS, C=C, solver=solver, tol=1e-8, **options).fit(X, y, weights)
        for solver in ("smo", "newton")
    )
    np.testing.assert_allclose(
        newton.decision_function(test), smo.decision_function(test), atol=1e-5
    )
    np.testing.assert_allclose(newton.intercept_, smo.intercept_, atol=1e-4)


@pytest.mark.parametrize("options", SUMMED, ids=str)
def test_the_gap_is_a_certificate(options):
    X, y = make_table(1500, gaps=0.1)
    K = gram(X, X, **options)
    model = DirectionalSVC(PERIODS, solver="newton", C=3, **options).fit(X, y)
    beta, rows = model.dual_coef_[0], model.support_
    assert abs(beta.sum()) < 1e-8
    assert np.all((beta * (2 * y[rows] - 1) > 0) & (np.abs(beta) <= 3))
    scores = model.decision_function(X)
    np.testing.assert_allclose(K[:, rows] @ beta + model.intercept_, scores, atol=2e-3)
    primal = (
        beta @ K[np.ix_(rows, rows)] @ beta / 2 + 3 * np.maximum(1 - (2 * y - 1) * scores, 0).sum()
    )
    assert model.objective_[0] == pytest.approx(primal, rel=1e-6)
    assert model.duality_gap_[0] == pytest.approx(1 - dual_objective(model, K) / primal, abs=1e-6)


def hard_case(name, rows=1000):
    X, y = make_table(rows, gaps=0 if name == "separable" else 0.05)
    if name == "duplicates":
        X = np.tile(X[: rows // 10], (10, 1))
    elif name == "constant":
        X[:, [0, 4]] = 7
    elif name == "separable":
        y = np.cos(np.radians(X[:, 0])) > 0
    elif name == "rare":
        y = np.arange(rows) % 1001 == 3
    elif name == "noise":
        y = np.random.default_rng(1).permutation(y)
    return X, y


@pytest.mark.parametrize("case", ["duplicates", "constant", "separable", "rare", "noise"])
@pytest.mark.parametrize(
    "options",
    [*SUMMED[:4], *({"kernel": "von_mises", "kappa": kappa} for kappa in (1e-3, 1, 10))],
    ids=str,
)
def test_the_gap_closes_over_the_papers_grid(case, options):
    X, y = hard_case(case, 2002 if case == "rare" else 1000 if case != "noise" else 600)
    for C in 10.0 ** np.arange(-3, 4):
        model = DirectionalSVC(PERIODS, solver="newton", C=C, **options).fit(X, y)
        assert model.duality_gap_[0] < 1e-5


@pytest.mark.parametrize("C", [1, 1000])
def test_many_separable_rows_at_the_largest_kappa(C):
    model = DirectionalSVC(PERIODS, kernel="von_mises", kappa=10, C=C)
    assert model.fit(*hard_case("separable", 20_000)).duality_gap_[0] < 1e-5


@pytest.mark.parametrize("kernel", ["spline", "triangle"])
def test_samples_and_grids_do_not_change_the_answer(kernel):
    """Large enough for both, and for the iterative solve; checked against the kernel itself."""
    X, y = make_table(40_000, gaps=0.02)
    model = DirectionalSVC(PERIODS, kernel=kernel, solver="newton", C=1).fit(X, y)
    beta = np.zeros(len(y))
    beta[model.support_] = model.dual_coef_[0]
    scores = model.decision_function(X)
    np.testing.assert_allclose(
        gram(X[:40], X, kernel=kernel) @ beta + model.intercept_, scores[:40], atol=2e-3
    )
    square_norm = beta @ (scores - model.intercept_)
    primal = square_norm / 2 + np.maximum(1 - (2 * y - 1) * scores, 0).sum()
    assert 0 <= 1 - (np.abs(beta).sum() - square_norm / 2) / primal < 1e-5


def test_more_columns_than_rows():
    rng = np.random.default_rng(0)
    X, y = rng.uniform(0, 360, (60, 150)), rng.integers(0, 2, 60)
    smo, newton = (
        DirectionalSVC([360, None] * 75, solver=solver, tol=1e-8).fit(X, y)
        for solver in ("smo", "newton")
    )
    np.testing.assert_allclose(
        newton.decision_function(X + 5), smo.decision_function(X + 5), atol=1e-5
    )


@pytest.mark.parametrize("solver", ["smo", "newton"])
def test_a_path_reaches_each_optimum_in_fewer_steps(solver):
    X, y = make_table(1500)
    table = fit_columns(X, PERIODS, "standard")[1]
    problem, kernel = Problem(table, y.astype(np.int32), np.ones(len(y)), 2), make_kernel("spline")
    Cs = [0.25, 0.5, 1, 2]
    path = [m.convergence for m in solve_path(problem, kernel, Cs, Job(1), Solver(solver))]
    cold = [solve_path(problem, kernel, [C], Job(1), Solver(solver))[0].convergence for C in Cs]
    np.testing.assert_allclose(
        [m.objectives for m in path], [m.objectives for m in cold], rtol=1e-4
    )
    assert sum(m.iterations[0] for m in path) < sum(m.iterations[0] for m in cold)


@pytest.mark.parametrize("kernel", ["joint_von_mises", "joint_laplace", "laplace"])
def test_landmarks_on_every_row_give_the_exact_model(kernel):
    (X, y), (test, _) = make_table(200, 3, gaps=0.05), make_table(50, gaps=0.1, seed=1)
    exact = DirectionalSVC(PERIODS, kernel=kernel, tol=1e-7).fit(X, y)
    model = DirectionalSVC(PERIODS, kernel=kernel, tol=1e-7, n_landmarks=200).fit(X, y)
    assert model.solver_ == "newton"
    np.testing.assert_allclose(
        model.decision_function(test), exact.decision_function(test), atol=1e-3
    )


def test_landmark_features_too_many_to_store_still_approximate_well():
    (X, y), (test, truth) = make_table(25_000), make_table(5000, seed=1)
    exact = DirectionalSVC(PERIODS, kernel="joint_von_mises").fit(X[:10_000], y[:10_000])
    model = DirectionalSVC(PERIODS, kernel="joint_von_mises", n_landmarks=200).fit(X, y)
    assert model.duality_gap_[0] < 1e-5
    assert model.score(test, truth) > exact.score(test, truth) - 0.01


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": "laplace", "solver": "newton"}, "cannot solve kernel='laplace'.*n_landmarks"),
        ({"kernel": "triangle", "degree": 3, "solver": "newton"}, "of degree 3"),
        ({"kernel": "laplace", "solver": "smo", "n_landmarks": 5}, "n_landmarks needs"),
        ({"n_landmarks": 5001}, "n_landmarks must be an integer from 1 to 5000"),
    ],
)
def test_impossible_requests_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        DirectionalSVC(PERIODS, **options).fit(*make_table(20))
