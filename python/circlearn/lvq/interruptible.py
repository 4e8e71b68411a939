"""Large decompositions, which LAPACK would not leave for Ctrl-C."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from .records import Numbers

_Result = TypeVar("_Result")
_LARGE_MATRIX = 500_000

_unfinished: set[Future[Any]] = set()
if hasattr(os, "register_at_fork"):
    # OpenBLAS deadlocks if the process forks in the middle of a call.
    os.register_at_fork(before=lambda: wait(_unfinished.copy()))


def interruptibly(work: Callable[..., _Result], matrix: Numbers, *more: Any) -> _Result:
    """work(matrix, *more). After Ctrl-C it finishes unseen, so it must change nothing."""
    if matrix.size < _LARGE_MATRIX:
        return work(matrix, *more)
    pool = ThreadPoolExecutor(1)
    future = pool.submit(work, matrix, *more)
    _unfinished.add(future)
    future.add_done_callback(_unfinished.discard)
    pool.shutdown(wait=False)
    while not wait([future], timeout=0.1).done:
        pass
    return future.result()
