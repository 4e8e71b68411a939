"""How much of each row's weight each calibration fold holds out.

Most rows go whole to one fold. One that stands for many is spread over the folds: in a table of
counts, holding it out whole would leave only its twin of another class to say what happens there.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base import Floats, Targets
from ..columns import Table

FOLDS = 5
_COUNTLESS = 10**6


class Holdout(NamedTuple):
    rows: NDArray[np.intp]
    shares: Floats  # of each row's weight


def deal_folds(table: Table, targets: Targets, random: np.random.RandomState) -> list[Holdout]:
    """Stratified folds, and last the classes too small for them, which are never held out."""
    rows = random.permutation(np.flatnonzero(targets.weights))
    labels = targets.labels[rows].astype(np.int16)
    sizes = np.bincount(labels)
    rows = rows[np.argsort(labels, kind="stable")]
    starts = np.cumsum(sizes) - sizes
    copies = _count_copies(table, rows, targets.sample_weight[rows], starts, sizes)

    folds = np.empty(len(rows), np.int8)
    for start, size, total in zip(starts, sizes, np.add.reduceat(copies, starts), strict=True):
        for fold in range(FOLDS):
            folds[start + fold : start + size : FOLDS] = fold if total >= FOLDS else FOLDS
    spread = (copies > 1) & (folds < FOLDS)
    whole = np.full(len(targets.labels), -1, np.int8)
    whole[rows] = np.where(spread, -1, folds)
    # A row's first copy keeps its turn, so that no class can fall wholly into one fold.
    counts = np.eye(FOLDS + 1)[folds[spread]]
    if spread.any():
        generator = np.random.default_rng(random.randint(2**31 - 1))
        counts[:, :FOLDS] += generator.multinomial(copies[spread] - 1, [1 / FOLDS] * FOLDS)

    holdouts = []
    for fold, shares in enumerate(counts.T / copies[spread]):
        alone, present = np.flatnonzero(whole == fold), shares > 0
        holdouts.append(
            Holdout(
                np.append(alone, rows[spread][present]),
                np.append(np.ones(len(alone)), shares[present]),
            )
        )
    return holdouts


def _count_copies(
    table: Table,
    rows: NDArray[np.intp],
    weights: Floats,
    starts: NDArray[np.intp],
    sizes: NDArray[np.intp],
) -> NDArray[np.int64]:
    """How many observations each row stands for. A factor that its class shares says nothing."""
    if np.array_equal(np.minimum.reduceat(weights, starts), np.maximum.reduceat(weights, starts)):
        return np.ones(len(rows), np.int64)
    if weights.max() < 2**40 and not (weights % 1).any():
        counts = weights.astype(np.int64)
        return np.minimum(counts // np.gcd.reduceat(counts, starts).repeat(sizes), _COUNTLESS)
    # Other weights may be shares of a table of counts, which shows in rows with equal values.
    columns = (np.nan_to_num(column[rows], nan=-1.0) for part in table for column in part.T)
    keys = sum(column * np.sqrt(position + np.pi) for position, column in enumerate(columns))
    _, groups, members = np.unique(keys, return_inverse=True, return_counts=True)
    return np.where(members[groups] > 1, _COUNTLESS, 1)
