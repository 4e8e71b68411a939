"""A grid over two columns, and the rows of the data that lie near each of its points."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, grey_closing
from scipy.spatial import KDTree

from ..base import Floats
from .axes import Axis, Data
from .terms import Term

MOST_LEVELS = 20

# Distances are in lengths of a side. A point is near the data within the first of these, or within
# the second over the root of the number of rows.
_REACH, _SPARSE_REACH = 0.03, 1.5
# The deviations of the smoothing kernels, and the rows under one that outweigh the wider before it.
_KERNELS, _ENOUGH_ROWS = (0.12, 0.06, 0.03, 0.015), 100
_JITTER = 1e-6  # so that points which share a place draw different rows from it
# No row of another category is near, and a side that is no period is too long to wrap.
_LEVEL_STEP, _FAR = 10.0, 1000.0


class Plane:
    """Grids have the shape (n_y, n_x), and points run through them row by row."""

    def __init__(self, data: Data, terms: list[Term], points: int, most_rows: int) -> None:
        self.terms = terms
        self.axes = [
            data.axis(term, points, MOST_LEVELS, -0.5 * data.is_signed(term)) for term in terms
        ]
        x, y = self.axes
        self.shape = len(y.values), len(x.values)
        self._steps = np.indices(self.shape).reshape(2, -1)[::-1]
        known = np.flatnonzero(~np.isnan(x.rows + y.rows))
        random = np.random.default_rng(0)
        self._rows = random.permutation(known)[:most_rows]
        rows = np.column_stack([_scaled(axis, axis.rows[self._rows]) for axis in self.axes])
        sides = zip(self.axes, self._steps, strict=True)
        grid = np.column_stack([_scaled(axis, _snapped(axis))[at] for axis, at in sides])
        rows, self._points = (each + _JITTER * random.random(each.shape) for each in (rows, grid))
        sizes = [1.0 if axis.period else _FAR for axis in self.axes]
        self._tree = KDTree(rows % sizes % sizes, boxsize=sizes, balanced_tree=False)
        self._reach = max(_REACH, _SPARSE_REACH / np.sqrt(len(rows) + 1))
        distances = self._tree.query(self._points, distance_upper_bound=self._reach)[0]
        # A pinhole among the rows is chance, not a lack of data.
        hole = [1 if axis.values.dtype == object else 1 + 2 * (points > 20) for axis in (y, x)]
        is_near = np.isfinite(distances).reshape(self.shape)
        self.supported: NDArray[np.bool_] = grey_closing(is_near, hole, mode="nearest")

    def settings(self) -> list[tuple[Term, NDArray[Any]]]:
        sides = zip(self.terms, self.axes, self._steps, strict=True)
        return [(term, axis.encoded[at]) for term, axis, at in sides]

    def nearest(self, count: int) -> tuple[NDArray[np.intp], Floats] | None:
        """For each point, up to this many rows of the data's table, if any has both values.

        Also returns a grid of counts, in which a row is shared among the near points that use it.
        """
        if not (count := min(count, len(self._rows))):
            return None
        distances, found = self._tree.query(self._points, range(1, count + 1))
        is_near = distances <= self._reach
        uses = np.bincount(found[is_near], minlength=len(self._rows))
        counts = (is_near / np.maximum(uses[found], 1)).sum(axis=1)
        return self._rows[found], counts.reshape(self.shape)

    def smooth(self, grid: Floats, counts: Floats) -> Floats:
        """Of a grid by outputs, the mean over a kernel that is narrower where rows are denser."""
        weights = counts[:, :, None] + 1e-6
        weighted, means = np.dstack([grid * weights, weights]), None
        for width in _KERNELS:
            sums = self._sum_around(weighted, width)
            totals, rows = sums[:, :, :-1], sums[:, :, -1:]
            if means is None:
                means = totals / rows
            else:
                trust = rows**2 / (rows**2 + _ENOUGH_ROWS**2)
                means += trust * (totals / rows - means)
        return np.asarray(means)

    def _sum_around(self, grid: Floats, width: float) -> Floats:
        for along, axis in zip((1, 0), self.axes, strict=True):
            if axis.values.dtype == object or (cells := len(axis.values) - 1) == 0:
                continue
            if axis.period:  # its two ends are one point
                turn = grid.take(range(cells), along)
                turn = gaussian_filter1d(turn, width * cells, along, mode="wrap")
                grid = turn.take(range(cells + 1), along, mode="wrap")
            else:
                grid = gaussian_filter1d(grid, width * cells, along, mode="constant")
            grid = grid * max(2 * np.sqrt(np.pi) * width * cells, 1)  # the cells under the kernel
        return grid


def _scaled(axis: Axis, places: Floats) -> Floats:
    if axis.values.dtype == object:
        return places * _LEVEL_STEP
    lengths = (places - axis.values[0]) / (np.ptp(axis.values) or 1.0)
    return np.asarray(lengths.clip(-_LEVEL_STEP, _LEVEL_STEP))


def _snapped(axis: Axis) -> Floats:
    """The grid, moved onto the values of a column that has few: no data lacks between two hours."""
    taken, places = np.unique(axis.rows[~np.isnan(axis.rows)].round(9)), axis.places
    if not 1 < len(taken) <= len(axis.density.centres):
        return places
    step = float(np.median(np.diff(taken)))
    if axis.period:
        taken = np.concatenate([taken - axis.period, taken, taken + axis.period])
    nearest = taken[np.searchsorted((taken[1:] + taken[:-1]) / 2, places)]
    return np.where(np.abs(nearest - places) <= 0.51 * step, nearest, places)
