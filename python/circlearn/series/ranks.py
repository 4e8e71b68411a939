"""Statistics as their ranks among the training rows, which frees them of units and long tails."""

from typing import TypedDict

import numpy as np

from ..base import Floats

_LEVELS = np.linspace(0, 1, 9)
# A spread this small beside the values themselves is the rounding of single precision.
_ROUNDING = 1e-5
# Tied quantiles would make a step, on which rounding would decide. It gets at least this width, as
# a share of the interquartile range, of the whole range and of the tied value.
_LEAST_OF_QUARTILES, _LEAST_OF_RANGE, _LEAST_OF_SIZE = 1e-3, 1e-6, 1e-4


class Ramps(TypedDict):
    """A rank is the mean of clip((value − start) · slope, 0, 1) over the ramps, which are rows."""

    starts: Floats
    slopes: Floats


def no_ramps() -> Ramps:
    return Ramps(starts=np.empty((0, 0)), slopes=np.empty((0, 0)))


def fit_ramps(values: Floats, weights: Floats) -> Ramps:
    """A ramp from each octile of each column to the next."""
    knots = _octiles(np.ascontiguousarray(values.T), weights).T
    whole = knots[-1] - knots[0]
    middle, sizes = knots[6] - knots[2], np.maximum(np.abs(knots[1:]), np.abs(knots[:-1]))
    middle = np.where(middle > _LEAST_OF_RANGE * whole, middle, whole)  # if the quartiles tie too
    least = _LEAST_OF_QUARTILES * middle + _LEAST_OF_RANGE * whole
    narrowest = np.maximum(least, _LEAST_OF_SIZE * sizes)
    widths = np.maximum(np.diff(knots, axis=0), narrowest)
    varies = whole > np.maximum(_ROUNDING * sizes.max(axis=0), 1e-290)
    return Ramps(
        starts=np.ascontiguousarray((knots[1:] + knots[:-1] - widths) / 2),
        slopes=np.ascontiguousarray(1 / np.where(varies, widths, np.inf)),
    )


def _octiles(columns: Floats, weights: Floats) -> Floats:
    """The least values that reach each share of the weight, so that a weight acts as copies."""
    levels = _LEVELS - 1e-9
    if not np.ptp(weights):
        return np.sort(columns)[:, np.searchsorted(np.cumsum(weights), levels)]
    order = np.argsort(columns)
    reached = np.cumsum(weights[order], axis=1)
    places = np.column_stack([(reached < level).sum(axis=1) for level in levels])
    return np.take_along_axis(columns, np.take_along_axis(order, places, axis=1), axis=1)
