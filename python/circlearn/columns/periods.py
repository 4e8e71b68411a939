"""The `periods` parameter, matched to a table's columns."""

import difflib
import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from ..base import Floats
from ..base.codes import as_builtin
from ..base.names import list_names
from .cells import quote
from .clock import CYCLES

_UNITS = {"degrees": 360.0, "radians": math.tau}
_UNCHECKED = "unchecked"


class Periods(NamedTuple):
    turns: Floats  # for each column, in its own units; NaN where no number or unit was given
    cycles: dict[int, tuple[str, ...]]  # for the columns given "day", "week" or "year"
    unchecked: set[int]  # the columns whose values are meant, however unlikely they look


def resolve_periods(periods: Any, names: list[Any] | None, width: int) -> Periods:
    resolved = Periods(np.full(width, np.nan), {}, set())
    if periods is None:
        return resolved
    if isinstance(periods, np.ndarray):
        periods = periods.tolist()
    if turn := _read_turn(periods):
        resolved.turns[:] = turn
        return resolved
    for position, period in _by_position(periods, names, width).items():
        if isinstance(period, list | tuple) and len(period) == 2 and _is_unchecked(period[1]):
            resolved.unchecked.add(position)
            period = period[0]
        if _is_unchecked(period):
            resolved.unchecked.add(position)
            continue
        if period is None:
            continue
        if turn := _read_turn(period):
            resolved.turns[position] = turn
        elif cycles := _read_cycles(period):
            resolved.cycles[position] = cycles
        else:
            raise ValueError(
                f"periods gives column {quote(names, position)} the period {period!r}. A period is "
                "a positive number, 'degrees', 'radians', or for times 'day', 'week', 'year' or a "
                f"list of those; None marks a linear column. {_list_columns(names, width)}"
            )
    return resolved


def _is_unchecked(period: Any) -> bool:
    return isinstance(period, str) and period == _UNCHECKED


def _read_turn(period: Any) -> float | None:
    if isinstance(period, str):
        return _UNITS.get(period)
    period = period.item() if isinstance(period, np.floating) else period
    is_number = isinstance(period, float | int | Real) and not isinstance(period, bool)
    return float(period) if is_number and 1e-300 < period < 1e300 else None


def _read_cycles(period: Any) -> tuple[str, ...]:
    cycles = period if isinstance(period, list | tuple) else [period]
    is_valid = all(isinstance(cycle, str) and cycle in CYCLES for cycle in cycles)
    return tuple(dict.fromkeys(map(str, cycles))) if is_valid else ()


def _by_position(periods: Any, names: list[Any] | None, width: int) -> dict[int, Any]:
    if isinstance(periods, tuple) and len(periods) == 2 and _is_unchecked(periods[1]):
        return dict.fromkeys(range(width), periods)
    if isinstance(periods, list | tuple):
        if len(periods) != width:
            raise ValueError(
                f"periods has {len(periods)} entries, and a list needs one for each of the {width} "
                f"columns, with None for a linear one. {_list_columns(names, width)}"
            )
        return dict(enumerate(periods))
    if not isinstance(periods, Mapping):
        return dict.fromkeys(range(width), periods)

    positions = {name: position for position, name in enumerate(names or ())}
    found: dict[int, Any] = {}
    for given, period in periods.items():
        key = as_builtin(given)  # as the names are stored
        is_index = isinstance(key, Integral) and not isinstance(key, bool) and 0 <= int(key) < width
        if key not in positions and not is_index:
            lowered = {str(name).lower(): name for name in names or ()}
            close = difflib.get_close_matches(str(key).lower(), lowered, n=1)
            guess = f"Did you mean {lowered[close[0]]!r}? " if close else ""
            raise ValueError(
                f"periods names {key!r}, which is not a column. {guess}"
                f"{_list_columns(names, width)}"
            )
        position = positions[key] if key in positions else int(key)
        if position in found:
            raise ValueError(f"periods names column {quote(names, position)} twice.")
        found[position] = period
    return found


def _list_columns(names: list[Any] | None, width: int) -> str:
    if names is None:
        return (
            f"The columns have no names; their positions are 0 to {width - 1}. Wrappers such as "
            "OneVsOneClassifier pass on a bare array, so give periods by position inside them."
        )
    return f"The columns are {list_names(names)}."
