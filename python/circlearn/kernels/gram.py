"""The kernels as matrices, for other kernel methods."""

from typing import Any

import numpy as np

from .. import _core
from ..base import Floats, Job, count_threads, public
from ..columns import Table, fit_columns, read_columns
from .specification import Kernel, as_kernel_reads, fit_kernel


@public
def kernel_matrix(
    X: Any,
    Y: Any = None,
    *,
    periods: Any = None,
    kernel: str = "spline",
    kappa: float | str = "scale",
    degree: int = 1,
    linear_kernel: str = "dot",
    scale: str | None = "standard",
    n_jobs: int | None = None,
) -> Floats:
    """The matrix of k(x, y) over the rows of `X` and `Y`, with `DirectionalSVC`'s kernels.

    Scaling, ranks and `kappa="scale"` are learned from `Y`, which is `X` when omitted. So
    `kernel_matrix(train)` and `kernel_matrix(test, train)` are what `SVC(kernel="precomputed")`
    needs to fit and to predict.

    Parameters
    ----------
    X : array or data frame of shape (n_samples, n_features)
        A table, with one row for each row of the result.
    Y : array or data frame of shape (n_others, n_features), optional
        A table with the same columns, and one row for each column of the result.
    periods : dict, list, period or None, default=None
        Which columns are periodic, as in `DirectionalSVC`.
    kernel : str, default="spline"
        Any kernel of `DirectionalSVC`.
    kappa : float or "scale", default="scale"
        As in `DirectionalSVC`, without "learn".
    degree : int, default=1
        For "triangle" and "cosine".
    linear_kernel : {"dot", "piecewise"}, default="dot"
        The linear columns' part of a summed kernel.
    scale : {"standard", "minmax", None}, default="standard"
        Applied to the linear columns only.
    n_jobs : int, optional
        Threads; by default `OMP_NUM_THREADS`, else every usable core.

    Returns
    -------
    ndarray of shape (n_samples, n_others)
        The kernel's values.

    See Also
    --------
    DirectionalSVC : Gives each kernel's formula.

    Examples
    --------
    >>> from circlearn import kernel_matrix
    >>> kernel_matrix([[0], [6], [12]], periods=24, kernel="triangle")
    array([[ 1.,  0., -1.],
           [ 0.,  1.,  0.],
           [-1.,  0.,  1.]])
    """
    if isinstance(kappa, str) and kappa == "learn":
        raise ValueError(
            "kappa='learn' needs labels, and kernel_matrix has none. Use a number or 'scale', or "
            "fit DirectionalSVC(kappa='learn')."
        )
    threads = count_threads(n_jobs)
    state, columns = fit_columns(X if Y is None else Y, periods, scale, codes=True, threads=threads)
    fitted = fit_kernel(
        kernel,
        columns,
        np.ones(len(columns.phases)),
        kappa=kappa,
        degree=degree,
        linear_kernel=linear_kernel,
        threads=threads,
    )
    columns = as_kernel_reads(fitted, columns, threads)
    rows = (
        columns if Y is None else as_kernel_reads(fitted, read_columns(state, X, threads), threads)
    )
    matrix = gram_matrix(fitted, rows, columns, Job(threads))
    if fitted["ranked"] and fitted["profile"] != "joint" and len(columns.levels):
        # The ranks of one-hot columns add these terms, which the core leaves to the intercept.
        matrix += columns.levels.sum() - (rows.codes >= 0).sum(axis=1, keepdims=True)
        matrix -= (columns.codes >= 0).sum(axis=1)
    return matrix


def gram_matrix(kernel: Kernel, rows: Table, columns: Table, job: Job) -> Floats:
    """For tables as the kernel reads them."""
    try:
        return _core.kernels.matrix(
            kernel,
            row_phases=rows.phases,
            row_linear=rows.linear,
            row_codes=rows.codes,
            column_phases=columns.phases,
            column_linear=columns.linear,
            column_codes=columns.codes,
            levels=columns.levels,
            job=job,
        )
    except OverflowError:
        raise ValueError(
            "The kernel overflows on the linear columns. Use scale='standard'."
        ) from None
