"""A table as real features: the cosine and sine of each angle, then the linear columns."""

from collections.abc import Iterator

import numpy as np

from .. import _core
from ..base import Floats, Job
from ..columns import State, Table

_BLOCK_CELLS = 2**17  # a megabyte, which stays in the processor's cache
_FEWEST_ROWS = 256


def embed(table: Table, harmonics: int = 1, threads: int = 1) -> Floats:
    """Fortran-ordered. An unknown angle gives zeros, the mean over the circle."""
    return _core.columns.embed(table.phases, table.linear, harmonics, Job(threads))


def cached_blocks(rows: int, width: int) -> Iterator[slice]:
    """Blocks of rows small enough that work on `width` columns stays in the cache."""
    step = max(_BLOCK_CELLS // width, _FEWEST_ROWS)
    return (slice(start, start + step) for start in range(0, rows, step))


def embedded_blocks(table: Table, outputs: int) -> Iterator[tuple[slice, Floats]]:
    """The features block by block, for work that makes `outputs` numbers from each row."""
    phases, linear = table
    for rows in cached_blocks(len(phases), 2 * phases.shape[1] + linear.shape[1] + outputs):
        yield rows, embed(Table(phases[rows], linear[rows]))


def name_features(state: State, harmonics: int = 1) -> list[str]:
    suffixes = ["", *range(2, harmonics + 1)]
    waves = [f"{wave}{suffix}" for suffix in suffixes for wave in ("cos", "sin")]
    periodic = [f"{name}_{wave}" for name in state["phase_name"] for wave in waves]
    return [*periodic, *state["linear_name"]]


def direction_of(cosines: Floats, sines: Floats, periods: Floats | float) -> Floats:
    """In [0, period). A rounding error below zero reads as 0, not as a full turn."""
    turns = np.arctan2(sines, cosines) / (2 * np.pi)
    return np.asarray(np.where(np.abs(turns) < 1e-14, 0.0, turns) % 1 * periods)
