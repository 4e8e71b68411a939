"""Work on a few rows at a time, which bounds memory and lets Ctrl-C in."""

from collections.abc import Callable

import numpy as np

from .records import Numbers


def in_double_precision(array: Numbers, is_complex: bool) -> Numbers:
    return np.ascontiguousarray(array, np.complex128 if is_complex else np.float64)


def in_batches(compute: Callable[[Numbers], Numbers], array: Numbers, step: int) -> Numbers:
    """The results for `step` rows at a time, joined without holding them all twice."""
    first = compute(array[:step])
    if len(array) <= step:
        return first
    result = np.empty((len(array), *first.shape[1:]), first.dtype)
    result[:step] = first
    for start in range(step, len(array), step):
        result[start : start + step] = compute(array[start : start + step])
    return result
