"""Keeps NumPy's linear algebra on one thread during a fit.

Its threads spin at every step of a decomposition, so beside another busy process a fit of 0.1 s
took 5 s. Alone, they gain little on matrices of this size.
"""

import functools
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import ThreadpoolController

# The limit is the whole process's, so of fits that overlap the first sets it and the last lifts it.
_lock, _limit = threading.Lock(), ExitStack()
_fits: list[None] = []
_controller = functools.cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    try:
        with _lock:
            _fits.append(None)
            if len(_fits) == 1:
                _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        yield
    finally:
        with _lock:
            _fits.pop()
            if not _fits:
                _limit.close()
