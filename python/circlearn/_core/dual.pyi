from typing import Any

from circlearn.base import Floats, Ints, Job

OVERFLOWED: str

def fit_path(
    kernel: dict[str, Any],
    landmarks: Floats,
    whitening: Floats,
    phases: Floats,
    linear: Floats,
    labels: Ints,
    weights: Floats,
    classes: int,
    costs: Floats,
    newton: bool,
    tolerance: float,
    max_steps: int,
    cache_bytes: float,
    job: Job,
    codes: Ints | None = None,
    levels: Ints | None = None,
    balance: Floats | None = None,
) -> list[dict[str, Any]]: ...
