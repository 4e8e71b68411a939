"""`C="auto"`: a walk over powers of ten to the C whose held-out scores are best."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit, log_expit

from ..base import Floats
from ..folds import RUNS
from ..kernels.specification import Kernel, has_exact_features
from .problem import Problem
from .validation import HeldOut

# C × the table's weight × its columns, at about which dependent rows do best. Independent rows want
# more, and it is cheaper to start low and rise.
_STARTING_TOTAL = 1000.0
_LEVEL_TOTAL = 0.1  # C × the weight of a level, which bounds its effect
_LARGEST_COST = 100.0  # of an average row
# Past this many, a cost above 1 is slow to try, and lets each level fit its few rows' noise.
_MANY_LEVELS = 100_000
_MOST_STEPS_DOWN = 8
_ROWS_PER_WEIGHT = 20
# From this many columns on, a fit is dear, and several times dearer at ten times the C.
_WIDE = 40
_WIDE_SCORED_SHARE, _FEWEST_SCORED = 0.45, 4500  # two of the four folds
# A gain below this share of the loss, plus the same share of 0.1, is within the folds' noise.
_WORTHWHILE = 0.002
# With every row this far inside the margin, a lower C only shrinks the scores.
_LEAST_SPREAD = 0.15


def starting_cost(kernel: Kernel, problem: Problem) -> float:
    """A power of ten that fits the broad shape and little of the noise."""
    weight = float(problem.weights.sum())
    usual = np.count_nonzero(problem.weights) / weight
    if kernel["profile"] == "joint":
        return usual
    columns = problem.table.width
    return float(10.0 ** round(math.log10(min(_STARTING_TOTAL / weight / columns, usual))))


def first_candidate(kernel: Kernel, problem: Problem) -> float:
    """`starting_cost`, or more if the levels of a category have too few rows to move at that C.

    Between the two, the score is so flat that a walk from below would stop.
    """
    start = starting_cost(kernel, problem)
    if not len(problem.table.levels):
        return start
    level_weight = float(problem.weights.sum()) / int(problem.table.levels.max())
    return max(start, float(10.0 ** round(math.log10(_LEVEL_TOTAL / level_weight))))


def rows_to_choose_on(kernel: Kernel, problem: Problem) -> tuple[float, float]:
    """The rows of each class to train on, and those that are enough to score.

    More classes bring more rows in all, but fewer than in proportion. A category with many levels
    needs some rows of each, or the sample would overfit it and ask for too low a C.
    """
    trained = scored = 4000.0  # for a solver whose time is quadratic
    if has_exact_features(kernel):
        scored = max(20_000, len(problem.labels) / 20, _ROWS_PER_WEIGHT * problem.table.width)
        trained = max(scored, _ROWS_PER_WEIGHT * problem.table.one_hot_width)
        if problem.table.width >= _WIDE:
            scored = max(_WIDE_SCORED_SHARE * min(scored, len(problem.labels)), _FEWEST_SCORED)
    share = 1 / math.sqrt(2 * problem.classes)
    return share * trained, share * scored


def choose_cost(
    score: Callable[[Sequence[float]], list[HeldOut]], start: float, problem: Problem
) -> tuple[float, HeldOut]:
    """The chosen C and its held-out scores. `score` gives those of each of some rising Cs."""
    mean_weight = problem.weights.sum() / np.count_nonzero(problem.weights)
    largest = 1.0 if problem.table.levels.sum() > _MANY_LEVELS else _LARGEST_COST
    highest = math.log10(largest / mean_weight / start) + 0.5
    scores: dict[float, HeldOut] = {}
    losses: dict[float, Floats] = {}

    def cost(step: float) -> float:
        return float(f"{start * 10**step:.1g}")

    def visit(*steps: float) -> None:
        for step, held_out in zip(steps, score(list(map(cost, steps))), strict=True):
            scores[step], losses[step] = held_out, _run_losses(held_out, problem.balance)

    def is_better(step: float, than: float) -> bool:
        """A more flexible model must also gain a standard error, as the runs measure it."""
        if step not in losses:
            visit(step)
        if step < than and scores[step].centred.scores.std() < _LEAST_SPREAD:
            return False
        gains = losses[than] - losses[step]
        noise = gains.std() * math.sqrt(len(gains)) if step > than else 0.0
        return bool(gains.sum() > max(noise, _least_gain(losses[than])))

    if problem.table.width >= _WIDE:
        visit(-1, 0)
        direction = -1 if is_better(-1, than=0) else 1
    else:
        visit(0, 1)
        direction = 1 if is_better(1, than=0) else -1
    best: float = 0
    while -_MOST_STEPS_DOWN <= best + direction <= highest and is_better(best + direction, best):
        best += direction
    if best - 1 in losses and best + 1 in losses:
        below, above = (float((losses[best + side] - losses[best]).sum()) for side in (-1, 1))
        # What the parabola through the three promises half a step towards the lower side.
        promise = abs(above - below) / 4 - (below + above) / 8
        between = best + math.copysign(0.5, below - above)
        if promise > _least_gain(losses[best]) and is_better(between, best):
            best = between
    return cost(best), scores[best]


def _least_gain(losses: Floats) -> float:
    return _WORTHWHILE * (float(losses.sum()) + 0.1)


def _run_losses(held_out: HeldOut, balance: Floats | None) -> Floats:
    """Each run's part of the margins' log loss, under the slope that suits them best.

    Unlike accuracy it is smooth, and it sees a model that ranks rows well on only one side. The
    boundary stays where the models put it, or midway in a rebalanced pair, whose own is set later.
    """
    classes = len(held_out.midpoints)
    factors = np.ones((classes, classes)) if balance is None else balance
    scored = held_out.centred.moved(held_out.midpoints * (factors == 1))
    is_rival = scored.labels[:, None] != np.arange(classes)
    weights = (scored.weights[:, None] * factors[scored.labels])[is_rival]
    margins = scored.margins()[is_rival]
    weights = (weights / weights.sum()).astype(np.float32)
    margins = (margins / (np.abs(margins).mean() or 1)).astype(np.float32)
    slope, pulls = 0.0, weights * margins
    for _ in range(30):  # Newton's method, which rises to the optimum from below
        wrong = expit(-slope * margins)
        gradient = float((pulls * wrong).sum())
        step = gradient / float((pulls * margins * wrong * (1 - wrong)).sum() + 1e-12)
        if gradient <= 0 or gradient * step < 1e-5:
            break
        slope += step
    losses = -weights * log_expit(slope * margins)
    return np.bincount((scored.runs % RUNS).repeat(classes - 1), losses).astype(np.float64)
