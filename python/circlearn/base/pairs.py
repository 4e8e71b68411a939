"""Pairs of classes, ordered as in cpp/multiclass/pairs.hpp: (0, 1), (0, 2), ..., (1, 2), ..."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

# The most scores held at once: 32 MB.
_BLOCK_SCORES = 2**22


def count_pairs(classes: int) -> int:
    return classes * (classes - 1) // 2


def pair_members(classes: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each pair's first class, and each pair's second."""
    first, second = np.triu_indices(classes, 1)
    return first, second


def pair_positions(classes: int) -> NDArray[np.intp]:
    """Entry (a, b) is the position of the pair of classes a and b. The diagonal holds 0."""
    positions = np.zeros((classes, classes), dtype=np.intp)
    positions[pair_members(classes)] = np.arange(count_pairs(classes))
    return positions + positions.T


def against_rivals(square: NDArray[Any]) -> NDArray[Any]:
    """A matrix of classes by classes without its diagonal."""
    return np.asarray(square[~np.eye(len(square), dtype=np.bool_)].reshape(len(square), -1))


@functools.lru_cache(maxsize=1)
def pairs_of_classes(classes: int) -> NDArray[np.intp]:
    """Each class's pair with every other class, in order."""
    return against_rivals(pair_positions(classes))


def row_blocks(rows: int, outputs: int) -> list[slice]:
    """Blocks of rows whose scores fit in a bounded array, even with an output for every pair."""
    step = max(_BLOCK_SCORES // max(outputs, 1), 1)
    return [slice(start, start + step) for start in range(0, rows, step)]
