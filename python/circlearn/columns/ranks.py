"""Weighted mid-ranks of linear columns.

A value's rank is the share of the weight below it plus half the share equal to it. Ranks are exact
for a column of up to 4,096 distinct values. A longer column keeps about that many, evenly spread in
rank, which moves no rank by more than 1/2,048 and keeps models small and prediction fast.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypedDict

import numpy as np

from .._core import columns as core
from ..base import Floats, Ints, Job

_ROWS_WORTH_THREADS = 50_000


class Ranks(TypedDict):
    """Every column's knots and their ranks, end to end."""

    knots: Floats
    ranks: Floats
    starts: Ints


def fit_ranks(linear: Floats, weights: Floats, threads: int = 1) -> Ranks:
    """Learn each column's ranks from the rows of positive weight."""
    kept = slice(None) if weights.all() else np.flatnonzero(weights)
    weights = weights[kept]
    is_uniform = weights.min() == weights.max()
    if is_uniform:
        weights = np.ones(len(weights))

    def find_knots(column: Floats) -> tuple[Floats, Floats]:
        values = column[kept]
        if is_uniform:  # sorting is several times as fast as finding the order
            return core.rank_knots(np.sort(values), weights)
        order = np.argsort(values)
        return core.rank_knots(values.take(order), weights.take(order))

    if threads > 1 and len(weights) >= _ROWS_WORTH_THREADS:
        with ThreadPoolExecutor(threads) as pool:
            columns = list(pool.map(find_knots, linear.T))
    else:
        columns = list(map(find_knots, linear.T))
    return stack_ranks(columns)


def stack_ranks(columns: Sequence[tuple[Floats, Floats]]) -> Ranks:
    """The state for `apply_ranks`, from each column's knots and their ranks."""
    return {
        "knots": np.concatenate([[], *(knots for knots, _ in columns)]),
        "ranks": np.concatenate([[], *(ranks for _, ranks in columns)]),
        "starts": np.cumsum([0, *(len(knots) for knots, _ in columns)], dtype=np.int32),
    }


def apply_ranks(state: Ranks, linear: Floats, threads: int = 1) -> Floats:
    """Ranks in [0, 1], interpolated between the training values and clamped beyond them."""
    return core.interpolate_ranks(**state, linear=linear, job=Job(threads))
