from typing import Any

import numpy as np
from numpy.typing import NDArray

from circlearn.base import Floats, Ints, Job

def embed(
    kernel: dict[str, Any],
    phases: Floats,
    linear: Floats,
    codes: Ints | None = None,
    levels: Ints | None = None,
) -> Floats: ...
def origin(kernel: dict[str, Any], angles: int, points: Floats, categories: int = 0) -> Floats: ...
def matrix(
    kernel: dict[str, Any],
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
    kernel: dict[str, Any],
    points: Floats,
    origin: Floats,
    gaps: bool,
    coefficients: Floats,
    class_sizes: Ints,
    intercepts: Floats,
    phases: Floats,
    linear: Floats,
    job: Job,
    codes: Ints | None = None,
    levels: Ints | None = None,
) -> Floats: ...
def score_expansion_single(
    kernel: dict[str, Any],
    points: NDArray[np.float32],
    origin: Floats,
    gaps: bool,
    coefficients: NDArray[np.float32],
    class_sizes: Ints,
    intercepts: Floats,
    phases: Floats,
    linear: Floats,
    job: Job,
    codes: Ints | None = None,
    levels: Ints | None = None,
) -> Floats: ...
def score_collapsed(
    kernel: dict[str, Any],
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
) -> Floats: ...
