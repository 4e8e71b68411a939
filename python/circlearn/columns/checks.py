"""Values that cannot mean what they say: missing-value codes, and angles in other units."""

import math
from collections.abc import Container
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core import columns as core
from ..base import Floats, Job
from ..base.warn import warn
from .cells import Cells, quote
from .table import State


def _with_float32(*codes: float) -> frozenset[float]:
    return frozenset(codes) | frozenset(np.array(codes, np.float32).tolist())


# What instruments, surveys and file formats write for "not measured".
_NINES = (99.9, 99.99, 999, 999.9, 999.99, 9998, 9999, 9999.9, 9999.99, 99999, 999999, 9999999)
_HUGE = (1e20, 1e30, 1e35, 1e36, 9.96921e36, 1e37, 1e38, 3.4028235e38)
_SIGNED = (*_NINES, 8888, 32767, *_HUGE)
_CODES = _with_float32(*_SIGNED, *(-code for code in _SIGNED), -99, -32768, 65535)
_CODES |= {2.0**31 - 1, -(2.0**31)}
_ANGLE_CODES = _CODES | {99, 888, 990, 998, 9990}  # too ordinary to doubt in a linear column
_FORMAT_1_CODES = frozenset({999.0, 9999.0, -999.0, -9999.0})


class Convention(NamedTuple):
    """Values under one of `periods` that fill one of `ranges` are really in these units."""

    periods: tuple[float, ...]
    ranges: tuple[tuple[float, float], ...]
    filled: float  # the least share of the range; a few fractions may fill less
    is_whole: bool  # whole numbers that end in 00 to 59
    reading: str
    fix: str


_PI = 3.15  # allows for rounding
_TENS = ((0, 36),)
# fmt: off
_CONVENTIONS = (
    Convention((math.tau,), ((0, 360), (-180, 180)), 0.23, False, "degrees", "give the period 360"),
    Convention((math.pi,), ((0, 360), (-180, 180)), 0.23, False, "degrees", "give the period 180"),
    Convention((360,), ((0, 2 * _PI), (-_PI, _PI)), 0.9, False,
               "radians", "give the period 'radians'"),
    Convention((180,), ((0, _PI), (-_PI / 2, _PI / 2)), 0.9, False,
               "radians", "give the period math.pi"),
    Convention((360,), _TENS, 0.9, True, "tens of degrees", "give the period 36"),
    Convention((24, 1440), ((0, 2400),), 0.25, True,
               "clock times written as HHMM", "convert them to hours, x // 100 + x % 100 / 60, "
               "with the period 24"),
)
# fmt: on

_WRAPPED = 1.25  # the turns that a wrapped angle may span
_FAR = 1.5  # turns from the middle of an angle's values
_FEW_ROWS = 12  # say nothing of a column's range
_LARGE_BATCH = 100
_STEADY = 0.7  # the share of a steady direction's values in the middle half of their range
_MANY_ROWS = 500  # show how heavy a linear column's tail is
_FEW_STRAYS = 5


class Strays(NamedTuple):
    """A column's outermost values that may be codes, and the extent of all its others."""

    values: frozenset[float]
    low: float
    high: float
    rows: float

    @staticmethod
    def none(moments: Floats) -> Strays:
        return Strays(frozenset(), *moments[3:6].tolist())

    def merge(self, other: Strays) -> Strays:
        low, high = min(self.low, other.low), max(self.high, other.high)
        return Strays(self.values | other.values, low, high, self.rows + other.rows)


def find_strays(cells: Cells, moments: Floats, turns: Floats, weights: Floats) -> dict[int, Strays]:
    """Only a column whose ends are suspect is read again."""
    found = {}
    ends = zip(turns.tolist(), *moments[:, 3:5].T.tolist(), strict=True)
    for position, (turn, low, high) in enumerate(ends):
        codes = _CODES if math.isnan(turn) else _ANGLE_CODES
        is_wide = _WRAPPED * turn < high - low < math.inf
        if not (is_wide or low in codes or high in codes):
            continue
        values, strays = cells.column(position).values, set[float]()
        middle = _middle_of_bulk(values, weights, turn) if is_wide else None
        if middle is None and codes.isdisjoint((low, high)):
            continue
        values = values[(weights > 0) & ~np.isnan(values)].astype(np.float64, copy=False)
        if middle is not None:
            is_far = np.abs(values - middle) > _FAR * turn
            if len(far := np.unique(values[is_far])) <= _FEW_STRAYS:
                values, strays = values[~is_far], set(far.tolist())
        while True:
            low, high = float(values.min(initial=np.inf)), float(values.max(initial=-np.inf))
            if not (outermost := codes & {low, high}):
                break
            values, strays = values[~np.isin(values, list(outermost))], strays | outermost
        if strays:
            found[position] = Strays(frozenset(strays), low, high, len(values))
    return found


def _middle_of_bulk(values: Floats, weights: Floats, turn: float) -> float | None:
    """None for a counter, whose values are spread over many turns."""
    rows = slice(None, None, len(values) // 256 + 1)
    sample = np.sort(values[rows][(weights[rows] > 0) & ~np.isnan(values[rows])]).tolist()
    if not sample or sample[-1 - len(sample) // 8] - sample[len(sample) // 8] > 2 * turn:
        return None
    return float(sample[len(sample) // 2])


def check_training(
    names: list[object] | None, moments: Floats, turns: Floats, strays: dict[int, Strays]
) -> None:
    """`moments` is NaN for the columns that are not to be checked."""
    for position, (values, low, high, rows) in sorted(strays.items()):
        turn = float(turns[position])
        if math.isnan(moments[position, 0]):
            continue
        if math.isnan(turn):
            lowest, highest = _linear_bounds(low, high, rows)
        else:
            low, high = (low, high) if rows else (0, turn)
            margin = turn if high - low <= 2 * turn else high - low
            lowest, highest = low - margin, high + margin
            if rows < _FEW_ROWS or high - low > _WRAPPED * turn:
                values &= _ANGLE_CODES
        if codes := sorted(value for value in values if not lowest <= value <= highest):
            raise _missing_code(names, position, "", codes, turn)
    _check_units(names, moments, turns, None)


def learn_bounds(moments: Floats, turns: Floats) -> tuple[Floats, Floats]:
    """For each column, the range outside which a later value is a code if it looks like one."""
    bounds = []
    for turn, (low, high, rows) in zip(turns.tolist(), moments[:, 3:6].tolist(), strict=True):
        if math.isnan(rows):
            bounds.append((-math.inf, math.inf))
        elif math.isnan(turn):
            bounds.append(_linear_bounds(low, high, rows))
        else:
            low, high = (low, high) if rows else (0, turn)
            is_counter = high - low > _WRAPPED * turn or high > 2 * turn
            margin = max(turn, high - low) if is_counter else turn
            bounds.append((low - margin, max(1e19, high) if is_counter else high + turn))
    lowest, highest = np.array(bounds).T.copy()
    return lowest, highest


def _linear_bounds(low: float, high: float, rows: float) -> tuple[float, float]:
    if rows < _FEW_ROWS:
        return -math.inf, math.inf
    span = high - low
    lowest = low - 4 * max(span, -low) if low < 0 else min(low - span, 0)
    highest = high + 8 * max(span, high)
    if span == rows - 1:  # a row number, which will go on rising
        return lowest, max(highest, 1e19)
    return lowest, max(highest, 1000) if rows < _MANY_ROWS else highest


def check_later(state: State, cells: Cells, phases: Floats, out_of_bounds: list[int]) -> None:
    """Check a table that is read after training, given the columns that pass their bounds."""
    for position in out_of_bounds:
        _check_later_codes(state, cells, position)
    if cells.rows < _LARGE_BATCH:
        return
    # Other units either leave the bounds or crowd into a tenth of a turn on each side of zero.
    is_spread = (np.abs(phases[:: cells.rows // 8] - 0.5) < 0.39).any(axis=0)
    suspects = {*out_of_bounds, *state["phase_source"][~is_spread].tolist()}
    if watched := [at for at in sorted(suspects) if not math.isnan(state["reach"][at])]:
        arrays, turns = [cells.column(at).values for at in watched], state["turns"]
        moments = np.full((cells.width, 7), np.nan)
        moments[watched] = core.measure(
            arrays, periods=turns[watched], weights=np.ones(cells.rows), job=Job(1)
        )
        steady = {at for at, values in zip(watched, arrays, strict=True) if _is_steady(values)}
        _check_units(state["names"], moments, turns, state["reach"], steady)


def _is_steady(values: NDArray[Any]) -> bool:
    """Whether the values taper to both ends of their range, as a whole turn's seldom do."""
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    central = np.count_nonzero(np.abs(values - (low + high) / 2) <= (high - low) / 4)
    return bool(central > _STEADY * np.count_nonzero(~np.isnan(values)))


def learn_reach(moments: Floats, turns: Floats) -> Floats:
    """The largest size of each wrapped angle, and NaN for the other columns."""
    reach = np.abs(moments[:, 3:5]).max(axis=1)
    return np.where(reach <= _WRAPPED * turns, reach, np.nan)


def _check_later_codes(state: State, cells: Cells, position: int) -> None:
    values, turn = cells.column(position).values, state["turns"][position]
    lowest, highest = state["low"][position], state["high"][position]
    known = _CODES if math.isnan(turn) else _ANGLE_CODES if state["strict"] else _FORMAT_1_CODES
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if not (possible := [c for c in known if low <= c <= high and not lowest <= c <= highest]):
        return
    values = values.astype(np.float64)
    far = values[(values < lowest) | (values > highest)]
    is_code = np.isin(far, possible)
    others = far[~is_code]
    for code in np.unique(far[is_code]).tolist():
        # In a counter that runs past it, a code is a value like its neighbours.
        has_neighbour = (np.abs(others - code) <= (turn if turn > 0 else abs(code) / 2)).any()
        if not (
            has_neighbour or (len(others) > _FEW_STRAYS and others.min() < code < others.max())
        ):
            row = f" (row {np.argmax(values == code)})"
            raise _missing_code(cells.names or state["names"], position, row, [code], turn)


def _check_units(
    names: list[object] | None,
    moments: Floats,
    turns: Floats,
    trained: Floats | None,
    steady: Container[int] = (),
) -> None:
    faults = []
    extents = zip(turns.tolist(), moments[:, 3:].tolist(), strict=True)
    for position, (turn, (low, high, rows, unlike_clock)) in enumerate(extents):
        if not (rows >= _FEW_ROWS and turn > 0):
            continue
        for rule in _CONVENTIONS:
            is_possible = turn in rule.periods and high <= rule.ranges[0][1]
            if not is_possible or (rule.is_whole and unlike_clock):
                continue
            filled = rule.filled if rule.is_whole else min(rule.filled, max(0.7, 1 - 6 / rows))
            fits = any(
                a <= low and high <= b and high - low >= filled * (b - a) for a, b in rule.ranges
            )
            # Values as small as those of training have not changed their units.
            is_usual = trained is not None and trained[position] <= 1.5 * rule.ranges[0][1] < turn
            if fits and not is_usual:
                faults.append((position, turn, low, high, rule))
    if not faults:
        return
    # A steady wind from the north-north-east fills 0 to 36 too.
    certain = [each for each in faults if not (each[0] in steady and each[-1].ranges == _TENS)]
    position, turn, low, high, rule = (certain or faults)[0]
    fix = rule.fix if trained is None else "convert them to the units of training"
    if trained is not None:
        fix += f". A batch of under {_LARGE_BATCH} rows is not checked"
    more = f" Other columns like it: {len(faults) - 1}." if len(faults) > 1 else ""
    message = (
        f"Column {quote(names, position)} runs from {low:g} to {high:g}, which looks like "
        f"{rule.reading}, but its period is {_spell(turn)}.{more} "
        f"If they are {rule.reading}, {fix}. {_if_meant(names, position, turn)}"
    )
    if certain:
        raise ValueError(message)
    warn(message)


def infinite_value(column: str) -> ValueError:
    return ValueError(
        f"Column {column} contains infinity. Replace it, or set it to NaN if unknown."
    )


def too_large(column: str, value: float) -> ValueError:
    return ValueError(
        f"Column {column} holds {value:g}, which is too large: after scaling, values must lie "
        f"within ±{core.LARGEST_SCALED:g}. Correct it, or divide the column by a constant."
    )


def _missing_code(
    names: list[object] | None, position: int, row: str, codes: list[float], turn: float
) -> ValueError:
    shown = " and ".join(f"{code:.7g}" for code in codes[:_FEW_STRAYS])
    return ValueError(
        f"Column {quote(names, position)}{row} holds {shown}, far from its other training values. "
        "This looks like a missing-value code: set it to NaN. " + _if_meant(names, position, turn)
    )


def _spell(turn: float) -> str:
    return "'radians'" if turn == math.tau else repr(float(turn)).removesuffix(".0")


def _if_meant(names: list[object] | None, position: int, turn: float) -> str:
    period = "'unchecked'" if math.isnan(turn) else f"({_spell(turn)}, 'unchecked')"
    return f"If the values are meant, fit with {{{quote(names, position)}: {period}}} in periods."
