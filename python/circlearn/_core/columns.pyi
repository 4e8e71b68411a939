from typing import Any

from numpy.typing import NDArray

from circlearn.base import Floats, Ints, Job

LARGEST_SCALED: float
CALENDAR_YEAR: float

def measure(arrays: list[NDArray[Any]], periods: Floats, weights: Floats, job: Job) -> Floats: ...
def merge_moments(first: Floats, second: Floats, /) -> Floats: ...
def convert(
    arrays: list[NDArray[Any]],
    phase_source: Ints,
    turn: Floats,
    linear_source: Ints,
    category: Ints,
    mean: Floats,
    offset: Floats,
    scale: Floats,
    centre: Floats,
    low: Floats,
    high: Floats,
    job: Job,
) -> tuple[Floats, Floats, tuple[int, int, float] | None, list[int]]: ...
def rank_knots(ordered: Floats, weights: Floats, /) -> tuple[Floats, Floats]: ...
def interpolate_ranks(
    knots: Floats, ranks: Floats, starts: Ints, linear: Floats, job: Job
) -> Floats: ...
def embed(phases: Floats, linear: Floats, harmonics: int, job: Job) -> Floats: ...
