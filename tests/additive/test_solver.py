"""The core of the self-tuning models, with its smoothing fixed, against independent answers."""

import pickle
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import log_softmax
from scipy.stats import multivariate_normal
from sklearn.linear_model import GammaRegressor, LogisticRegression, PoissonRegressor, Ridge

from circlearn import _core
from circlearn.additive.coordinates import Variable
from circlearn.additive.curves import make_basis, make_curves, make_intercept
from circlearn.additive.examples import Examples, Loss
from circlearn.additive.fitting import Fit
from circlearn.additive.held_out import score_left_out
from circlearn.additive.joint import list_inputs, make_joint
from circlearn.additive.newton import Point, expansion, measure_rows
from circlearn.additive.smoothing import CrossValidation
from circlearn.additive.splits import Splits
from circlearn.additive.surfaces import make_surface
from circlearn.additive.terms import Prior, describe, make_design, stack_weights
from circlearn.base import Job
from circlearn.kernels.widths import Reading, start_metric

JOB, ROWS, LEVELS = Job(2), 400, 40
VARIABLES = [
    Variable("angle", 0, 0, ROWS, True),
    Variable("number", 1, 2, ROWS, True),
    Variable("category", 3, 3, LEVELS, False),
]
SPLITS = Splits(1 - np.eye(3), np.eye(3))


def make_coordinates():
    rng = np.random.default_rng(0)
    table = np.column_stack([*rng.random((2, ROWS)), np.zeros(ROWS), rng.integers(0, LEVELS, ROWS)])
    table[:20, 0], table[10:40, 1] = np.nan, np.nan
    table[:, 2] = 3 * table[:, 1] ** 2 - 1
    return np.asfortranarray(rng.permutation(table))


def make_fit(name, dtype=np.float64):
    """Every kind of term, on targets that suit the loss."""
    rng, table = np.random.default_rng(1), make_coordinates()
    signal = np.nan_to_num(np.cos(2 * np.pi * table[:, 0]) * table[:, 2]) + rng.normal(size=ROWS)
    targets = {
        "logistic": signal > 0,
        "multinomial": np.digitize(signal, [-0.5, 0.5]),
        "poisson": rng.poisson(np.exp(signal / 2)),
        "gamma": np.exp(signal / 2),
    }.get(name, signal)
    arrays = (
        np.asfortranarray(each, dtype)
        for each in (table, targets[:, None], rng.uniform(0.5, 2, ROWS))
    )
    rows, outputs = (
        Examples(*arrays, np.zeros(ROWS), [0, 130, 270, ROWS]),
        1 + 2 * (name == "multinomial"),
    )
    basis = make_basis(VARIABLES, [6, 5, 3], rows, JOB)
    terms = [make_intercept(np.zeros(outputs)), *make_curves(VARIABLES, basis, outputs, 0.0)]
    terms.append(make_surface(basis, (0, 1), 3, outputs, -1.0))
    for shape in ("matern", "laplace"):
        metric = start_metric(shape, list_inputs(VARIABLES))
        terms.append(
            make_joint(metric, rows, np.ones((ROWS, outputs))[:, :outputs], -1.0, rng, JOB)
        )
    fit = Fit(rows, SPLITS, Loss(name, 0.8, 0.2), basis, rng, JOB)
    fit.set_terms(terms)
    fit.merge_splits()
    return fit


def dense_design(fit):
    """Scaled so that the penalty is ½‖w‖², without the intercept."""
    dense = fit.design.features(table=fit.rows.table, job=JOB)
    design = np.column_stack([dense, np.eye(LEVELS)[fit.rows.table[:, 3].astype(int)]])
    return (design / np.sqrt(np.concatenate([term.precisions() for term in fit.terms])))[:, 1:]


def solve_pinball(design, y, weights):
    def objective(w):
        excess = (design @ w[1:] + w[0] - y) / 0.2
        slopes = weights * (1 / (1 + np.exp(-excess)) - 0.8)
        loss = 0.2 * weights @ (np.logaddexp(0, excess) - 0.8 * excess) + w[1:] @ w[1:] / 2
        return loss, np.append(slopes.sum(), design.T @ slopes + w[1:])

    w = minimize(objective, np.zeros(design.shape[1] + 1), jac=True, method="L-BFGS-B", tol=1e-15).x
    return design @ w[1:] + w[0]


@pytest.mark.parametrize(("dtype", "error"), [(np.float64, 2e-5), (np.float32, 5e-3)])
@pytest.mark.parametrize(
    "name", ["squared_error", "logistic", "multinomial", "poisson", "gamma", "quantile"]
)
def test_each_loss_reaches_an_independent_optimum(name, dtype, error):
    fit = make_fit(name, dtype)
    for _ in range(3):
        fit.update_hessian()
        fit.minimise(1e-16 if dtype == np.float64 else 1e-9, 60)
    found = fit.design.scores(table=fit.rows.table, weights=fit.weights, job=JOB)
    design, y, weights = dense_design(fit), fit.rows.targets[:, 0], fit.rows.weights.astype(float)
    exact = {"solver": "newton-cholesky", "tol": 1e-12}
    if name == "quantile":
        expected = solve_pinball(design, y, weights)
    elif name == "squared_error":
        expected = Ridge(1.0).fit(design, y, weights).predict(design)
    elif name == "logistic":
        expected = LogisticRegression(**exact).fit(design, y, weights).decision_function(design)
    elif name == "multinomial":
        peer = LogisticRegression(solver="newton-cg", tol=1e-10).fit(design, y, weights)
        found, expected = log_softmax(found, axis=1), peer.predict_log_proba(design)
    else:
        model = PoissonRegressor if name == "poisson" else GammaRegressor
        peer = model(alpha=1 / weights.sum(), **exact).fit(design, y.astype(float), weights)
        expected = np.log(peer.predict(design))
    assert_allclose(found.squeeze(), expected, atol=error)


def test_curves_and_surfaces_are_the_products_that_they_claim():
    fit = make_fit("squared_error")
    phases, ranks, values, levels = fit.rows.table.T
    angles = 2 * np.pi * phases[:, None] * [1, 2, 3]
    waves = np.stack([np.cos(angles), np.sin(angles)], axis=2).reshape(ROWS, -1)
    cosines = np.cos(np.pi * ranks[:, None] * [1, 2, 3, 4])
    functions = np.column_stack(
        [np.isnan(phases), waves, np.isnan(ranks), values, cosines, levels[:, None] == range(6)]
    )
    known = np.ma.masked_invalid(functions.astype(float))
    centred = (known - np.ma.average(known, axis=0, weights=fit.rows.weights)).filled(0)
    basis = np.column_stack([np.ones(ROWS), centred])
    pairs = np.concatenate([term.features for term in fit.terms[:5]])
    found = fit.design.features(table=fit.rows.table, job=JOB)[:, : len(pairs)]
    assert_allclose(found, basis[:, pairs[:, 0]] * basis[:, pairs[:, 1]], atol=1e-12)


def kernel_of(metric, table):
    total = 0.0
    for (column, reading), width in zip(metric["inputs"], metric["widths"], strict=True):
        x, is_rough = table[:, column], metric["shape"] == "laplace"
        if reading == Reading.PHASE and is_rough:
            apart = np.abs((x[:, None] - x + 0.5) % 1 - 0.5)
            apart = np.where(np.isnan(apart), 0.25 * (np.isnan(x)[:, None] != np.isnan(x)), apart)
        elif reading == Reading.LEVEL:
            apart = x[:, None] != x
        else:
            forms = {Reading.PHASE: np.exp(2j * np.pi * x), Reading.GAP: 1.0 * np.isnan(x)}
            x = np.nan_to_num(forms.get(reading, x), nan=0.5 * (reading == Reading.RANK))
            apart = np.abs(x[:, None] - x) ** (1 if is_rough else 2)
        total = total + width * apart
    return (
        (1 + total**0.5) * np.exp(-(total**0.5)) if metric["shape"] == "matern" else np.exp(-total)
    )


@pytest.mark.parametrize("shape", ["matern", "laplace", "gaussian"])
def test_the_widths_gradient_is_that_of_the_gaussian_likelihood(shape):
    rng, table = np.random.default_rng(2), np.asfortranarray(make_coordinates()[:150])
    metric, times = start_metric(shape, list_inputs(VARIABLES)), rng.random(150)
    targets, logs = rng.normal(size=(150, 2)), np.log([*metric["widths"], 1.0, 0.3, 0.2, 0.05])

    def loss(logs):
        *widths, signal, noise, drift, memory = np.exp(logs)
        covariance = signal * kernel_of({**metric, "widths": widths}, table) + noise * np.eye(150)
        covariance += drift * np.exp(-np.abs(times[:, None] - times) / memory)
        return -multivariate_normal(cov=covariance).logpdf(targets.T).sum() - 150 * np.log(
            2 * np.pi
        )

    found, gradient = _core.smooth.evidence(metric, np.exp(logs[-4:]), table, times, targets, JOB)
    assert found == pytest.approx(loss(logs), rel=1e-4)
    expected = [(loss(logs + step) - loss(logs - step)) / 2e-5 for step in 1e-5 * np.eye(len(logs))]
    assert_allclose(gradient, expected, atol=5e-3)


def test_whitened_landmark_features_reproduce_the_kernel():
    fit = make_fit("squared_error")
    rows = fit.rows.take(np.arange(30))
    metric = fit.terms[5].features["metric"]
    joint = make_joint(metric, rows, np.ones((30, 1)), 0.0, np.random.default_rng(0), JOB)
    fit.set_terms([fit.terms[0], joint])
    features = fit.design.features(table=rows.table, job=JOB)[:, 1:]
    assert_allclose(features @ features.T, kernel_of(metric, rows.table), atol=2e-4)


@pytest.mark.parametrize("name", ["squared_error", "logistic"])
def test_the_smoothing_gradient_matches_finite_differences(name):
    fit = make_fit(name)
    fit.set_terms([term for term in fit.terms if term.kind != "levels"])
    measure, rows = partial(measure_rows, fit.design, fit.loss, fit.rows, JOB), fit.rows
    start = Point(weights := stack_weights(fit.terms), measure(weights))
    curvatures = rows.weights * (1.0 if name == "squared_error" else 0.25)
    grams = fit.design.grams(table=rows.table, curvatures=curvatures, bounds=rows.bounds, job=JOB)
    validation = CrossValidation(
        expansion(start, grams, JOB), grams, SPLITS, 1e-20, 5, np.inf, float, JOB
    )

    def held_out(place=1, nudge=(0, 0)):
        terms = list(fit.terms)
        terms[place] = terms[place]._replace(prior=Prior(*np.add(terms[place].prior, nudge)))
        return validation.evaluate(terms, start.repeated(3), validation.factor(terms, start))

    point, loss, gradient = held_out()
    for place in range(1, len(fit.terms)):
        steps = 1e-5 * np.eye(2)
        expected = [(held_out(place, step)[1] - held_out(place, -step)[1]) / 2e-5 for step in steps]
        assert_allclose(gradient[place], expected, rtol=1e-4, atol=1e-5)
    if name == "squared_error":  # the expansion is then the loss itself
        assert loss == pytest.approx(np.trace(measure(point.weights).losses))


def test_left_out_scores_are_those_of_fits_without_each_row():
    fit = make_fit("squared_error")
    fit.rows.weights[:] = 1
    fit.set_terms([term for term in fit.terms if term.kind != "levels"])
    fit.update_hessian()
    fit.minimise(1e-24, 200)
    table, targets = fit.rows.table, fit.rows.targets[:, 0]
    features = fit.design.scores(table=table, weights=np.eye(len(fit.weights)), job=JOB)
    penalty, expected = np.diag(np.concatenate([term.precisions() for term in fit.terms])), []
    for row in range(0, ROWS, 20):
        others, known = np.delete(features, row, 0), np.delete(targets, row)
        weights = np.linalg.solve(others.T @ others + penalty, others.T @ known)
        expected.append(features[row] @ weights)
    assert_allclose(score_left_out(fit)[::20, 0], expected, atol=1e-6)


def test_misuse_of_the_cores_objects_raises():
    fit = make_fit("squared_error")
    fit.update_hessian()
    hessian, size = fit.hessian(1.0), len(fit.weights)
    newton = hessian.newton(np.ones(size), np.zeros((size, 1)), 1.0)
    for misuse in (
        lambda: hessian.newton(np.ones(size), np.zeros((size, 1)), None),
        lambda: type(newton).accepted(None),
        *(partial(pickle.dumps, each, 0) for each in (fit.design, hessian, newton)),
    ):
        with pytest.raises(TypeError):
            misuse()
    empty = make_design(describe(fit.basis, []), fit.rows.table, JOB)
    sums = empty.sum_parts(fit.loss, *fit.rows[:3], [0, ROWS], np.zeros((0, 1)), 1, JOB)
    assert sums[0][1].shape == (0, 1)
