"""Columns of text, categories and times as the numbers that a model was trained on."""

import math
import re
from typing import Any

import numpy as np

from ..base import Floats
from .cells import Cells, quote
from .clock import CYCLES_OF_KIND, to_wall_clock
from .column import Column, coded_column
from .compass import NUMBER, point_of, read_direction
from .table import State

_PLURALS = {
    "number": "numbers",
    "compass": "compass points",
    "text": "text",
    "category": "categories",
    "timestamp": "timestamps",
    "date": "dates",
    "time": "times of day",
    "duration": "durations",
}
_INTERCHANGEABLE = {"timestamp", "date"}


def describe(kind: str) -> str:
    return _PLURALS[kind]


def decode_text(cells: Cells, turns: Floats) -> Cells:
    """Read the directions in periodic columns, and refuse any other text."""
    decoded = {}
    for position, column in cells.special.items():
        has_period = not math.isnan(turns[position])
        if column.kind == "text" or (column.kind == "category" and has_period):
            decoded[position] = _as_numbers(column, turns[position], quote(cells.names, position))
    return cells.replace(decoded)


def conform(cells: Cells, state: State) -> Cells:
    """Give every column the kind, time zone and category positions that it had in training."""
    kinds, conformed = state["kinds"], {}
    for position in sorted(kinds.keys() | cells.special.keys()):
        column, name = cells.column(position), quote(cells.names, position)
        kind = kinds.get(position, "number")
        if kind == "category":
            conformed[position] = _as_categories(column, state["categories"][position], name)
        elif kind in CYCLES_OF_KIND:
            conformed[position] = _as_times(column, kind, state["zones"].get(position), name)
        else:
            conformed[position] = _as_numbers(column, state["turns"][position], name)
    return cells.replace(conformed)


def _changed(name: str, now: str, then: str) -> ValueError:
    return ValueError(f"Column {name} holds {now}, but it held {then} in training.")


def _blank(column: Column) -> Column:
    return Column("number", np.full(len(column.values), np.nan))


def _as_numbers(column: Column, turn: float, name: str) -> Column:
    if column.kind in ("number", "compass"):
        return column
    if column.is_blank():
        return _blank(column)
    if column.kind in CYCLES_OF_KIND:
        raise _changed(name, describe(column.kind), "numbers")
    if math.isnan(turn):
        _refuse_text(column, name)
        numbers = np.array([*column.labels, None], dtype=np.float64)
        return Column("number", numbers.take(column.values))
    angles = [read_direction(label, turn, name) for label in column.labels]
    kind = "compass" if any(point_of(label) is not None for label in column.labels) else "number"
    return Column(kind, np.array([*angles, np.nan]).take(column.values))


def _refuse_text(column: Column, name: str) -> None:
    texts = (label for label in column.labels if isinstance(label, str))
    # One stray word turns a whole column of numbers into text, so that word is the one to show.
    example = min(texts, key=lambda text: (bool(NUMBER.fullmatch(text)), text), default=None)
    if example is not None:
        raise ValueError(
            f"Column {name} holds text, such as {example!r}, where numbers are expected. Before "
            "training, cast it to 'category' if it names groups, give it a period if it holds "
            "compass points, parse it if it holds timestamps or numbers (read_csv takes "
            "decimal=',' for decimal commas, and na_values or null_values for marks of a gap), "
            "or drop it."
        )


def _as_categories(column: Column, categories: list[Any], name: str) -> Column:
    if column.kind == "number":
        distinct, codes = np.unique(column.values, return_inverse=True)
        if distinct.dtype.kind == "f" and any(
            type(label) is int and abs(label) >= 2**53 for label in categories
        ):
            raise ValueError(
                f"Column {name} holds numbers too long to match its categories exactly. Cast it "
                "to 'category', as in training."
            )
        column = coded_column("category", distinct.tolist(), codes)
    elif column.kind in CYCLES_OF_KIND:
        raise _changed(name, describe(column.kind), "categories")
    # Codes in place of names, or the reverse, would all pass for unseen categories.
    now = {isinstance(label, str) for label in column.labels if label is not None}
    then = {isinstance(label, str) for label in categories}
    if now and then and now.isdisjoint(then):
        raise _changed(
            name, "text" if True in now else "numbers", f"categories such as {categories[0]!r}"
        )
    known = {label: position for position, label in enumerate(categories)}
    found = [known.get(label, -1) for label in column.labels]
    if -1 in found:
        near = {_loosely(label): position for label, position in known.items()}
        found = [known.get(each, near.get(_loosely(each), -1)) for each in column.labels]
    positions = np.array([*found, -1], dtype=np.int16)
    return Column("category", positions.take(column.values), categories)


def _loosely(label: Any) -> Any:
    """0.1 is the same category in float32, and (0, 3] the same bin as (0.0, 3.0]."""
    if isinstance(label, str):
        return re.sub(r"\.0(?=[,)\]])", "", label) if label.startswith(("(", "[")) else label
    return float(np.float32(label)) if isinstance(label, float) and label % 1 > 0 else label


def _as_times(column: Column, kind: str, zone: str | None, name: str) -> Column:
    if column.is_blank():
        return _blank(column)
    if column.kind != kind and {column.kind, kind} != _INTERCHANGEABLE:
        raise _changed(name, describe(column.kind), describe(kind))
    if zone is None and column.zone is not None:
        raise ValueError(
            f"Column {name} is zone-aware ({column.zone}), but it was naive, with no time zone, in "
            "training. Convert it to the training data's local time, then remove the zone."
        )
    if zone is not None and column.zone is None:
        raise ValueError(
            f"Column {name} is naive, with no time zone, but it was zone-aware ({zone}) in "
            "training. Attach the zone that its clock times are in."
        )
    return column if zone is None else Column(kind, to_wall_clock(column.values, zone))
