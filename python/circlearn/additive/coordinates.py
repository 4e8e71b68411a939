"""A table as the terms read it: phases, ranks, scaled numbers and levels, in one matrix."""

from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from ..base import Floats
from ..columns import Ranks, State, Table, apply_ranks, fit_ranks
from ..columns.ranks import stack_ranks

type Coordinates = NDArray[np.floating[Any]]

_RANK_STEPS = 128
# A number is followed this share of its range beyond its training values, and is constant after.
_EXTRAPOLATION = 0.5
# Its far tails would give a few rows a say over its slope.
_TAIL = 0.001
_MOST_DEVIATIONS = 5.0
_BLOCK_CELLS = 2**20
_COUNTED_ROWS = 4000


class Scales(TypedDict):
    """How a `Table` becomes coordinates."""

    ranks: Ranks
    low: Floats  # of each number
    high: Floats
    level_ranks: list[NDArray[np.float32]]  # from code to rank by weight; NaN last, for a gap
    is_double: bool


class Variable(NamedTuple):
    """An angle, a number or a category."""

    kind: str
    column: int  # of its phase, rank or level
    value_column: int  # of a number's scaled value
    distinct: int
    has_gaps: bool


def learn_scales(
    sample: Table, weights: Floats, level_weights: list[Floats], is_double: bool
) -> Scales:
    """`sample` may be some rows of the table whose levels have `level_weights`."""
    knots, bounds = [], np.zeros((2, sample.linear.shape[1]))
    for position, column in enumerate(sample.linear.T):
        known = np.flatnonzero((weights > 0) & ~np.isnan(column))
        values, ranks = np.zeros(1), np.full(1, 0.5)
        if len(known):
            fitted = fit_ranks(column[known, None], weights[known])
            values, ranks = fitted["knots"], fitted["ranks"]
        low, high = _central_range(values, ranks)
        bounds[:, position] = (
            max(low - _EXTRAPOLATION * (high - low), min(low, -_MOST_DEVIATIONS)),
            min(high + _EXTRAPOLATION * (high - low), max(high, _MOST_DEVIATIONS)),
        )
        knots.append(_thin(values, ranks))
    level_ranks = []
    for totals in level_weights:
        order = np.argsort(np.argsort(-totals.astype(np.float32), kind="stable"))
        level_ranks.append(np.append(order, np.nan).astype(np.float32))
    return Scales(
        ranks=stack_ranks(knots),
        low=bounds[0],
        high=bounds[1],
        level_ranks=level_ranks,
        is_double=is_double,
    )


def _central_range(values: Floats, ranks: Floats) -> tuple[float, float]:
    first = max(int(np.searchsorted(ranks, _TAIL)) - 1, 0)
    return values[first], values[min(int(np.searchsorted(ranks, 1 - _TAIL)), len(values) - 1)]


def _thin(values: Floats, ranks: Floats) -> tuple[Floats, Floats]:
    """Fewer knots are quicker to search. A value with many ties keeps its neighbours."""
    if len(values) <= 2 * _RANK_STEPS:
        return values, ranks
    is_kept = np.diff(np.floor(ranks * _RANK_STEPS), prepend=-1, append=-1) != 0
    is_jump = np.diff(ranks, append=2) > 1 / _RANK_STEPS
    is_kept = is_kept[:-1] | is_jump
    return values[is_kept], ranks[is_kept]


def to_coordinates(scales: Scales, table: Table, threads: int = 1) -> Coordinates:
    angles, numbers = table.phases.shape[1], table.linear.shape[1]
    precision = np.float64 if scales["is_double"] else np.float32
    result: Coordinates = np.empty((len(table.phases), table.width + numbers), precision, order="F")
    result[:, :angles] = table.phases
    ranks, values = result[:, angles : angles + numbers], result[:, angles + numbers :][:, :numbers]
    step = max(_BLOCK_CELLS // numbers, 1) if numbers else len(result) + 1
    for start in range(0, len(result) * bool(numbers), step):
        block = slice(start, start + step)
        linear = table.linear[block]
        np.minimum(
            np.maximum(linear, scales["low"]),
            scales["high"],
            out=values[block],
            casting="same_kind",
        )
        # Adding zero times a gap keeps it a gap.
        np.add(
            apply_ranks(scales["ranks"], linear, threads),
            0 * values[block],
            out=ranks[block],
            casting="same_kind",
        )
    for position, level_ranks in enumerate(scales["level_ranks"]):
        result[:, angles + 2 * numbers + position] = level_ranks[table.codes[:, position]]
    return result


def list_variables(sample: Coordinates, columns: State) -> list[Variable]:
    """In the order of a `Table`'s columns."""
    angles, numbers = len(columns["phase_source"]), len(columns["linear_source"])
    # Not every n-th row, which would see only some hours of an hourly table.
    counted = np.random.default_rng(0).permutation(len(sample))[:_COUNTED_ROWS]
    ordered = np.sort(sample[counted, : angles + numbers], axis=0)
    distinct = 1 + np.count_nonzero(np.diff(ordered, axis=0) > 0, axis=0)
    # A value that the counted rows missed still makes a column vary.
    distinct += (distinct == 1) & (np.fmax.reduce(sample) > np.fmin.reduce(sample))[: len(distinct)]
    missing, first_level = np.isnan(sample).sum(axis=0), angles + 2 * numbers
    # A column that is all gaps says nothing, and a value there later must change nothing.
    gaps = ((missing > 0) & (missing < len(sample))).tolist()
    variables = [
        Variable("angle" if at < angles else "number", at, at + numbers, count, gaps[at])
        for at, count in enumerate(distinct.tolist())
    ]
    return variables + [
        Variable("category", at, at, count, gaps[at])
        for at, count in enumerate(columns["code_levels"].tolist(), first_level)
    ]
