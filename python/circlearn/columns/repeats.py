"""Rows of a table that have the same values."""

from collections.abc import Sequence
from itertools import accumulate
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base import Floats

# Rows with the same values are a cell. They are repeats if a cell's targets differ at most this
# share as often as any two rows', and if the columns' values could make this many times the cells.
_STRAY_TARGETS, _SPARSENESS = 0.1, 10
# By Good and Turing's estimate, a new row is unseen about as often as a row is alone. Where that is
# this seldom, rows recur by nature, unless their counts are small and vary far less than Poisson's,
# as in a table that was copied whole.
_FEW_ALONE, _MOST_COPIES, _EVEN_COPIES = 0.2, 10, 0.3
_JUDGED_ROWS = 50_000
_SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)  # of Fibonacci hashing


def find_cells(*parts: NDArray[Any]) -> NDArray[np.intp]:
    """A number for each row of some matrices, which rows with the same values share."""
    return np.asarray(np.unique(_hash_rows(parts), return_inverse=True)[1])


def first_of_each(values: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows where each value first appears, rising, and each row's place among those."""
    _, firsts, members = np.unique(values, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return firsts[order], np.argsort(order)[members]


def find_repeats(
    parts: Sequence[NDArray[Any]], targets: NDArray[Any], weights: Floats
) -> NDArray[np.intp] | None:
    """A number for each row, if some were given twice, as by a bootstrap or by oversampling.

    Rows of discrete columns, or of a few known products or stations, recur by chance, as new rows
    will. Those do not count, and nor do rows of no weight.
    """
    keys = _hash_rows(parts)
    # A sample by key keeps a row's twins with it.
    stride = np.count_nonzero(weights) // _JUDGED_ROWS + 1
    is_drawn = keys.view(np.uint64) * _SCRAMBLER <= np.uint64((2**64 - 1) // int(stride))
    rows = np.flatnonzero(is_drawn & (weights > 0))
    if np.diff(np.sort(keys[rows])).all():
        return None
    firsts, cells = first_of_each(keys[rows])
    counts, own = np.bincount(cells), targets[rows]
    if np.mean(counts[cells] == 1) < _FEW_ALONE and not _is_copied_whole(counts):
        return None
    strays = cells[own != own[firsts][cells]]
    differing = len(np.unique(strays)) / np.count_nonzero(counts > 1)
    shares = np.unique(own, return_counts=True)[1] / len(rows)
    if differing > _STRAY_TARGETS * (1 - np.square(shares).sum()):
        return None
    levels = (len(np.unique(column[rows[firsts]])) for part in parts for column in part.T)
    if not any(room > _SPARSENESS * stride * len(firsts) for room in accumulate(levels, mul)):
        return None
    return _number_repeats(keys, targets, weights)


def _is_copied_whole(counts: NDArray[np.intp]) -> bool:
    usual = np.median(counts)
    kept = counts[counts <= 3 * usual]  # the others were frequent before they were copied
    return bool(1 < usual <= _MOST_COPIES and kept.var() <= _EVEN_COPIES * kept.mean())


def _number_repeats(keys: Floats, targets: NDArray[Any], weights: Floats) -> NDArray[np.intp]:
    """The rows of a cell whose targets differ are separate trials, so each gets its own number."""
    cells, is_used = np.unique(keys, return_inverse=True)[1], weights > 0
    typical = np.zeros(cells.max() + 1, targets.dtype)
    typical[cells[is_used]] = targets[is_used]
    is_mixed = np.bincount(cells, is_used & (targets != typical[cells])) > 0
    return np.where(is_used & ~is_mixed[cells], cells, -1 - np.arange(len(cells)))


def _hash_rows(parts: Sequence[NDArray[Any]]) -> Floats:
    keys = np.zeros(len(parts[0]))
    for position, column in enumerate(column for part in parts for column in part.T):
        keys += np.where(np.isnan(column), -np.e, column) * np.sqrt(position + np.pi)
    return keys
