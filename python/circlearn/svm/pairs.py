"""Pairs of classes, ordered as in cpp/multiclass/pairs.hpp: (0, 1), (0, 2), ..., (1, 2), ..."""

import functools

import numpy as np
from numpy.typing import NDArray

# The most pair scores held at once: 32 MB.
_BLOCK_SCORES = 2**22


def count_pairs(classes: int) -> int:
    return classes * (classes - 1) // 2


def pair_positions(classes: int) -> NDArray[np.intp]:
    """Entry (a, b) is the position of the pair of classes a and b. The diagonal holds 0."""
    positions = np.zeros((classes, classes), dtype=np.intp)
    positions[np.triu_indices(classes, 1)] = np.arange(count_pairs(classes))
    return positions + positions.T


@functools.lru_cache(maxsize=1)
def pairs_of_classes(classes: int) -> NDArray[np.intp]:
    """Each class's pair with every other class, in order: `pair_positions` less its diagonal."""
    return pair_positions(classes)[~np.eye(classes, dtype=bool)].reshape(classes, -1)


def row_blocks(rows: int, classes: int) -> list[slice]:
    """Blocks of rows whose scores for every pair of classes fit in a bounded array."""
    step = max(_BLOCK_SCORES // max(count_pairs(classes), 1), 1)
    return [slice(start, start + step) for start in range(0, rows, step)]
