"""How a call into the core runs: on how many threads, and who hears of its progress."""

import functools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import NamedTuple

import joblib


class Job(NamedTuple):
    threads: int
    report: Callable[[float], None] | None = None


@functools.cache
def _usable_cores(process: int) -> int:
    """Cached for each process: reading the CPU quota takes longer than predicting a row."""
    return int(joblib.cpu_count())


def count_threads(n_jobs: int | None) -> int:
    """None follows OMP_NUM_THREADS, which joblib's workers set; -1 is every usable core."""
    cores = _usable_cores(os.getpid())
    if n_jobs is None:
        limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
        return min(int(limit), cores) if limit.isdecimal() and int(limit) > 0 else cores
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or an integer other than 0; got {n_jobs!r}.")
    return int(min(n_jobs, 256) if n_jobs > 0 else max(cores + 1 + n_jobs, 1))


@contextmanager
def start_job(n_jobs: int | None, verbose: bool | int = False, title: str = "") -> Iterator[Job]:
    """A job that draws a progress bar when `verbose`."""
    threads = count_threads(n_jobs)
    if not verbose:
        yield Job(threads)
        return
    from tqdm.auto import tqdm

    with tqdm(total=100, desc=title, bar_format="{l_bar}{bar}| {elapsed}") as bar:
        yield Job(threads, lambda done: bar.update(max(int(100 * done) - bar.n, 0)))
        bar.update(100 - bar.n)


def job_part(job: Job, start: float, end: float) -> Job:
    """A job whose progress fills the bar from `start` to `end`."""
    report = job.report
    if report is None:
        return job
    return Job(job.threads, lambda done: report(start + (end - start) * done))
