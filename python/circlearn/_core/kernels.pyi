import numpy as np
from numpy.typing import NDArray

from circlearn.base import Floats, Ints, Job
from circlearn.kernels.specification import Kernel

def embed(
    kernel: Kernel,
    phases: Floats,
    linear: Floats,
    codes: Ints | None = None,
    levels: Ints | None = None,
) -> Floats: ...
def origin(kernel: Kernel, angles: int, points: Floats, categories: int = 0) -> Floats: ...
def matrix(
    kernel: Kernel,
    row_phases: Floats,
    row_linear: Floats,
    column_phases: Floats,
    column_linear: Floats,
    job: Job,
    row_codes: Ints | None = None,
    column_codes: Ints | None = None,
    levels: Ints | None = None,
) -> Floats: ...
def score_expansion(
    kernel: Kernel,
    points: NDArray[np.floating],
    origin: Floats,
    gaps: bool,
    coefficients: NDArray[np.floating],
    class_sizes: Ints,
    intercepts: Floats,
    phases: Floats,
    linear: Floats,
    job: Job,
    codes: Ints | None = None,
    levels: Ints | None = None,
) -> Floats: ...
def score_expansion_single(
    kernel: Kernel,
    points: NDArray[np.floating],
    origin: Floats,
    gaps: bool,
    coefficients: NDArray[np.floating],
    class_sizes: Ints,
    intercepts: Floats,
    phases: Floats,
    linear: Floats,
    job: Job,
    codes: Ints | None = None,
    levels: Ints | None = None,
) -> Floats: ...

# `feature_weights` has a row for each level of each category, and then for each raw feature.
def score_collapsed(
    kernel: Kernel,
    landmarks: Floats,
    feature_weights: Floats,
    offsets: NDArray[np.int64],
    positions: NDArray[np.uint32],
    values: Floats,
    guide: Ints,
    curvatures: Floats,
    intercepts: Floats,
    phases: Floats,
    linear: Floats,
    job: Job,
    codes: Ints | None = None,
    levels: Ints | None = None,
) -> Floats: ...
