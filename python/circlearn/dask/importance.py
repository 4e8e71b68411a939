"""Which rows a pass collects: those likely to cross the margin in the next step."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from ..base import Floats
from ..base.pairs import pair_members, pairs_of_classes
from .grid import PartitionedProblem
from .preparation import even_chances
from .reader import Reader
from .sample import Rows

# This share of the sample ignores the margin, in case the scores move further than expected.
_EVEN_SHARE = 0.03
_NEAR_SHARE = 0.9
_CACHED_ROWS = 8000
_LEAST_RADIUS = 1e-7


class Importance(NamedTuple):
    radii: Floats  # how far each pair's scores are expected to move
    priorities: Floats  # each pair's claim on the sample; 0 once it is solved
    size: int

    @property
    def ties(self) -> Floats:
        """Rows this little inside the margin are left to the sample, not added to the sums."""
        return self.radii / 10

    def nearness(self, problem: PartitionedProblem, rows: Rows, moves: Floats) -> Floats:
        """About in proportion to the loss that a row may add by crossing the margin."""
        total, factors = np.zeros(len(rows.labels)), problem.factors()
        for other, pairs in enumerate(pairs_of_classes(problem.classes).T):
            # Rows that few others resemble moved furthest in the last step, and will again.
            radius = np.maximum(np.abs(moves[:, other]) / 4, self.radii[pairs].take(rows.labels))
            distance = np.minimum(np.abs(rows.residuals[:, other]) / radius, 1e30)
            priorities = self.priorities[pairs] * factors[:, other]
            total += priorities.take(rows.labels) * radius / (1 + distance**2 * distance)
        return total * rows.weights

    def chances(
        self, problem: PartitionedProblem, reader: Reader, rows: Rows, moves: Floats
    ) -> Floats:
        chances = np.empty(len(moves))
        for start in range(0, len(moves), _CACHED_ROWS):
            block = slice(start, start + _CACHED_ROWS)
            own = rows.take(block)
            even = even_chances(reader, own, _EVEN_SHARE * self.size)
            chances[block] = self.nearness(problem, own, moves[block]) + even
        return chances

    def scaled(
        self, problem: PartitionedProblem, pilot: Rows, moves: Floats, inflations: Floats
    ) -> Importance:
        """With priorities at which, judging by the pilot, a pass collects nearly `size` rows."""
        nearness = self.nearness(problem, pilot, moves)
        unit = nearness.max(initial=1e-200)

        def surplus(exponent: float) -> float:
            chances = np.minimum(nearness * (2**exponent / unit), 1)
            return float((inflations * chances).sum() - _NEAR_SHARE * self.size)

        low, high = -60, 120
        exponent = brentq(surplus, low, high, xtol=0.01) if surplus(high) > 0 else high
        return self._replace(priorities=self.priorities * (2**exponent / unit))


def first_radii(
    problem: PartitionedProblem, reader: Reader, pilot_rows: int, start_bits: int
) -> Floats:
    """A fit with d free parameters to n rows has noise of about 2 √(d / n) in its scores."""
    curves, features = problem.basis.shape()
    first, second = pair_members(problem.classes)
    costs = problem.C * (reader.class_totals[first] + reader.class_totals[second])
    in_start = (curves * 2**start_bits + features + 1) / pilot_rows
    in_optimum = curves * 1.5 * np.sqrt(costs) / sum(reader.sizes)
    return np.asarray(np.minimum(np.sqrt(2 * problem.classes * (in_start + in_optimum)), 1.0))


def next_radii(
    problem: PartitionedProblem, pilot: Rows, moves: Floats, shrinkages: Floats
) -> Floats:
    """A share of the mean distance that the last step moved the rows near the margin."""
    pairs = pairs_of_classes(problem.classes)[pilot.labels].ravel()
    votes = 1 / (1 + np.square(np.minimum(np.abs(pilot.residuals), 1e100))).ravel()
    distances = np.bincount(pairs, votes * np.abs(moves).ravel(), problem.pairs)
    moved = distances / np.maximum(np.bincount(pairs, votes, problem.pairs), 1e-300)
    return np.asarray(np.maximum(shrinkages * moved, _LEAST_RADIUS))
