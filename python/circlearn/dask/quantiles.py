"""Ranks of a whole table's columns, from sketches that merge across partitions."""

from typing import NamedTuple

import numpy as np

from ..base import Floats
from ..columns import Ranks, fit_ranks
from ..columns.ranks import stack_ranks

# Each merge moves a rank by at most half of one over this; fitted ranks are 8 times coarser.
_POINTS = 2**15


class Sketch(NamedTuple):
    """A column's distribution. It is exact up to `_POINTS` distinct values."""

    values: Floats  # ascending
    masses: Floats


def sketch(values: Floats, weights: Floats) -> Sketch:
    if not len(values):
        return Sketch(values, weights)
    if weights.min() == weights.max():
        values = np.sort(values)
    else:
        order = np.argsort(values)
        values, weights = values.take(order), weights.take(order)
    starts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
    values, masses = values[starts], np.add.reduceat(weights, starts)
    if len(values) <= _POINTS:
        return Sketch(values, masses)
    below = np.cumsum(masses)
    share = below[-1] / _POINTS
    # Ranks jump at a common value, so its neighbours stay too.
    common = np.flatnonzero(masses > share)
    evenly = np.searchsorted(below, np.arange(_POINTS) * share)
    kept = np.concatenate([evenly, common - 1, common + 1, [len(values)]])
    kept = np.unique(kept.clip(0, len(values) - 1))
    return Sketch(
        values[kept], np.add.reduceat(masses, np.append(0, (kept[:-1] + kept[1:]) // 2 + 1))
    )


def join_sketches(*sketches: Sketch) -> Sketch:
    return sketch(*map(np.concatenate, zip(*sketches, strict=True)))


def learn_ranks(sketches: list[Sketch]) -> Ranks:
    """The state of `fit_ranks`, from one sketch for each linear column."""
    states = [fit_ranks(values[:, None], masses) for values, masses in sketches]
    return stack_ranks([(state["knots"], state["ranks"]) for state in states])
