"""Penalised logistic regression, as a design of stored features for the smooth losses' solver."""

from typing import TYPE_CHECKING

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ..additive.examples import Examples, Loss
from ..additive.newton import Point, Sums, descend, measure_rows
from ..additive.terms import Terms, core_for, make_design
from ..base import Floats, Job, Targets
from ..base.warn import warn
from .softmax import count_outputs

if TYPE_CHECKING:
    from .._core.smooth import Design, Hessian

# With more features than this, correlations cost more to find than the steps that they save.
_MOST_CORRELATED = 300
# Keeps the factorisation alive when columns repeat one another and C is huge.
_JITTER = 1e-10


def fit_logistic(
    features: Floats, targets: Targets, C: float, tol: float, max_iter: int, job: Job
) -> tuple[Floats, Floats, int]:
    """The coefficients, the intercepts and the number of steps."""
    total, classes = float(targets.weights.sum()), len(targets.classes)
    shares, outputs = targets.weights / total, count_outputs(classes)
    labels, no_times = targets.labels[:, None].astype(np.float64), np.empty(0, np.float32)
    rows = Examples(features, labels, shares, no_times, [0, len(features)])
    design = make_design(_describe(features.shape[1]), features, job)
    loss, passes = Loss("logistic" if outputs == 1 else "multinomial"), 0

    def measure(weights: Floats) -> Sums:
        nonlocal passes
        passes += 1
        return measure_rows(design, loss, rows, job, weights)

    precisions = np.full(features.shape[1] + 1, np.clip(1 / C / total, 1e-200, 1e200))
    precisions[0] = 0
    priors = np.bincount(targets.labels, shares, classes)
    start, logs = np.zeros((len(precisions), 1, outputs)), np.log(priors)
    start[0] = logs[1] - logs[0] if outputs == 1 else logs - logs.mean()
    curvature = float(priors @ (1 - priors)) / max(outputs - 1, 2)
    hessian = _factor_hessian(design, rows, curvature, precisions, job)
    first, whole = Point(start, measure(start)), np.ones((1, 1))
    best, (solver,) = descend(
        measure, first, whole, [hessian], precisions, tol * tol / 2, max_iter, rescales=True
    )
    if not solver.converged():
        warn(
            f"The fit stopped short of the optimum after {passes - 1} steps. Raise max_iter or "
            "tol, or lower C if the classes can be separated.",
            ConvergenceWarning,
        )
    return best.weights[1:, 0].T.copy(), best.weights[0, 0].copy(), passes - 1


def _describe(columns: int) -> Terms:
    """The intercept, then the features: reading a cosine is quicker than finding it each pass."""
    return Terms(
        columns=columns,
        factors=np.empty((0, 3), np.int32),
        centres=np.zeros(1),
        pairs=np.zeros((1, 2), np.int32),
        stored=columns,
        joints=[],
        lookups=np.empty((0, 2), np.int32),
    )


def _factor_hessian(
    design: Design, rows: Examples, curvature: float, precisions: Floats, job: Job
) -> Hessian:
    """At the start, where all rows have one `curvature`. A wide table gets only the diagonal."""
    table, curvatures = rows.table, np.asarray(curvature * rows.weights, np.float64)
    gram, diagonal = np.empty((0, 0)), np.empty(0)
    if table.shape[1] > _MOST_CORRELATED:
        diagonal = np.append(curvature, np.einsum("i,ij,ij->j", curvatures, table, table))
    else:
        (gram,) = design.grams(table=table, curvatures=curvatures, bounds=rows.bounds, job=job)
        np.fill_diagonal(gram, gram.diagonal() * (1 + _JITTER))
    return core_for(table).Hessian(
        grams=[gram], shares=np.ones(1), level_curvatures=diagonal, precisions=precisions, job=job
    )
