"""Ctrl-C for a search whose tasks run on other threads."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager


class Brake:
    """Stops the tasks on other threads, which Ctrl-C does not reach. Solvers report to it."""

    def __init__(self) -> None:
        # No locks, so that a copy can travel to another process, where it does nothing.
        self._pulled = False
        self._busy_threads: set[int] = set()

    def __call__(self, done: float = 0.0) -> None:
        if self._pulled:
            raise CancelledError

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._busy_threads.add(threading.get_ident())
        try:
            self()
            yield
        finally:
            self._busy_threads.discard(threading.get_ident())

    def pull(self) -> None:
        """Waits, because a thread still in the core when Python exits aborts the process."""
        self._pulled = True
        while self._busy_threads - {threading.get_ident()}:
            time.sleep(0.005)
