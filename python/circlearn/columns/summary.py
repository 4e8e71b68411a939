"""What training needs to know of a table, in a form that merges across partitions."""

from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from .._core import columns as core
from ..base import Floats, Job, read_sample_weight
from ..base.names import describe_difference
from .categories import MAX_LEVELS, too_many_levels
from .cells import Cells, open_table, quote
from .checks import Strays, find_strays
from .clock import UNNAMED_ZONE
from .column import Column
from .coverage import NO_COVERAGE, Coverage, measure_coverage
from .decoding import decode_text, describe
from .periods import Periods, resolve_periods
from .words import refuse_disguised

_LABELS_TO_JUDGE = 1000


class Summary(NamedTuple):
    """Rows of weight zero leave no trace. The dicts are keyed by column position."""

    names: list[Any] | None
    periods: Periods
    weight: float
    moments: Floats  # a row per column, as cpp/columns/moments.hpp lists them
    strays: dict[int, Strays]
    kinds: dict[int, str]  # of the columns that are not plain numbers
    zones: dict[int, str]
    categories: dict[int, dict[Any, float]]  # the weight of each
    levels: dict[int, list[Any]]  # of the ordered categories that are angles
    texts: set[int]  # the categories that were plain text
    coverage: dict[int, Coverage]  # of the dates and timestamps with no named cycle


def summarise(X: Any, periods: Any, sample_weight: Any = None) -> Summary:
    """Summarise a table or one partition of it, which may have no rows or no weight."""
    cells = open_table(X)
    weights = read_sample_weight(sample_weight, cells.rows, allow_all_zero=True)
    resolved = resolve_periods(periods, cells.names, cells.width)
    return summarise_cells(decode_text(cells, resolved), resolved, weights, 1)


def summarise_cells(cells: Cells, periods: Periods, weights: Floats, threads: int) -> Summary:
    moments = core.measure(cells.arrays, periods=periods.turns, weights=weights, job=Job(threads))
    strays = find_strays(cells, moments, periods.turns, weights)
    summary = Summary(
        cells.names, periods, float(weights.sum()), moments, strays, {}, {}, {}, {}, set(), {}
    )
    for position, column in cells.special.items():
        name = quote(cells.names, position)
        summary.kinds[position] = column.kind
        if column.kind in ("timestamp", "date", "span") and position not in periods.cycles:
            summary.coverage[position] = measure_coverage(column, weights)
        if column.kind == "text" and position not in periods.cycles:
            summary.kinds[position] = "category"
            summary.texts.add(position)
        if summary.kinds[position] == "category":
            summary.categories[position] = _weigh_categories(column, weights)
            check_level_count(summary, position)
        elif column.kind == "ordinal":
            summary.levels[position] = list(column.levels)
        elif column.zone == UNNAMED_ZONE:
            raise ValueError(
                f"Column {name} has no single, named time zone. Convert it to the zone whose "
                "clock matters, such as 'Europe/Lisbon'."
            )
        elif column.zone is not None:
            summary.zones[position] = column.zone
    return summary


def merge(first: Summary, second: Summary) -> Summary:
    """The summary of two partitions taken together."""
    if first.names != second.names or len(first.moments) != len(second.moments):
        names = [part.names or list(range(len(part.moments))) for part in (second, first)]
        raise ValueError(f"Partitions differ in their columns. {describe_difference(*names)}")
    merged = first._replace(
        weight=first.weight + second.weight,
        moments=core.merge_moments(first.moments, second.moments),
        strays={
            at: _strays_of(first, at).merge(_strays_of(second, at))
            for at in first.strays.keys() | second.strays.keys()
        },
        texts=first.texts | second.texts,
        coverage={
            at: first.coverage.get(at, NO_COVERAGE).merge(second.coverage.get(at, NO_COVERAGE))
            for at in first.coverage.keys() | second.coverage.keys()
        },
        levels={},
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
        if position in lead.levels:
            merged.levels[position] = lead.levels[position]
            if any(
                part.levels.get(position, lead.levels[position]) != lead.levels[position]
                for part in (first, second)
            ):
                raise ValueError(f"Column {name} has different levels in two partitions.")
        if position in lead.categories:
            ours, theirs = (part.categories.get(position, {}) for part in (first, second))
            merged.categories[position] = _add_weights(ours, theirs.items())
            check_level_count(merged, position)
    return merged


def _strays_of(summary: Summary, position: int) -> Strays:
    return summary.strays.get(position) or Strays.none(summary.moments[position])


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


def _weigh_categories(column: Column, weights: Floats) -> dict[Any, float]:
    totals = np.bincount(np.add(column.values, 1, dtype=np.intp), weights)[1:].tolist()
    return _add_weights({}, zip(column.labels, totals, strict=False))


def _add_weights(totals: dict[Any, float], more: Iterable[tuple[Any, float]]) -> dict[Any, float]:
    totals = totals.copy()
    for label, weight in more:
        if weight and label is not None:
            totals[label] = totals.get(label, 0.0) + weight
    return totals


def check_text(summary: Summary, position: int) -> None:
    if position in summary.texts:
        labels = islice(summary.categories.get(position, ()), _LABELS_TO_JUDGE)
        refuse_disguised(list(labels), quote(summary.names, position))


def check_level_count(summary: Summary, position: int, limit: int = MAX_LEVELS) -> None:
    if (count := len(summary.categories[position])) > limit:
        check_text(summary, position)
        raise too_many_levels(quote(summary.names, position), count, limit)
