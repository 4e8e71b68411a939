"""The core's cost against its formula, and its gradient against finite differences."""

import numpy as np
import pytest
from scipy.special import expit

from circlearn import _core
from circlearn.base import Job
from circlearn.lvq.records import CostFunction, Samples, unpack
from circlearn.series.arrays import as_doubles
from lvq_cases import noise

ACTIVATIONS = {
    "identity": lambda mu: mu,
    "sigmoid": lambda mu: expit(3 * mu),
    "softplus": lambda mu: np.logaddexp(0, 3 * mu),
    "swish": lambda mu: mu * expit(3 * mu),
}


def make(metric, pairs, rank, activation="sigmoid", counts=(2, 1, 2), features=4, rows=25):
    rng = np.random.default_rng(0)
    width, prototypes = features + pairs, sum(counts)
    weights = rng.random(rows)
    labels = (np.arange(rows) % len(counts)).astype(np.int32)
    samples = Samples(rng.normal(size=(rows, width)), labels, weights / weights.sum())
    shape = {"euclidean": (0, 1), "diagonal": (1, features), "full": (1, features * rank)}
    dense = metric in ("full", "local")
    omega = noise(rng, shape.get(metric, (prototypes, features * rank)), dense and pairs)
    omega /= np.linalg.norm(omega, axis=1, keepdims=True)
    start = np.append(rng.normal(size=prototypes * width), as_doubles(omega))
    image = rank * (2 if pairs else 1) if dense else width
    problem = CostFunction(
        metric, pairs, width, image, np.int32(counts), start, activation, 3, 0.2, 0.7
    )
    return problem, samples, start + 0.2 * rng.normal(size=len(start))


def formula(problem, samples, point):
    count = problem.counts.sum()
    size, features = count * problem.width, problem.width - problem.pairs
    differences = unpack(samples.rows[:, None] - point[:size].reshape(count, -1), problem.pairs)
    penalty = problem.prototype_penalty * np.sum((point - problem.start)[:size] ** 2)
    if problem.metric != "euclidean":
        unit = point[size:].reshape(count if problem.metric == "local" else 1, -1)
        unit = unit / np.linalg.norm(unit, axis=1, keepdims=True)
        penalty += problem.omega_penalty * np.sum((unit.ravel() - problem.start[size:]) ** 2)
        if problem.metric == "diagonal":
            differences = differences * unit
        else:
            omega = (unit.view(complex) if problem.pairs else unit).reshape(len(unit), features, -1)
            differences = (differences[:, :, None] @ omega)[:, :, 0]
    distances = (np.abs(differences) ** 2).sum(axis=2)
    own = samples.labels[:, None] == np.repeat(np.arange(len(problem.counts)), problem.counts)
    right, wrong = (np.where(side, distances, np.inf).min(axis=1) for side in (own, ~own))
    mu = (right - wrong) / (right + wrong)
    return samples.weights @ ACTIVATIONS[problem.activation](mu) + penalty


def evaluate(problem, samples, point):
    return _core.lvq.cost_and_gradient(problem, samples, point, Job(2))


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("pairs", [0, 3, 4], ids=["real", "mixed", "complex"])
@pytest.mark.parametrize(
    ("metric", "rank"),
    [("euclidean", 4), ("diagonal", 4), ("full", 4), ("full", 2), ("local", 4), ("local", 1)],
)
def test_every_real_and_imaginary_part_of_the_gradient(metric, rank, pairs, activation):
    problem, samples, point = make(metric, pairs, rank, activation)
    cost, gradient = evaluate(problem, samples, point)
    assert cost == pytest.approx(formula(problem, samples, point), rel=1e-12)
    differences = [
        evaluate(problem, samples, point + step)[0] - evaluate(problem, samples, point - step)[0]
        for step in 1e-6 * np.eye(len(point))
    ]
    np.testing.assert_allclose(gradient, np.array(differences) / 2e-6, atol=1e-8)


@pytest.mark.parametrize("features", [*range(1, 20), 31, 33, 41, 65, 150])
@pytest.mark.parametrize("counts", [(1, 1), (5, 6)])
def test_every_shape_of_product(features, counts):
    problem, samples, point = make("full", 0, features, counts=counts, features=features, rows=205)
    cost, gradient = evaluate(problem, samples, point)
    assert cost == pytest.approx(formula(problem, samples, point), rel=1e-12)
    step = 1e-7 * np.random.default_rng(1).normal(size=len(point))
    change = formula(problem, samples, point + step) - formula(problem, samples, point - step)
    assert 2 * gradient @ step == pytest.approx(change, rel=1e-5)


@pytest.mark.parametrize(
    "damage",
    [
        {"pairs": 9},
        {"pairs": -1},
        {"image": 3},
        {"width": 0},
        {"metric": "other"},
        {"counts": np.int32([5, 0, 0])},
        {"counts": np.int32([3, 2])},
        {"start": np.zeros(3)},
    ],
)
def test_a_problem_that_does_not_fit_together_raises(damage):
    problem, samples, point = make("full", 2, 4)
    with pytest.raises(ValueError, match=r"size|option|class"):
        evaluate(problem._replace(**damage), samples, point)
