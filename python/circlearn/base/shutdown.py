"""Keeps daemon threads out of other libraries' C++ while Python shuts down.

Before 3.14, Python ends such a thread by unwinding its stack, and SciPy's FFT, numpy.unique and
PyTorch answer by aborting the process. The core guards itself, in cpp/bindings/call.hpp.
"""

import atexit
import functools
import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_exiting = threading.Event()
_busy: list[tuple[threading.Thread, float]] = []


def ends_before_exit(
    work: Callable[_Arguments, _Result], patience: float = math.inf
) -> Callable[_Arguments, _Result]:
    """Python's exit waits up to `patience` seconds for `work`, which may call `stop_if_exiting`."""

    @functools.wraps(work)
    def guarded(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        if not (thread := threading.current_thread()).daemon:
            return work(*args, **kwargs)
        _busy.append((thread, patience))
        try:
            with suppress(SystemExit):  # so that the objects in its frames are freed in time too
                stop_if_exiting()
                return work(*args, **kwargs)
        finally:
            _busy.remove((thread, patience))
        raise SystemExit

    return guarded


def stop_if_exiting() -> None:
    if _exiting.is_set() and threading.current_thread().daemon:
        raise SystemExit


@atexit.register
def _wait_for_daemons() -> None:
    _exiting.set()
    start = time.monotonic()
    # In a forked child, the parent's threads are not alive.
    while any(
        thread.is_alive() and time.monotonic() < start + patience
        for thread, patience in _busy.copy()
    ):
        time.sleep(0.005)
