import numpy as np
from numpy.typing import NDArray

from circlearn.base import Floats, Ints, Job

# Support rows, signed coefficients and intercept.
type _Start = tuple[Ints, Floats, float]

def fit_pegasos(
    phases: Floats,
    linear: Floats,
    labels: Ints,
    weights: Floats,
    classes: int,
    memory: Floats,
    alpha: float,
    harmonics: int,
    batch_size: int,
    max_epochs: int,
    tolerance: float,
    seed: int,
    job: Job,
    balance: Floats | None = None,
) -> tuple[Floats, Floats, Ints, bool]: ...
def fourier_scores(
    phases: Floats, linear: Floats, series: Floats, weights: Floats, intercepts: Floats, job: Job
) -> Floats: ...
def fit_waves(
    phases: Floats,
    linear: Floats,
    labels: Ints,
    weights: Floats,
    classes: int,
    starts: Floats,
    wave: str,
    C: float,
    steps: int,
    learning_rate: float,
    from_cosine: bool,
    job: Job,
    balance: Floats | None = None,
) -> tuple[Floats, Floats]: ...
def wave_gradients(
    phases: Floats,
    linear: Floats,
    labels: Ints,
    weights: Floats,
    classes: int,
    parameters: Floats,
    wave: str,
    C: float,
    job: Job,
) -> Floats: ...
def wave_scores(
    phases: Floats,
    linear: Floats,
    amplitudes: Floats,
    peaks: Floats,
    asymmetries: Floats,
    wave: str,
    weights: Floats,
    intercepts: Floats,
    job: Job,
) -> Floats: ...
def fit_asymmetric(
    phases: Floats,
    linear: Floats,
    labels: Ints,
    weights: Floats,
    classes: int,
    starts: list[_Start],
    C: float,
    stiffness: float,
    steps: int,
    learning_rate: float,
    job: Job,
    balance: Floats | None = None,
) -> list[tuple[Floats, Floats, float, float, list[Floats]]]: ...
def asymmetric_gradient(
    phases: Floats,
    linear: Floats,
    labels: Ints,
    weights: Floats,
    start: _Start,
    point: Floats,
    C: float,
    stiffness: float,
    job: Job,
) -> Floats: ...
def piecewise_scores(
    phases: Floats,
    linear: Floats,
    pieces: Floats,
    bounds: NDArray[np.int64],
    weights: Floats,
    intercepts: Floats,
    job: Job,
) -> Floats: ...
