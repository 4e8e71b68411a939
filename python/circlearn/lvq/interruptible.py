"""Large decompositions, which LAPACK would not leave for Ctrl-C."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

from .records import Numbers

_Result = TypeVar("_Result")
_LARGE_MATRIX = 500_000


def interruptibly(work: Callable[..., _Result], matrix: Numbers, *more: Any) -> _Result:
    """work(matrix, *more). After Ctrl-C it finishes unseen, so it must change nothing."""
    if matrix.size < _LARGE_MATRIX:
        return work(matrix, *more)
    pool = ThreadPoolExecutor(1)
    future = pool.submit(work, matrix, *more)
    pool.shutdown(wait=False)
    while not wait([future], timeout=0.1).done:
        pass
    return future.result()
