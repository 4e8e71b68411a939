"""The features of `columns.embed` in blocks, and angles read back from their weights."""

from collections.abc import Iterator

import numpy as np

from ..base import Floats
from ..columns import Table, embed

_BLOCK_CELLS = 2**17  # a megabyte, which stays in the processor's cache
_FEWEST_ROWS = 256


def cached_blocks(rows: int, width: int) -> Iterator[slice]:
    """Blocks of rows small enough that work on `width` columns stays in the cache."""
    step = max(_BLOCK_CELLS // width, _FEWEST_ROWS)
    return (slice(start, start + step) for start in range(0, rows, step))


def embedded_blocks(table: Table, outputs: int) -> Iterator[tuple[slice, Floats]]:
    """The features block by block, for work that makes `outputs` numbers from each row."""
    phases, linear, _ = table.parts
    for rows in cached_blocks(len(phases), 2 * phases.shape[1] + linear.shape[1] + outputs):
        yield rows, embed(Table.without_codes(phases[rows], linear[rows]))


def direction_of(cosines: Floats, sines: Floats, periods: Floats | float) -> Floats:
    """In [0, period). A rounding error below zero reads as 0, not as a full turn."""
    turns = np.arctan2(sines, cosines) / (2 * np.pi)
    return np.asarray(np.where(np.abs(turns) < 1e-14, 0.0, turns) % 1 * periods)
