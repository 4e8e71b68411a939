"""The values of one column at which a model is probed, and where the data lies among them."""

import math
import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from ..base import Floats
from ..columns import State, take_rows
from ..columns.decoding import conform
from ..columns.records import open_later
from ..columns.table import scale_linear
from .terms import Term

# Of a longer table, a random sample of this many rows shows where the data lies.
_MOST_ROWS = 100_000
_TAIL = 0.005  # the share of a linear column that is left off at each end
# A column of few values is drawn whole, up to this many times the width of the rest.
_FENCE = 2
_BINS = 36
_WEEKS = 52
# A column that takes no more values than this gets a bar for each.
_FEW_VALUES = 72
_DIHEDRAL = re.compile(r"(?<![a-z])(phi|psi|chi|omega)(?![a-z])|[φϕψχω]|dihedral|torsion", re.I)


class Density(NamedTuple):
    centres: Floats
    shares: Floats
    width: float


class Axis(NamedTuple):
    values: NDArray[Any]
    encoded: NDArray[Any]  # as in a Table
    density: Density
    rows: Floats  # the data, in the units of `values` or as positions among categories; or NaN
    period: float | None = None

    @property
    def places(self) -> Floats:
        """`values` in the units of `rows`."""
        return (
            np.arange(len(self.values), dtype=float) if self.values.dtype == object else self.values
        )

    def shares(self) -> Floats:
        """Weights of the values, and last of a gap, that average a curve over the rows."""
        known, count = self.rows[~np.isnan(self.rows)], len(self.values)
        steps = np.interp(known, self.places, np.arange(count))
        below = steps.astype(np.intp)
        sums = np.bincount(below, 1 - (steps - below), count + 1).astype(np.float64)
        sums += np.bincount(below + 1, steps - below, count + 1)
        sums[-1] = len(self.rows) - len(known)
        return np.asarray(sums / len(self.rows))


class Data:
    """The user's X, or a sample of it, both as the model reads it and as it was given."""

    def __init__(self, estimator: Any, X: Any, random_state: Any) -> None:
        self.state: State = estimator.columns_
        self.whole = self.table = estimator.read_table(X)
        self._cells = conform(open_later(X, self.state), self.state)
        self._rows: slice | NDArray[np.intp] = slice(None)
        if (count := len(self.whole.phases)) > _MOST_ROWS:
            random = np.random.default_rng(check_random_state(random_state).randint(2**31))
            self._rows = np.sort(random.choice(count, _MOST_ROWS, replace=False, shuffle=False))
            self.table = take_rows(self.whole, self._rows)

    def given(self, term: Term) -> NDArray[Any]:
        """Of all rows: numbers with NaN for a gap, or positions among the categories."""
        return self._cells.column(term.source).values

    def places(self, term: Term, axis: Axis) -> Floats:
        """As `axis.rows`, for all the rows."""
        if self.table is self.whole:
            return axis.rows
        if axis.period:
            start = axis.values[0]
            return np.asarray(
                (term.of(self.whole)[:, 0] * axis.period - start) % axis.period + start
            )
        if term.kind == "linear":
            return self.given(term).astype(np.float64)
        shown = {label: place for place, label in enumerate(axis.values)}
        places = [shown.get(label, np.nan) for label in self.state["categories"][term.source]]
        return np.asarray(np.append(places, np.nan)[np.maximum(self.given(term), -1)])

    def is_signed(self, term: Term) -> bool:
        """Whether an angle is read from minus half a turn: it has negatives, or is a dihedral."""
        if term.kind != "angle":
            return False
        is_turn = self.state["phase_period"][term.columns][0] in (360, math.tau)
        return bool((is_turn and _DIHEDRAL.search(term.name)) or (self.given(term) < 0).any())

    def axis(self, term: Term, points: int, most_levels: int | None, start: float = 0.0) -> Axis:
        """A period begins at the turn `start`. A category keeps its commonest levels."""
        if term.part == "phases":
            return _periodic_axis(self.state, term, term.of(self.table)[:, 0], points, start)
        if term.kind == "category":
            return _category_axis(self.state, term, self.given(term)[self._rows], most_levels)
        return _linear_axis(self.state, term, self.given(term)[self._rows], points)


def _periodic_axis(state: State, term: Term, phases: Floats, points: int, start: float) -> Axis:
    period = float(state["phase_period"][term.columns][0])
    turns = np.linspace(start, start + 1, points)
    known = phases[~np.isnan(phases)]
    distinct, counts = np.unique(known.round(9) % 1, return_counts=True)
    if 0 < len(distinct) <= _FEW_VALUES:
        width = min(np.diff(distinct, append=distinct[0] + 1).min(), 1 / 12)
        width = max(width, 1 / _FEW_VALUES)
    else:
        # Bars hold whole days or hours, or the bars' own rhythm would pass for the data's.
        bins = {"day": 24, "week": 28, "year": _WEEKS}.get(term.kind, _BINS)
        bins = {24: 24, 365: 73}.get(round(period), bins) if term.kind == "angle" else bins
        counts = np.bincount((known * bins + 1e-9).astype(np.intp) % bins, minlength=bins)
        distinct, width = (np.arange(bins) + 0.5) / bins, 1 / bins
    density = Density(distinct * period, counts / len(phases), float(width * period))
    rows = ((phases - start) % 1 + start if start else phases) * period
    return Axis(turns * period, (turns % 1)[:, None], density, rows, period)


def _linear_axis(state: State, term: Term, column: NDArray[Any], points: int) -> Axis:
    rows = column.astype(np.float64)
    known = np.sort(rows[~np.isnan(rows)])
    distinct, counts = np.unique(known, return_counts=True)
    if len(distinct) < 2:
        values = distinct if len(distinct) else np.nan_to_num(state["linear_mean"][term.columns])
        density = Density(distinct, counts / len(rows), 1.0)
    elif len(distinct) <= _FEW_VALUES:
        low, high = _bulk(known)
        is_near = np.abs(distinct - (low + high) / 2) <= _FENCE * (high - low) / 2
        near = distinct[is_near]
        values = np.linspace(near[0], near[-1], points)
        width = np.clip(np.diff(near).min() / np.ptp(near), 1 / _FEW_VALUES, 1 / 12)
        density = Density(near, counts[is_near] / len(rows), float(width * np.ptp(near)))
    else:
        span = _bulk(known)
        values, edges = np.linspace(*span, points), np.linspace(*span, _BINS + 1)
        shares = np.histogram(known, _BINS, span)[0] / len(rows)
        density = Density((edges[:-1] + edges[1:]) / 2, shares, float(edges[1] - edges[0]))
    if len(distinct) > 1 and len(known) < len(rows):
        values = _clear_of(float(state["linear_mean"][term.columns][0]), values, distinct)
    return Axis(values, scale_linear(state, values[:, None], term.columns), density, rows)


def _bulk(ordered: Floats) -> tuple[float, float]:
    """The range without its tails, or its two end rows, or nothing: the first that is no point."""
    cuts = (math.ceil(_TAIL * len(ordered)), 1, 0)
    return next((ordered[n], ordered[-1 - n]) for n in cuts if ordered[n] < ordered[-1 - n])


def _clear_of(fill: float, grid: Floats, known: Floats) -> Floats:
    """Moves the points around the value that fills gaps to the known values on either side of it.

    A piecewise curve learns the effect of a gap at that value, which no row really has.
    """
    above = int(np.searchsorted(known, fill))
    if not 0 < above < len(known) or known[above] == fill:
        return grid
    low, high = known[above - 1], known[above]
    return np.where((low < grid) & (grid < high), np.where(grid < fill, low, high), grid)


def _category_axis(state: State, term: Term, codes: NDArray[Any], most: int | None) -> Axis:
    labels = np.array(state["categories"][term.source], dtype=object)
    shares = np.bincount(codes[codes >= 0], minlength=len(labels)) / len(codes)
    shown = np.sort(np.argsort(-shares, kind="stable")[:most])
    encoded: NDArray[Any] = shown[:, None]
    if term.part == "linear":
        encoded = scale_linear(state, np.eye(len(labels))[shown], term.columns)
    places = np.full(len(labels) + 1, np.nan)
    places[shown] = np.arange(len(shown))
    density = Density(places[shown], shares[shown], 1.0)
    return Axis(labels[shown], encoded, density, places[np.maximum(codes, -1)])
