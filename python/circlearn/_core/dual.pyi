from circlearn.base import Floats, Ints, Job
from circlearn.kernels.specification import Kernel
from circlearn.svm.exact import Machine

OVERFLOWED: str

def fit_path(
    kernel: Kernel,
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
) -> list[Machine]: ...
