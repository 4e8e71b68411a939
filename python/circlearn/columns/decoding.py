"""Columns of text, categories and times as the numbers that a model was trained on."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base import Ints
from ..base.warn import warn
from .categories import Lookup, find_levels, make_lookup
from .cells import Cells, quote
from .clock import CYCLES_OF_KIND, DAY, UNNAMED_ZONE, is_fixed_offset, month_of, to_wall_clock
from .column import Column, coded_column
from .periods import Periods
from .table import State
from .words import CLOCK_UNITS, angle_of, clock_seconds, is_weekday, point_of, unreadable_angle

_PLURALS = {
    "number": "numbers",
    "compass": "compass points",
    "ordinal": "ordered categories",
    "text": "text",
    "category": "categories",
    "timestamp": "timestamps",
    "date": "dates",
    "span": "weeks, months or longer periods",
    "time": "times of day",
    "duration": "durations",
}
_INTERCHANGEABLE = {"timestamp", "date", "span"}
_LABELLED = ("text", "category")
_TRUTHS = {"False": False, "True": True, None: None}
_TRUTH_TEXTS = {truth: text for text, truth in _TRUTHS.items()}
_MANY_MIDNIGHTS = 12


def describe(kind: str) -> str:
    return _PLURALS[kind]


def decode_text(cells: Cells, periods: Periods) -> Cells:
    """Read the angles in a training table's periodic columns. Other text stays as it is."""
    decoded = {}
    for position, column in cells.special.items():
        turn, name = float(periods.turns[position]), quote(cells.names, position)
        if column.kind not in _LABELLED:
            decoded[position] = _in_units(column, turn)
        elif _is_ordinal(column.levels, turn):
            decoded[position] = _as_ordinal(column, column.levels, name)
        elif not math.isnan(turn) or (column.kind == "text" and column.is_blank()):
            decoded[position] = _as_numbers(column, turn, name)
        elif position in periods.cycles:
            decoded[position] = _as_clock(column)
    return cells.replace(decoded)


def conform(cells: Cells, state: State) -> Cells:
    """Give every column the kind, time zone and category positions that it had in training."""
    kinds, conformed = state["kinds"], {}
    for position in sorted(kinds.keys() | cells.special.keys()):
        column, name = cells.column(position), quote(cells.names, position)
        kind = kinds.get(position, "number")
        if kind == "category":
            levels = state["categories"][position]
            column, found = _match(column, levels, state["lookups"][position], name)
            conformed[position] = Column(kind, found.take(column.values), levels)
        elif kind == "ordinal":
            conformed[position] = _as_ordinal(column, state["levels"][position], name)
        elif kind in CYCLES_OF_KIND:
            conformed[position] = _as_times(column, state, position, name)
        else:
            turn = float(state["turns"][position])
            if turn == state["reach"][position] == 7 and any(map(is_weekday, column.labels)):
                raise _changed(name, "names of weekdays, which count from 0", "numbers up to 7")
            conformed[position] = _as_numbers(column, turn, name)
    return cells.replace(conformed)


def _changed(name: str, now: str, then: str) -> ValueError:
    return ValueError(f"Column {name} holds {now}, but it held {then} in training.")


def _blank(column: Column) -> Column:
    return Column("number", np.full(len(column.values), np.nan))


def _look_up(column: Column, numbers: Sequence[float | None]) -> Any:
    return np.array([*numbers, None], dtype=np.float64).take(column.values)


def _in_units(column: Column, turn: float) -> Column:
    """Times as numbers, where the period says in what units."""
    if column.kind == "time" and turn in CLOCK_UNITS:
        return Column("number", column.values / CLOCK_UNITS[turn])
    if column.kind == "span" and turn in (4, 12):
        return Column("number", (month_of(column.values) - 1) // (12 / turn) + 1)
    return column


def _as_clock(column: Column) -> Column:
    """Text such as "06:30" as times of day. Any other column is returned as it is."""
    seconds = [clock_seconds(label) for label in column.labels]
    is_clock = column.kind in _LABELLED and None not in seconds
    return Column("time", _look_up(column, seconds)) if is_clock else column


def _as_numbers(column: Column, turn: float, name: str) -> Column:
    column = _in_units(column, turn)
    if column.kind in ("number", "compass"):
        return column
    if column.is_blank():
        return _blank(column)
    if column.kind in CYCLES_OF_KIND:
        raise _changed(name, describe(column.kind), "numbers")
    if math.isnan(turn):
        if texts := [label for label in column.labels if isinstance(label, str)]:
            example = min(texts, key=lambda text: (angle_of(text, 1.0) is not None, text))
            raise ValueError(
                f"Column {name} holds text, such as {example!r}, but it held numbers in training. "
                "Parse it, with NaN for a gap."
            )
        return Column("number", _look_up(column, column.labels))
    angles = [angle_of(label, turn) for label in column.labels]
    if None in angles:
        raise unreadable_angle(column.labels[angles.index(None)], turn, name)
    kind = "compass" if any(point_of(label) is not None for label in column.labels) else "number"
    return Column(kind, _look_up(column, angles))


def _is_ordinal(levels: Sequence[Any], turn: float) -> bool:
    """Whether ordered levels are the steps of a turn, and do not name those steps already."""
    if len(levels) != turn:
        return False
    angles = np.array([angle_of(level, turn) for level in levels], dtype=np.float64)
    return not (np.isfinite(angles).all() and np.allclose(np.diff(np.sort(angles % turn)), 1))


def _as_ordinal(column: Column, levels: Sequence[Any], name: str) -> Column:
    if column.kind == "ordinal":
        return column
    column, found = _match(column, levels, make_lookup(levels), name)
    for label, position in zip(column.labels, found.tolist(), strict=False):
        if position < 0 and label is not None:
            raise ValueError(
                f"Column {name} holds {label!r}, which is not among its levels in training, such "
                f"as {levels[0]!r}. Correct it or set it to missing."
            )
    return Column("ordinal", np.where(found < 0, np.nan, found).take(column.values), levels=levels)


def _match(column: Column, levels: Sequence[Any], lookup: Lookup, name: str) -> tuple[Column, Ints]:
    """The column with labels, and their positions as `find_levels` gives them."""
    if column.kind == "number":
        distinct, codes = np.unique(column.values, return_inverse=True)
        if distinct.dtype.kind == "f" and lookup["has_long_integers"]:
            raise ValueError(
                f"Column {name} holds numbers too long to match its categories exactly. Cast it "
                "to 'category', as in training."
            )
        column = coded_column("category", distinct.tolist(), codes)
    elif column.kind in CYCLES_OF_KIND:
        raise _changed(name, describe(column.kind), "categories")
    # Dask turns a column of booleans and gaps into text.
    spellings = _TRUTH_TEXTS if lookup["has_text"] else _TRUTHS
    is_flag = all(level in spellings.values() for level in levels)
    if is_flag and all(label in spellings for label in column.labels):
        column = column._replace(labels=[spellings[label] for label in column.labels])
    # Codes in place of names, or the reverse, would all pass for unseen categories.
    is_text = {isinstance(label, str) for label in column.labels if label is not None}
    if levels and is_text == {True} and not lookup["has_text"]:
        raise _changed(name, "text", f"categories such as {levels[0]!r}")
    if levels and is_text == {False} and not lookup["has_numbers"]:
        raise _changed(name, "numbers", f"categories such as {levels[0]!r}")
    return column, find_levels(lookup, column.labels)


def _used_cycles(state: State, position: int) -> list[str]:
    used = zip(state["phase_source"].tolist(), state["phase_kind"], strict=True)
    return [cycle for source, cycle in used if source == position]


def _doubt_midnights(column: Column, state: State, position: int, name: str) -> None:
    """pandas holds dates as timestamps, which cannot be told from real midnights."""
    times = column.values
    if times[-1] % DAY > 0 or "day" not in _used_cycles(state, position) or (times % DAY > 0).any():
        return
    if len(np.unique(times)) >= _MANY_MIDNIGHTS:
        warn(
            f"Column {name} holds only midnights, and the model uses the time of day. If these "
            "are dates, fit with the period ['week', 'year'] for this column."
        )


def _as_times(column: Column, state: State, position: int, name: str) -> Column:
    kind, zone = state["kinds"][position], state["zones"].get(position)
    if column.is_blank():
        return _blank(column)
    if column.kind in _LABELLED and kind == "time":
        column = _as_clock(column)
    if column.kind != kind and not {column.kind, kind} <= _INTERCHANGEABLE:
        raise _changed(name, describe(column.kind), describe(kind))
    if column.kind != kind and column.kind != "timestamp" and state["strict"]:
        for cycle in _used_cycles(state, position):
            if cycle not in CYCLES_OF_KIND[column.kind]:
                raise ValueError(
                    f"Column {name} holds {describe(column.kind)}, but the model uses the "
                    f"{cycle!r} cycle of its {describe(kind)}. Pass {describe(kind)}, or fit with "
                    f"the period {list(CYCLES_OF_KIND[column.kind])} for this column."
                )
    if zone is None and column.zone is not None:
        raise ValueError(
            f"Column {name} is zone-aware ({column.zone}), but it was naive, with no time zone, in "
            "training. Convert it to the training data's local time, then remove the zone."
        )
    if zone is None:
        if column.kind == "timestamp" and len(column.values) >= _MANY_MIDNIGHTS:
            _doubt_midnights(column, state, position, name)
        return column
    if column.zone is None:
        raise ValueError(
            f"Column {name} is naive, with no time zone, but it was zone-aware ({zone}) in "
            "training. Attach the zone that its clock times are in."
        )
    # Another offset is most likely the same place in summer, whose clock the model cannot know.
    is_offset = is_fixed_offset(column.zone) or column.zone == UNNAMED_ZONE
    if state["strict"] and is_fixed_offset(zone) and is_offset and column.zone != zone:
        now = "several offsets" if column.zone == UNNAMED_ZONE else f"the offset {column.zone}"
        raise ValueError(
            f"Column {name} has {now}, but it had the fixed offset {zone} in training. Fit on a "
            "named zone, as with .dt.tz_convert('Europe/Paris'), so that summer time is followed. "
            "If the training clock never changes, convert this column to UTC."
        )
    return Column(kind, to_wall_clock(column.values, zone))
