"""Which rows a pass collects: those likely to cross the margin in the next step."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from ..base import Floats
from ..base.pairs import pairs_of_classes
from .grid import Problem
from .preparation import even_chances
from .sample import Rows
from .survey import Reader

# This share of the sample ignores the margin, in case the scores move further than expected.
_EVEN_SHARE = 0.03
_NEAR_SHARE = 0.9
_CACHED_ROWS = 8000
_LEAST_REACH = 1e-7


class Focus(NamedTuple):
    reaches: Floats  # how far each pair's scores are expected to move
    stakes: Floats  # each pair's claim on the sample; 0 once it is solved
    size: int

    @property
    def ties(self) -> Floats:
        """Rows this little inside the margin are left to the sample, not added to the loads."""
        return self.reaches / 10

    def nearness(self, problem: Problem, rows: Rows, moves: Floats) -> Floats:
        """About in proportion to the loss that a row may add by crossing the margin."""
        total, factors = np.zeros(len(rows.labels)), problem.factors()
        for other, pairs in enumerate(pairs_of_classes(problem.classes).T):
            # Rows that few others resemble moved furthest in the last step, and will again.
            reach = np.maximum(np.abs(moves[:, other]) / 4, self.reaches[pairs].take(rows.labels))
            distance = np.minimum(np.abs(rows.shortfalls[:, other]) / reach, 1e30)
            stakes = self.stakes[pairs] * factors[:, other]
            total += stakes.take(rows.labels) * reach / (1 + distance**2 * distance)
        return total * rows.weights

    def chances(self, problem: Problem, reader: Reader, rows: Rows, moves: Floats) -> Floats:
        chances = np.empty(len(moves))
        for start in range(0, len(moves), _CACHED_ROWS):
            block = slice(start, start + _CACHED_ROWS)
            own = rows.take(block)
            even = even_chances(reader, own, _EVEN_SHARE * self.size)
            chances[block] = self.nearness(problem, own, moves[block]) + even
        return chances

    def scaled(self, problem: Problem, pilot: Rows, moves: Floats, inflations: Floats) -> "Focus":
        """With stakes at which, judging by the pilot, a pass collects nearly `size` rows."""
        nearness = self.nearness(problem, pilot, moves)
        unit = nearness.max(initial=1e-200)

        def surplus(exponent: float) -> float:
            chances = np.minimum(nearness * (2**exponent / unit), 1)
            return float((inflations * chances).sum() - _NEAR_SHARE * self.size)

        low, high = -60, 120
        exponent = brentq(surplus, low, high, xtol=0.01) if surplus(high) > 0 else high
        return self._replace(stakes=self.stakes * (2**exponent / unit))


def first_reaches(problem: Problem, reader: Reader, pilot_rows: int, start_bits: int) -> Floats:
    """A fit with d free parameters to n rows has noise of about 2 √(d / n) in its scores."""
    curves, features = problem.basis.shape()
    first, second = np.triu_indices(problem.classes, 1)
    costs = problem.C * (reader.class_totals[first] + reader.class_totals[second])
    in_start = (curves * 2**start_bits + features + 1) / pilot_rows
    in_optimum = curves * 1.5 * np.sqrt(costs) / sum(reader.sizes)
    return np.asarray(np.minimum(np.sqrt(2 * problem.classes * (in_start + in_optimum)), 1.0))


def next_reaches(problem: Problem, pilot: Rows, moves: Floats, shrinkages: Floats) -> Floats:
    """A share of the mean distance that the last step moved the rows near the margin."""
    pairs = pairs_of_classes(problem.classes)[pilot.labels].ravel()
    votes = 1 / (1 + np.square(np.minimum(np.abs(pilot.shortfalls), 1e100))).ravel()
    distances = np.bincount(pairs, votes * np.abs(moves).ravel(), problem.pairs)
    moved = distances / np.maximum(np.bincount(pairs, votes, problem.pairs), 1e-300)
    return np.asarray(np.maximum(shrinkages * moved, _LEAST_REACH))
