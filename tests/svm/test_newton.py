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


def assert_optimal(model, X, y, K):
    """The dual objective comes from the reference kernel `K` of the support vectors, and the loss
    from the model's scores. Its squared norm is 2 β·f − βᵀKβ, as f is Kβ to first order."""
    beta, signs, scores = model.dual_coef_[0], 2.0 * y - 1, model.decision_function(X)
    alpha = beta * signs[model.support_]
    assert np.all((alpha > 0) & (alpha <= model.C))
    assert abs(beta.sum()) <= 1e-9 * alpha.sum()
    penalty = beta @ (K @ beta) / 2
    dual = alpha.sum() - penalty
    loss = model.C * np.maximum(1 - signs * scores, 0).sum()
    for primal in (beta @ scores[model.support_] - penalty + loss, model.objective_[0]):
        assert -1e-7 < 1 - dual / primal < model.tol / 100


def fit_plain(X, y, periods=PERIODS, **options):
    return DirectionalSVC(periods, solver="newton", class_weight=None, **options).fit(X, y)


@pytest.mark.parametrize("case", ["duplicates", "constant", "separable", "rare", "noise"])
@pytest.mark.parametrize(
    "options",
    [*SUMMED[:4], *({"kernel": "von_mises", "kappa": kappa} for kappa in (1e-3, 1, 10))],
    ids=str,
)
def test_the_gap_closes_over_the_papers_grid(case, options):
    X, y = hard_case(case, 2002 if case == "rare" else 1000 if case != "noise" else 600)
    K = gram(X, X, **options)
    for C, tol in [*((10.0**power, 1e-3) for power in range(-4, 4)), (1e-4, 1), (0.1, 0.1)]:
        model = fit_plain(X, y, C=C, tol=tol, **options)
        assert_optimal(model, X, y, K[np.ix_(model.support_, model.support_)])


@pytest.mark.parametrize("C", [1, 1000])
def test_many_separable_rows_at_the_largest_kappa(C):
    (X, y), options = hard_case("separable", 20_000), {"kernel": "von_mises", "kappa": 10}
    model = fit_plain(X, y, C=C, **options)
    assert_optimal(model, X, y, gram(X[model.support_], X, **options)[:, model.support_])


@pytest.mark.parametrize("kappa", [1e-3, 1e-2])
def test_a_nearly_constant_model_is_balanced_without_loss(kappa):
    """Every multiplier can be at a bound, with none free to absorb what is left of Σβ."""
    options = {"kernel": "von_mises", "kappa": kappa, "scale": "minmax"}
    X, y = make_table(1200)
    for rows in range(800, 1200, 20):
        kept = np.flatnonzero(y | (np.arange(len(y)) < rows))
        model = fit_plain(X[kept], y[kept], C=1e-3, **options)
        K = gram(X[kept][model.support_], X[kept], **options)[:, model.support_]
        assert_optimal(model, X[kept], y[kept], K)


def spline_gap(model, turns, y):
    """For a table of angles alone. Both norms are sums over each column's sorted angles."""
    beta = np.zeros(len(y))
    beta[model.support_] = model.dual_coef_[0]
    assert abs(beta.sum()) < 1e-8
    assert np.all((beta * (2 * y - 1) >= 0) & (np.abs(beta) <= model.C))
    primal = model.C * np.maximum(1 - (2 * y - 1) * model.decision_function(turns), 0).sum()
    dual = np.abs(beta).sum()
    for column, values in enumerate(turns.T):
        knots, at = np.unique(values, return_inverse=True)
        widths, sums = np.diff(knots, append=knots[0] + 1), np.bincount(at, beta).cumsum()
        dual -= 16 * widths @ (sums - widths @ sums) ** 2
        alone = np.full((len(knots), turns.shape[1]), np.nan)
        alone[:, column] = knots
        curve = model.decision_function(alone)
        primal += (np.diff(curve, append=curve[0]) ** 2 / widths).sum() / 64
    return 1 - dual / primal


@pytest.mark.parametrize(
    ("C", "tol"), [(1e-4, 1e-3), (1e-3, 1), (0.01, 1e-3), (1, 1e-3), (1, 1e-5)]
)
@pytest.mark.parametrize("copies", [False, True])
def test_many_curves_reach_the_optimum(copies, C, tol):
    """Curves that copy one another defeat the proximal method, and Newton's takes over."""
    rng = np.random.default_rng(0)
    turns = rng.integers(0, 2**20, (3000, 24)) / 2**20
    if copies:
        turns = np.tile(turns[:, :3], 4)
    y = (np.cos(2 * np.pi * turns[:, :3]).sum(axis=1) + rng.normal(size=3000) > 0).astype(int)
    assert -1e-9 < spline_gap(fit_plain(turns, y, 1, C=C, tol=tol), turns, y) < tol / 100


@pytest.mark.parametrize("rows", [5000, 10_000, 15_000, 20_000])
def test_a_tiny_cost_leaves_the_intercept_bounded(rows):
    """The rows near the margin can be too few to balance the classes."""
    for seed in range(6):
        rng = np.random.default_rng(seed)
        turns = rng.integers(0, 2**20, (rows, 3)) / 2**20
        y = (np.cos(2 * np.pi * turns[:, 0]) + rng.normal(size=rows) > 0).astype(int)
        for C in (1e-6, 1e-5):
            assert -1e-9 < spline_gap(fit_plain(turns, y, 1, C=C, tol=1), turns, y) < 0.01


@pytest.mark.parametrize("C", [1e-3, 1])
def test_a_timestamp_with_most_rows_on_the_margin_reaches_the_optimum(C):
    rng = np.random.default_rng(0)
    days = rng.uniform(0, 1095, 60_000)
    turns = np.floor(days[:, None] / [1, 7, 365] % 1 * 2**24) / 2**24
    y = (np.cos(2 * np.pi * days) + rng.normal(size=len(days)) > 0).astype(int)
    model = fit_plain(turns, y, 1, C=C)
    assert np.mean(np.abs(model.dual_coef_) < C) > 1 / 3
    assert -1e-9 < spline_gap(model, turns, y) < 1e-5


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
