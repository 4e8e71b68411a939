import numpy as np
from numpy.typing import NDArray

from circlearn.base import Floats, Ints, Job
from circlearn.dask.grid import Basis
from circlearn.kernels.model import CollapsedArrays

# A grid holds each curve's 2**bits + 1 weights, each category's levels + 1 (none if it has no
# levels), the features' weights and the intercept. `shape` counts the curves, and the weights
# between those and the intercept.
def shape(basis: Basis, levels: Ints | None = None) -> tuple[int, int]: ...
def resample(
    basis: Basis, bits: int, weights: Floats, new_bits: int, job: Job, levels: Ints | None = None
) -> Floats: ...
def penalties(
    basis: Basis, bits: int, weights: Floats, job: Job, levels: Ints | None = None
) -> Floats: ...
def collapse(
    basis: Basis,
    bits: int,
    weights: Floats,
    bends: NDArray[np.bool_],
    job: Job,
    levels: Ints | None = None,
) -> tuple[CollapsedArrays, Floats]: ...
def sum_rows(
    basis: Basis,
    bits: int,
    weights: Floats,
    step_bits: int,
    steps: Floats,
    ties: Floats,
    phases: Floats,
    linear: Floats,
    labels: Ints,
    costs: Floats,
    classes: int,
    sums: Floats,
    job: Job,
    balance: Floats | None = None,
    codes: Ints | None = None,
    levels: Ints | None = None,
) -> tuple[Floats, Floats, Floats, Floats]: ...
def refine(
    basis: Basis,
    bits: int,
    weights: Floats,
    sums: Floats,
    phases: Floats,
    linear: Floats,
    labels: Ints,
    costs: Floats,
    classes: int,
    inflations: Floats,
    residuals: Floats,
    objectives: Floats,
    ties: Floats,
    radii: Floats,
    relative_gap: float,
    share_of_gain: float,
    max_steps: int,
    job: Job,
    balance: Floats | None = None,
    codes: Ints | None = None,
    levels: Ints | None = None,
) -> tuple[Floats, NDArray[np.bool_], Floats, Floats, NDArray[np.int64]]: ...
