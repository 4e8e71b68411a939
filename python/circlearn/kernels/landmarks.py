"""Nyström features: a kernel approximated through its values at a few rows."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from sklearn.utils import check_random_state

from .. import _core
from ..base import Floats, Job, check_integer
from ..columns import Table, take_rows
from .gram import gram_matrix
from .specification import Kernel, as_kernel_reads

MAX_LANDMARKS = 5000


class Landmarks(NamedTuple):
    points: Floats  # embedded, one row each
    whitening: Floats  # from kernel values against `points` to features


NO_LANDMARKS = Landmarks(np.empty((0, 0)), np.empty((0, 0), order="F"))


def check_landmark_count(count: Any) -> int:
    return check_integer("n_landmarks", count, high=MAX_LANDMARKS)


def draw_rows(weights: Floats, count: int, random_state: Any) -> NDArray[np.intp]:
    """Without replacement, in proportion to their weights. They keep their order."""
    rows = np.flatnonzero(weights)
    if count < len(rows):
        waits = check_random_state(random_state).standard_exponential(len(rows)) / weights[rows]
        rows = rows[np.sort(np.argpartition(waits, count)[:count])]
    return rows


def choose_landmarks(
    kernel: Kernel, table: Table, weights: Floats, count: int, random_state: Any, job: Job
) -> Landmarks:
    rows = draw_rows(weights, count, random_state)
    chosen = as_kernel_reads(kernel, take_rows(table, rows), 1)
    gram = gram_matrix(kernel, chosen, chosen, job)
    # Pivoting stops where the remaining landmarks repeat the others to within rounding.
    factor, order, rank, _ = linalg.lapack.dpstrf(gram, tol=1e-10 * gram.diagonal().max())
    whitening = linalg.lapack.dtrtri(np.triu(factor[:rank, :rank]))[0] if rank else np.zeros((1, 1))
    points = _core.kernels.embed(kernel, **chosen._asdict())[order[: max(rank, 1)] - 1]
    return Landmarks(np.ascontiguousarray(points), np.asfortranarray(whitening))
