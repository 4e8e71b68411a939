"""Arrays that may be real or complex."""

from collections.abc import Callable
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from ..base import Floats, Job
from ..base.tasks import run_tasks

type Numbers = NDArray[Any]  # float64 or complex128
# Work on this many values at a time bounds memory, and lets Ctrl-C in.
BATCH_VALUES = 2**21


class _Rows(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, rows: slice, /) -> Self: ...


def as_doubles(numbers: Numbers) -> Floats:
    """Complex numbers as interleaved parts; real ones as they are."""
    return np.ascontiguousarray(numbers).view(np.float64)


def in_double_precision(array: Numbers, is_complex: bool) -> Numbers:
    return np.ascontiguousarray(array, np.complex128 if is_complex else np.float64)


def in_shared_batches[Batch: _Rows](
    compute: Callable[[Batch, Job], Numbers], rows: Batch, step: int, job: Job
) -> Numbers:
    """As `in_batches`, with the batches side by side on the job's threads."""
    if len(rows) <= 2 * step:
        return compute(rows, job)
    first = compute(rows[:1], job)
    result = np.empty((len(rows), *first.shape[1:]), first.dtype)

    def fill(start: int, part: Job) -> None:
        result[start : start + step] = compute(rows[start : start + step], part)

    run_tasks(fill, range(0, len(rows), step), job)
    return result


def in_batches[Batch: _Rows](
    compute: Callable[[Batch], Numbers], array: Batch, step: int
) -> Numbers:
    """The results for `step` rows at a time, joined without holding them all twice."""
    first = compute(array[:step])
    if len(array) <= step:
        return first
    result = np.empty((len(array), *first.shape[1:]), first.dtype)
    result[:step] = first
    for start in range(step, len(array), step):
        result[start : start + step] = compute(array[start : start + step])
    return result
