"""The joint term's trees: the core against NumPy and a search of every cut."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

from circlearn import _core
from circlearn.additive.examples import Loss
from circlearn.additive.trees import TreePlan
from circlearn.base import Job

JOB, ROWS, DEPTH, RATE, RIDGE = Job(2), 333, 3, 0.5, 2.0
INPUTS = np.array([[0, False, 2**22], [1, False, 0], [2, True, 0]], np.int32)
ORIGINS = np.array([100, 253, 0], np.int32)


def make_rows(name):
    rng = np.random.default_rng(0)
    table = np.column_stack([*rng.random((2, ROWS)), rng.integers(0, 70, ROWS)])
    table[rng.random(table.shape) < 0.05] = np.nan
    signal = (table[:, 0] < 0.2) + (table[:, 1] > 0.6) * (table[:, 2] < 30) + rng.normal(size=ROWS)
    targets = {"logistic": signal > 0.5, "multinomial": np.digitize(signal, [0, 1])}
    scores = rng.normal(0, 0.3, (ROWS, 3 if name == "multinomial" else 1))
    weights = rng.uniform(0.5, 2, ROWS) * (rng.random(ROWS) < 0.8)
    arrays = table, targets.get(name, signal)[:, None], weights, scores
    return [np.asfortranarray(each, np.float32) for each in arrays]


def boost(name, trees):
    table, targets, weights, scores = make_rows(name)
    plan = TreePlan(
        depth=DEPTH,
        rate=RATE,
        ridge=RIDGE,
        damping=0.0,
        sampled_rows=10**9,
        candidates=np.tile([0, 1, 2], (trees, 1)),
        origins=np.tile(ORIGINS, (trees, 1)),
        draws=np.zeros(trees),
        sketches=np.tile(np.eye(scores.shape[1]).ravel(), (trees, 1)),
    )
    return _core.trees.boost(Loss(name), INPUTS, table, targets, weights, scores, plan, JOB)


def answers(table, column, first, length, gap=252):
    values = (table[:, 0] - 0.25) % 1 if column == 0 else table[:, column]
    codes = np.floor(4.37 + values * (4 if INPUTS[column, 1] else 244)).clip(0, 247)
    return (np.nan_to_num(codes, nan=gap) - first) % 256 < length


def leaves_of(table, questions):
    leaves = np.zeros(len(table), int)
    for question in questions:
        leaves = 2 * leaves + answers(table, *question)
    return leaves


def leaf_sums(name, leaves):
    """Of the weighted slopes, and of the curvatures with the ridge."""
    _, targets, weights, scores = make_rows(name)
    slopes, curvatures = scores - targets, np.ones(ROWS)
    if name != "squared_error":
        chances = expit(scores) if name == "logistic" else softmax(scores, axis=1)
        slopes = chances - (targets if name == "logistic" else targets == np.arange(3))
        curvatures = (chances * (1 - chances)).sum(axis=1)
    members = (leaves == np.arange(2**DEPTH)[:, None]) * weights
    return members @ slopes, (members @ curvatures + RIDGE)[:, None]


@pytest.mark.parametrize("name", ["squared_error", "logistic", "multinomial"])
def test_a_tree_asks_the_best_questions_and_takes_a_newton_step(name):
    table, (questions, values, _) = make_rows(name)[0], boost(name, 1)

    def gain(asked):
        slopes, curvatures = leaf_sums(name, leaves_of(table, asked))
        return (slopes**2 / curvatures).sum()

    cuts = [(at, ORIGINS[at], length) for at in range(3) for length in range(4, 256, 4)]
    for level in range(DEPTH):
        best = max(gain([*questions[:level], cut]) for cut in cuts)
        assert gain(questions[: level + 1]) == pytest.approx(best, rel=1e-4)
    slopes, curvatures = leaf_sums(name, leaves_of(table, questions))
    assert_allclose(values, -RATE * slopes / curvatures, atol=1e-5)


@pytest.mark.parametrize("name", ["squared_error", "multinomial"])
def test_a_forest_scores_as_its_training_did(name):
    (table, _, _, start), (questions, values, scores) = make_rows(name), boost(name, 5)
    trees = zip(np.split(questions, 5), np.split(values, 5), strict=True)
    expected = sum(own[leaves_of(table, asked)] for asked, own in trees)
    assert_allclose(scores - start, expected, atol=1e-5)
    assert_allclose(_core.trees.score(INPUTS, questions, DEPTH, values, table, JOB), expected, 1e-5)
