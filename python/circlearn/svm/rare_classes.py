"""`class_weight="auto"`: keeps a rare class from flattening its pairs' models.

The hinge loss is least at w = 0 if, along every direction, the rare class's mean score is no higher
than that of an equal weight of the common class's highest-scoring rows. That does not depend on C.
The scores are then −1 plus rounding. Such a pair is trained with balanced weights instead, and its
intercept is set by the true ones.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base import Floats, Job, check_choice
from ..base.pairs import count_pairs, pair_members, pair_positions
from ..folds import Dependence
from ..kernels.specification import Kernel
from .cost import starting_cost
from .exact import Solver, solve_path
from .problem import PairModel, Problem
from .scored import Scored, score_rows
from .validation import Validation

PILOT_ROWS = 1000  # of each class
# A pair this even has nothing to gain from balanced weights.
_NEARLY_EVEN = 0.9
# Just short of collapsing, a model is flat on most rows. So the rare class must clear the common
# one's top by this share of the distance between their means.
_CLEARANCE = 0.15


def fixed_class_weight(class_weight: Any) -> Any:
    """The weights that hold in every pair, of which "auto" has none."""
    if isinstance(class_weight, str):
        word = check_choice(
            "class_weight, if not a dict or None,", class_weight, ("auto", "balanced")
        )
        return None if word == "auto" else word
    return class_weight


def is_auto(class_weight: Any) -> bool:
    return isinstance(class_weight, str) and class_weight == "auto"


def is_uneven(totals: Floats) -> bool:
    return bool(totals.min() < _NEARLY_EVEN * totals.max())


def draw_pilot(problem: Problem, dependence: Dependence, random_state: Any) -> Validation:
    return Validation(problem, dependence, random_state, PILOT_ROWS, folds=2)


def even_balance(totals: Floats, rebalanced: NDArray[np.bool_]) -> Floats | None:
    """The `Problem.balance` that gives each class of those pairs half of its pair's weight."""
    if not rebalanced.any():
        return None
    is_evened = rebalanced[pair_positions(len(totals))]
    totals = np.where(totals > 0, totals, 1.0)  # a stream may not have shown every class yet
    return np.where(is_evened, (1 + totals / totals[:, None]) / 2, 1.0)


def choose_rebalanced(kernel: Kernel, pilot: Validation, job: Job) -> NDArray[np.bool_]:
    """The pairs that are flat along the direction of a rough fit with every pair balanced."""
    totals = pilot.sample.class_totals()
    even = even_balance(totals, np.ones(count_pairs(len(totals)), np.bool_))

    def train(problem: Problem, job: Job) -> list[PairModel]:
        balanced, costs = problem._replace(balance=even), [starting_cost(kernel, problem)]
        return [solve_path(balanced, kernel, costs, job, Solver(tol=1.0))[0].model]

    if pilot.has_enough_rows:
        scored = pilot.score(train, job)[0].centred
    else:
        scored = score_rows(train(pilot.sample, job)[0], pilot.sample, job)
    is_flat = _find_flat_pairs(scored, totals)
    return np.asarray((is_flat | is_flat.T)[pair_members(len(totals))])


def _find_flat_pairs(scored: Scored, totals: Floats) -> NDArray[np.bool_]:
    """Entry (common, rare) says whether the rare class fails to stand out from the common one."""
    margins, shares, means = scored.margins(), scored.shares(), scored.means()
    means *= np.sign(np.subtract.outer(*[np.arange(len(totals))] * 2))
    lowest = np.empty_like(means)  # the mean margin of as much weight as the rival has
    for label, total in enumerate(totals):
        own = scored.labels == label
        order, wanted = np.argsort(margins[own], axis=0), np.minimum(totals / total, 1)
        taken = np.diff(np.minimum(shares[own][order].cumsum(axis=0), wanted), axis=0, prepend=0)
        lowest[label] = (taken * np.take_along_axis(margins[own], order, 0)).sum(axis=0) / wanted
    is_close = means.T + lowest <= _CLEARANCE * np.abs(means.T + means)
    return np.asarray(is_close & (totals < _NEARLY_EVEN * totals[:, None]))


def even_odds_shifts(scored: Scored, sigmoids: Floats) -> Floats:
    """What to add to each pair's scores to make them 0 where its classes are equally likely."""
    slopes, offsets = sigmoids.T
    reach = np.abs(scored.scores).max() + 1  # if that is nowhere, every row ends past the margin
    return np.asarray(np.clip(offsets / np.maximum(slopes, 1e-200), -reach, reach))
