"""Which cycles a column of times runs through often enough to learn them.

In less than a turn each phase is one moment, whose weather a model would carry forward.
"""

from typing import NamedTuple

import numpy as np

from ..base import Floats
from .clock import CYCLES_OF_KIND, DAY
from .column import Column

_NEARLY_A_TURN = 0.9
_SECONDS = {"day": DAY, "week": 7 * DAY, "year": 365.25 * DAY}
_LAST_ROW_SECONDS = {"date": DAY, "span": 28 * DAY}
# A long span is not enough: three weeks and one stray row from 1970 do not show a year.
_ENOUGH_TWELFTHS = 7
_SAMPLE_ROWS = 1000


class Coverage(NamedTuple):
    has_time_of_day: bool
    twelfths: frozenset[tuple[str, float]]  # stretches of a twelfth of each cycle that hold rows

    def merge(self, other: Coverage) -> Coverage:
        return Coverage(
            self.has_time_of_day or other.has_time_of_day, self.twelfths | other.twelfths
        )


NO_COVERAGE = Coverage(False, frozenset())


def measure_coverage(column: Column, weights: Floats) -> Coverage:
    times = column.values[(weights > 0) & ~np.isnan(column.values)]
    sample = times[:: len(times) // _SAMPLE_ROWS + 1]
    twelfths = frozenset(
        (cycle, twelfth)
        for cycle in CYCLES_OF_KIND[column.kind]
        for twelfth in np.unique(sample // (_SECONDS[cycle] / 12))[:_ENOUGH_TWELFTHS].tolist()
    )
    is_timed = column.zone is not None or (sample % DAY).any() or (times % DAY).any()
    return Coverage(bool(is_timed), twelfths)


def covered_cycles(kind: str, coverage: Coverage, moments: Floats) -> tuple[str, ...]:
    if kind == "timestamp" and not coverage.has_time_of_day:  # as pandas holds dates
        kind = "date"
    low, high, rows = moments[3:6]
    span, seen = (
        high - low + _LAST_ROW_SECONDS.get(kind, 0),
        [cycle for cycle, _ in coverage.twelfths],
    )
    return tuple(
        cycle
        for cycle in CYCLES_OF_KIND[kind]
        if span >= _NEARLY_A_TURN * _SECONDS[cycle]
        and seen.count(cycle) >= min(_ENOUGH_TWELFTHS, rows / 2)
    )
