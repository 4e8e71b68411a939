"""One column of any type as an array of numbers, with a note of what they mean."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base.codes import GAP_TYPES, as_builtin, code_objects, is_gap, name_bin
from ..base.containers import has_units, without_units
from .clock import DAY, ORIGIN, UNNAMED_ZONE, count_seconds, name_zone

# The types that the core reads in place.
PLAIN_TYPES = frozenset(map(np.dtype, ("f8", "f4", "i8", "i4", "i2", "i1", "u1")))


_KINDS: dict[str, tuple[type, ...]] = {  # a subclass comes before its base
    "text": (str,),
    "category": (bool, np.bool_),
    "timestamp": (datetime, np.datetime64),
    "date": (date,),
    "time": (time,),
    "duration": (timedelta, np.timedelta64),
    "number": (Real, Decimal),
}


class Column(NamedTuple):
    """`values` holds numbers, seconds for the kinds of time, or positions in `labels`."""

    kind: str  # a key of _KINDS; "span" for long pandas Periods; "compass" or "ordinal" for angles
    values: NDArray[Any]  # a gap is NaN, or position -1
    labels: Sequence[Any] = ()  # builtins; None is a gap
    zone: str | None = None  # if set, the seconds are in UTC
    levels: Sequence[Any] = ()  # of an ordered category, in order, whether they occur or not

    def is_blank(self) -> bool:
        if self.kind in ("text", "category"):
            return all(label is None for label in self.labels)
        return bool(np.isnan(self.values).all())


def as_plain_numbers(array: NDArray[Any]) -> NDArray[Any]:
    return array if array.dtype in PLAIN_TYPES else array.astype(np.float64)


def coded_column(kind: str, labels: list[Any], codes: NDArray[Any]) -> Column:
    is_builtin = set(map(type, labels)) <= {str, int, bool}
    return Column(kind, codes, labels if is_builtin else list(map(as_builtin, labels)))


def read_vector(vector: NDArray[Any], name: str) -> Column:
    kind = vector.dtype.kind
    if kind in "fiu":
        return Column("number", as_plain_numbers(vector))
    if kind == "b":
        return Column("category", vector.astype(np.int8), [False, True])
    if kind == "m":
        return Column("duration", count_seconds(vector))
    if kind == "M":
        is_date = np.datetime_data(vector.dtype)[0] in "YMWD"
        return Column("date" if is_date else "timestamp", count_seconds(vector))
    if kind == "c":
        raise ValueError(
            f"Complex data not supported, as in column {name}. Pass its np.angle, with "
            "the period 'radians', and its np.abs."
        )
    return read_objects((vector.astype(str) if kind == "S" else vector).tolist(), name)


def _kind_of(cell_type: type, name: str) -> str:
    for kind, types in _KINDS.items():
        if issubclass(cell_type, types):
            return kind
    raise TypeError(
        f"Column {name} holds a {cell_type.__name__}. Each cell of the X argument must be a "
        "string, a number, a boolean or a time."
    )


def read_periods(starts: NDArray[Any], example: Any) -> Column:
    """pandas Periods like `example`, as the times at which they start."""
    days = round((example.end_time - example.start_time).total_seconds() / DAY, 3)
    return Column(
        "span" if days > 1 else "date" if days == 1 else "timestamp", count_seconds(starts)
    )


def read_objects(cells: list[Any], name: str) -> Column:
    types = set(map(type, cells))
    if any(map(has_units, types)):
        units = {str(getattr(c, "units", None) or c.unit) for c in cells if has_units(type(c))}
        if len(units) > 1:
            raise ValueError(f"Column {name} mixes the units {sorted(units)}. Convert it to one.")
        return read_objects([np.asarray(without_units(cell)).item() for cell in cells], name)
    named = {each.__name__ for each in types}.difference(GAP_TYPES)
    if "Interval" in named:
        return coded_column("category", *code_objects(list(map(name_bin, cells))))
    if named == {"Period"}:
        starts = [None if is_gap(cell) else cell.start_time.to_datetime64() for cell in cells]
        return read_periods(np.array(starts, "M8[us]"), next(c for c in cells if not is_gap(c)))
    kinds = {_kind_of(each, name) for each in types if each.__name__ not in GAP_TYPES}
    if "text" in kinds and kinds <= {"text", "number"}:
        return coded_column("text", *code_objects(cells))
    if types <= {float, int, type(None)}:
        return Column("number", _as_floats(cells, name))

    cells = [None if is_gap(cell) else cell for cell in cells]
    kinds = {_kind_of(each, name) for each in set(map(type, cells)) - {type(None)}}
    if kinds == {"category", "number"}:  # booleans among numbers
        kinds = {"number"}
    if len(kinds) > 1:
        raise ValueError(
            f"Column {name} mixes {' and '.join(sorted(kinds))} values. Keep one type."
        )
    kind = kinds.pop() if kinds else "number"
    if kind == "number":
        return Column(kind, _as_floats(cells, name))
    if kind in ("text", "category"):
        return coded_column(kind, *code_objects(cells))
    seconds = _as_floats([None if cell is None else _seconds_of(cell) for cell in cells], name)
    return Column(kind, seconds, zone=_common_zone(cells, name) if kind == "timestamp" else None)


def _as_floats(cells: list[Any], name: str) -> NDArray[np.float64]:
    try:
        return np.array(cells, dtype=np.float64)
    except OverflowError:
        raise ValueError(f"Column {name} holds a number too large for float64.") from None


def _seconds_of(cell: Any) -> float:
    if isinstance(cell, datetime):
        origin = ORIGIN if cell.tzinfo is None else ORIGIN.replace(tzinfo=UTC)
        return (cell - origin).total_seconds()
    if isinstance(cell, date):
        return (cell - ORIGIN.date()).total_seconds()
    if isinstance(cell, time):
        return 3600 * cell.hour + 60 * cell.minute + cell.second + cell.microsecond / 1e6
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    return float(count_seconds(np.array([cell]))[0])


def _common_zone(cells: list[Any], name: str) -> str | None:
    # Keyed by identity, since not every tzinfo can be hashed.
    zones = {
        id(zone): zone
        for zone in (getattr(cell, "tzinfo", None) for cell in cells if cell is not None)
    }
    names = {None if zone is None else name_zone(zone) for zone in zones.values()}
    if len(names) > 1 and None in names:
        raise ValueError(f"Column {name} mixes timestamps with and without a time zone.")
    return names.pop() if len(names) == 1 else UNNAMED_ZONE
