"""Parts of a table or of a job."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base import Job
from ..columns import Table

# The most pair scores held at once: 32 MB.
_BLOCK_SCORES = 2**22


def row_blocks(rows: int, classes: int) -> list[slice]:
    """Blocks of rows whose scores for every pair of classes fit in a bounded array."""
    step = max(2 * _BLOCK_SCORES // max(classes * (classes - 1), 1), 1)
    return [slice(start, start + step) for start in range(0, rows, step)]


def take_rows(table: Table, rows: slice | NDArray[np.integer[Any]]) -> Table:
    if isinstance(rows, slice):
        return Table(*(np.asfortranarray(part[rows]) for part in table))
    return Table(*(part.T.take(rows, axis=1).T for part in table))


def job_part(job: Job, start: float, end: float) -> Job:
    """A job whose progress fills the bar from `start` to `end`."""
    report = job.report
    if report is None:
        return job
    return Job(job.threads, lambda done: report(start + (end - start) * done))
