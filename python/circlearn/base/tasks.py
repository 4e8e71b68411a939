"""Independent calls into the core, side by side on threads that Ctrl-C can stop."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager

from .jobs import Job, job_part


class CancelFlag:
    """Stops the tasks on other threads, which Ctrl-C does not reach. Solvers report to it."""

    def __init__(self) -> None:
        # No locks, so that a copy can travel to another process, where it does nothing.
        self._is_set = False
        self._busy_threads: set[int] = set()

    def __call__(self, done: float = 0.0) -> None:
        if self._is_set:
            raise CancelledError

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._busy_threads.add(threading.get_ident())
        try:
            self()
            yield
        finally:
            self._busy_threads.discard(threading.get_ident())

    def cancel(self) -> None:
        """Returns once no task is left running."""
        self._is_set = True
        while self._busy_threads - {threading.get_ident()}:
            time.sleep(0.005)


def run_tasks[Task, Result](
    run: Callable[[Task, Job], Result], tasks: Sequence[Task], job: Job, *, share: bool = True
) -> list[Result]:
    """One result a task. Unless they `share` the threads, they run in turn on all of them."""
    count = len(tasks)
    workers = min(job.threads, count) if share else 1
    if workers <= 1:
        parts = (job_part(job, done / count, (done + 1) / count) for done in range(count))
        return list(map(run, tasks, parts, strict=True))
    flag, results = CancelFlag(), []
    with ThreadPoolExecutor(workers) as pool:
        try:
            for result in pool.map(run, tasks, [Job(job.threads // workers, flag)] * count):
                results.append(result)
                if job.report:
                    job.report(len(results) / count)
        finally:
            flag.cancel()
    return results
