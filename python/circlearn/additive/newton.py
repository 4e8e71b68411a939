"""Drives the core's Newton solver, for several models that share each pass over the rows."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base import Floats, Job
from ..base.tasks import run_tasks
from .examples import Examples, Loss
from .terms import core_for

if TYPE_CHECKING:
    from .._core.smooth import Design, Hessian, Newton


class Sums(NamedTuple):
    """Over each part of the rows, for each model."""

    losses: Floats  # parts by models
    gradients: Floats  # parts by weights by models by outputs
    level_curvatures: Floats  # parts by looked-up weights: the Hessian's diagonal there

    def total(self, model: int, shares: Floats) -> tuple[float, Floats]:
        """One model's loss and gradient, over these shares of the parts."""
        gradient = np.einsum("p,pwo->wo", shares, self.gradients[:, :, model])
        return float((shares * self.losses[:, model]).sum()), gradient


# From weights by models by outputs.
type Measure = Callable[[Floats], Sums]
type Grams = list[NDArray[Any]]  # each part's Hessian at the dense weights, as a lower triangle


class Point(NamedTuple):
    weights: Floats  # weights by models by outputs
    sums: Sums

    def repeated(self, models: int) -> Point:
        losses, gradients, curvatures = self.sums
        sums = Sums(losses.repeat(models, axis=1), gradients.repeat(models, axis=2), curvatures)
        return Point(self.weights.repeat(models, axis=1), sums)


def measure_rows(design: Design, loss: Loss, rows: Examples, job: Job, weights: Floats) -> Sums:
    """One pass over the rows."""
    parts = design.sum_parts(
        loss=loss,
        table=rows.table,
        targets=rows.targets,
        row_weights=rows.weights,
        bounds=rows.bounds,
        weights=weights.reshape(len(weights), -1),
        models=weights.shape[1],
        job=job,
    )
    losses, gradients, curvatures = map(np.array, zip(*parts, strict=True))
    return Sums(losses, gradients.reshape(-1, *weights.shape), curvatures)


def sum_features(design: Design, table: NDArray[Any], size: int, width: int, job: Job) -> Floats:
    """Over each run of `size` rows: runs by the `width` weights, looked-up levels included."""
    ones = np.ones(len(table), table.dtype)
    # Where every residual is 1, the squared error's gradient is the sum of the features.
    bounds = list(range(0, len(table) + 1, size))
    rows = Examples(table, -ones[:, None], ones, np.empty(0, np.float32), bounds)
    sums = measure_rows(design, Loss("squared_error"), rows, job, np.zeros((width, 1, 1)))
    return sums.gradients[:, :, 0, 0]


def factor_hessians(
    grams: Grams, sums: Sums, shares: Floats, precisions: Floats, job: Job
) -> list[Hessian]:
    """One for each row of `shares`, which is models by parts."""

    def factor(own: Floats, job: Job) -> Hessian:
        levels = np.einsum("p,pw->w", own, sums.level_curvatures)
        return core_for(grams[0]).Hessian(
            grams=grams, shares=own, level_curvatures=levels, precisions=precisions, job=job
        )

    return run_tasks(factor, list(shares), job, share=len(grams[0]) > 300)


def descend(
    measure: Measure,
    start: Point,
    shares: Floats,
    hessians: Sequence[Hessian],
    precisions: Floats,
    tolerance: float,
    most_passes: int,
    rescales: bool = False,
) -> tuple[Point, list[Newton]]:
    """Minimise each model's penalised loss on its own `shares` of the parts."""
    solvers = [
        hessian.newton(
            precisions=precisions,
            start=start.weights[:, model],
            tolerance=tolerance,
            rescales=rescales,
        )
        for model, hessian in enumerate(hessians)
    ]
    weights, best = start.weights.copy(), Sums(*(part.copy() for part in start.sums))
    trial, moving = start, list(range(len(solvers)))
    for passes in range(most_passes + 1):
        for model in list(moving):
            if not solvers[model].advance(*trial.sums.total(model, shares[model])):
                moving.remove(model)
            if solvers[model].accepted():
                weights[:, model] = trial.weights[:, model]
                best.losses[:, model] = trial.sums.losses[:, model]
                best.gradients[:, :, model] = trial.sums.gradients[:, :, model]
        if not moving or passes == most_passes:
            break
        tried = np.stack([solver.trial() for solver in solvers], axis=1)
        trial = Point(tried, measure(tried))
    return Point(weights, best._replace(level_curvatures=trial.sums.level_curvatures)), solvers


def expansion(centre: Point, grams: Grams, job: Job) -> Measure:
    """The loss to second order around one model, which needs no pass over the rows."""

    def measure(weights: Floats) -> Sums:
        steps, dense = weights - centre.weights, len(grams[0])
        flat = steps[:dense].reshape(dense, -1).astype(grams[0].dtype)
        bends = np.empty((len(grams), *steps.shape))
        products = core_for(flat).multiply(grams=grams, steps=flat, job=job)
        bends[:, :dense] = np.reshape(products, bends[:, :dense].shape)
        bends[:, dense:] = centre.sums.level_curvatures[:, :, None, None] * steps[dense:]
        changes = np.einsum("wmo,pwmo->pm", steps, centre.sums.gradients + bends / 2)
        return Sums(
            centre.sums.losses + changes,
            centre.sums.gradients + bends,
            centre.sums.level_curvatures,
        )

    return measure
