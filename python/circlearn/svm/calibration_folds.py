"""How much of each row's weight each calibration fold holds out.

Most rows go whole to one fold. In a table of counts, that would leave only a row's twin of another
class to say what happens at its values, and held-out scores would point the wrong way. So weighted
rows that have such a twin are spread over the folds.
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
    copies = _count_copies(table, targets, rows, starts)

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
    table: Table, targets: Targets, rows: NDArray[np.intp], starts: NDArray[np.intp]
) -> NDArray[np.int64]:
    """How many parts each row is dealt in. `starts` are where the classes begin among `rows`."""
    weights, labels = targets.sample_weight[rows], targets.labels[rows]
    if np.array_equal(np.minimum.reduceat(weights, starts), np.maximum.reduceat(weights, starts)):
        return np.ones(len(rows), np.int64)
    columns = (np.nan_to_num(column[rows], nan=-1.0) for part in table for column in part.T)
    keys = sum(column * np.sqrt(position + np.pi) for position, column in enumerate(columns))
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    has_twin = (np.bincount(groups, labels != labels[firsts][groups]) > 0)[groups]
    counts = _COUNTLESS if (weights % 1).any() else np.minimum(weights, _COUNTLESS)
    return np.where(has_twin, counts, 1).astype(np.int64)
