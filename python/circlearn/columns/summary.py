"""What training needs to know of a table, in a form that merges across partitions."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from .._core import columns as core
from ..base import Floats, Job, read_sample_weight
from .cells import Cells, open_table, quote
from .clock import UNNAMED_ZONE
from .column import Column
from .decoding import decode_text, describe
from .periods import Periods, resolve_periods

MAX_CATEGORIES = 1000


class Summary(NamedTuple):
    """Rows of weight zero leave no trace. The dicts are keyed by column position."""

    names: list[Any] | None
    periods: Periods
    weight: float
    moments: Floats  # a row per column: weight, mean, deviation, low, high, missing-value codes
    kinds: dict[int, str]  # of the columns that are not plain numbers
    zones: dict[int, str]
    categories: dict[int, Counter[Any]]  # the weight of each


def summarise(X: Any, periods: Any, sample_weight: Any = None) -> Summary:
    """Summarise a table or one partition of it, which may have no rows or no weight."""
    cells = open_table(X)
    weights = read_sample_weight(sample_weight, cells.rows, allow_all_zero=True)
    resolved = resolve_periods(periods, cells.names, cells.width)
    return summarise_cells(decode_text(cells, resolved.turns), resolved, weights, 1)


def summarise_cells(cells: Cells, periods: Periods, weights: Floats, threads: int) -> Summary:
    kinds, zones, categories = {}, {}, {}
    for position, column in cells.special.items():
        name = quote(cells.names, position)
        kinds[position] = column.kind
        if column.kind == "category":
            categories[position] = _weigh_categories(column, weights, name)
        elif column.zone == UNNAMED_ZONE:
            raise ValueError(
                f"Column {name} has no single, named time zone. Convert it to the zone whose "
                "clock matters, such as 'Europe/Lisbon'."
            )
        elif column.zone is not None:
            zones[position] = column.zone
    moments = core.measure(cells.arrays, periods.turns, weights, Job(threads))
    return Summary(cells.names, periods, float(weights.sum()), moments, kinds, zones, categories)


def merge(first: Summary, second: Summary) -> Summary:
    """The summary of two partitions taken together."""
    if first.names != second.names or len(first.moments) != len(second.moments):
        shapes = [part.names or len(part.moments) for part in (first, second)]
        raise ValueError(f"Partitions differ in their columns: {shapes[0]} and {shapes[1]}.")
    merged = first._replace(
        weight=first.weight + second.weight,
        moments=core.merge_moments(first.moments, second.moments),
        kinds={},
        zones={},
        categories={},
    )
    for position in sorted(first.kinds.keys() | second.kinds.keys()):
        name = quote(first.names, position)
        lead = _leading(first, second, position, name)
        if position in lead.kinds:
            merged.kinds[position] = lead.kinds[position]
        if position in lead.zones:
            merged.zones[position] = lead.zones[position]
        if position in lead.categories:
            ours, theirs = (part.categories.get(position, Counter()) for part in (first, second))
            merged.categories[position] = ours + theirs
            _check_count(len(merged.categories[position]), name)
    return merged


def _leading(first: Summary, second: Summary, position: int, name: str) -> Summary:
    """The partition that says what a column is. One that has only gaps there cannot tell."""
    filled = [part for part in (first, second) if part.moments[position, 0] > 0]
    kinds = [part.kinds.get(position, "number") for part in filled]
    if len(set(kinds)) > 1 and set(kinds) != {"number", "compass"}:
        raise ValueError(
            f"Column {name} holds {describe(kinds[0])} in one partition and {describe(kinds[1])} "
            "in another."
        )
    if len(zones := {part.zones.get(position, "none") for part in filled}) > 1:
        raise ValueError(
            f"Column {name} has different time zones in two partitions: {sorted(zones)}."
        )
    return max(filled or (first, second), key=lambda part: position in part.kinds)


def _weigh_categories(column: Column, weights: Floats, name: str) -> Counter[Any]:
    totals = np.bincount(np.add(column.values, 1, dtype=np.intp), weights)[1:]
    present = np.flatnonzero(totals)
    weighed: Any = Counter()  # its stubs allow whole counts only
    for code in present.tolist():
        if column.labels[code] is not None:
            weighed[column.labels[code]] += float(totals[code])
    _check_count(len(weighed), name)
    return Counter(weighed)


def _check_count(categories: int, name: str) -> None:
    if categories > MAX_CATEGORIES:
        raise ValueError(
            f"Column {name} has {categories} categories, and the limit is {MAX_CATEGORIES}. Group "
            "the rare ones, encode it with sklearn's TargetEncoder, or drop it if it is an ID."
        )
