"""What the core is told about a fit.

The core sees *packed* rows of doubles: `pairs` complex features as interleaved real and imaginary
parts, then the real features.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..base import Floats, Ints

Numbers: TypeAlias = NDArray[Any]  # float64 or complex128


class Samples(NamedTuple):
    rows: Floats
    labels: Ints
    weights: Floats  # sum to 1


class Problem(NamedTuple):
    metric: str  # "euclidean", "diagonal", "full" or "local"
    pairs: int
    width: int  # doubles in a packed row
    image: int  # doubles in Ωx
    counts: Ints  # prototypes of each class
    start: Floats  # the prototypes, then each Ωᵀ, row by row
    activation: str
    beta: float
    prototype_penalty: float
    omega_penalty: float


class Schedule(NamedTuple):
    solver: str
    max_iter: int
    tol: float
    prototype_step: float
    omega_step: float
    seed: int


def unpack(rows: Floats, pairs: int) -> Numbers:
    """One number for each feature."""
    if not pairs:
        return rows
    paired = np.ascontiguousarray(rows[..., : 2 * pairs]).view(np.complex128)
    return np.concatenate([paired, rows[..., 2 * pairs :]], axis=-1)


def as_doubles(numbers: Numbers) -> Floats:
    """Complex numbers as interleaved parts; real ones as they are."""
    return np.ascontiguousarray(numbers).view(np.float64)


def per_double(values: Floats, pairs: int) -> Floats:
    """A value for each feature, repeated for both parts of the complex ones."""
    return np.concatenate([np.repeat(values[:pairs], 2), values[pairs:]]) if pairs else values
