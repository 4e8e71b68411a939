"""How far the fitted weights may be from the truth, when neighbouring rows are alike.

The weights' error is H⁻¹ (g + Λw), for the penalised Hessian H, the loss's gradient g at the true
weights w, and the priors' precisions Λ. Each run of consecutive rows gives one draw of g, whatever
the dependence within it, and the priors give draws of Λw. A few draws stand for the whole
covariance, and are scored like weights.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..base import Floats
from ..folds import RUNS
from .examples import Examples
from .fitting import Fit
from .terms import Factor

# Of a long table only the start of each run is read: this many rows in all, or this share.
_READ_ROWS, _READ_SHARE = 24_000, 0.1
# The priors are estimates too. Their variance grows by this factor, which simulation chose.
_DOUBT = 1.35


def draw_errors(fit: Fit, whole: Examples | None) -> NDArray[np.float32]:
    """Raw weights by draws by outputs. There are no draws if no rows could be held out.

    Without the `whole` table, the folds stand in for the runs, and give fewer draws.
    """
    # An angle's effects are those of its first moment.
    outputs = min(fit.outputs, 2) if fit.loss.is_quadratic else fit.outputs
    if fit.split_weights is None:
        return np.empty((len(fit.weights), 0, outputs), np.float32)
    found = _fold_gradients(fit) if whole is None else _run_gradients(fit, fit.split_weights, whole)
    gradients = found[:, :, :outputs]
    # Many classes share one Hessian, the sum of their own.
    share = 1 / (outputs - 1) if fit.loss.name == "multinomial" else 1.0
    precisions = np.concatenate([term.precisions() for term in fit.terms])
    curvatures = share * fit.curvatures()
    signs = np.where(np.random.default_rng(0).random(gradients.shape) < 0.5, -1.0, 1.0)
    draws = gradients + signs * _prior_pulls(fit, gradients, curvatures, precisions)[:, None, None]
    if fit.loss.name == "multinomial":
        # A class's own curvature is about in proportion to its gradients' variance.
        variances = np.square(gradients).sum(axis=(0, 1)) + 1e-300
        own = np.outer(curvatures, variances / variances.mean()) + precisions[:, None]
        draws *= ((curvatures + precisions)[:, None] / own)[:, None]
    if any(term.kind == "levels" for term in fit.terms):
        draws[_repeated_levels(fit)] = 0
    errors = fit.hessian(share).solve(draws.reshape(len(draws), -1))
    return np.asarray(fit.design.raw_weights(weights=errors), np.float32).reshape(draws.shape)


def _prior_pulls(fit: Fit, gradients: Floats, curvatures: Floats, precisions: Floats) -> Floats:
    """The deviations of Λw.

    Validation sets a penalty to the noise's variance over the prior's. That noise is a term's own,
    and many times a row's where the column and the residuals both drift. It is measured at the
    features that are about half shrunk, which decide the penalty. Weights that are larger than that
    allows show a penalty that is too strong, and then they set the prior's variance.
    """
    owners = np.arange(len(fit.terms)).repeat([len(term.weights) for term in fit.terms])
    says = precisions / np.square(curvatures + precisions)
    variances = np.einsum("wro,wro->w", gradients, gradients) / gradients[0].size
    noises = np.bincount(owners, says * variances) / (
        np.bincount(owners, says * curvatures) + 1e-300
    )
    freedoms = np.bincount(owners, curvatures / (curvatures + precisions))
    squares = np.square(fit.weights[:, : gradients.shape[2]]).mean(axis=1)
    implied = np.bincount(owners, precisions * squares) / (freedoms + 1e-300)
    return np.asarray(np.sqrt(_DOUBT * np.maximum(noises, implied)[owners] * precisions))


def _run_gradients(fit: Fit, split_weights: Floats, rows: Examples) -> Floats:
    """Weights by runs by outputs, each scaled to vary as the whole table's gradient does.

    A model hides the noise of the rows that it was fitted to, so each run is scored by a split that
    held it out.
    """
    count, gradients, read = len(rows.weights), [], 0
    share = max(_READ_ROWS / count, _READ_SHARE)
    for part, (start, end) in enumerate(pairwise(rows.bounds)):
        if start == end:
            continue
        order = start + np.argsort(rows.times[start:end], kind="stable")
        runs = np.array_split(order, np.clip(round(RUNS * len(order) / count), 1, len(order)))
        runs = [run[: int(share * len(run)) + 1] for run in runs]
        chosen, held_out = rows.take(np.concatenate(runs)), fit.splits.test[:, part]
        sums = fit.design.sum_parts(
            loss=fit.loss,
            table=chosen.table,
            targets=chosen.targets,
            row_weights=chosen.weights,
            bounds=[0, *np.cumsum([len(run) for run in runs]).tolist()],
            weights=split_weights[:, held_out.argmax()] if held_out.any() else fit.weights,
            models=1,
            job=fit.job,
        )
        gradients += [gradient for _, gradient, _ in sums]
        read += len(chosen.weights)
    found = np.stack(gradients, axis=1)
    found -= found.mean(axis=1, keepdims=True)
    return np.asarray(found * np.sqrt(len(gradients) * count / read))


def _fold_gradients(fit: Fit) -> Floats:
    """The same from the last pass over the table, as a sample of rows hides their dependence."""
    found = fit.part_gradients()[fit.splits.test.any(axis=0)].swapaxes(0, 1)
    count = found.shape[1]
    return np.asarray(
        (found - found.mean(axis=1, keepdims=True)) * count / np.sqrt(max(count - 1, 1))
    )


def _repeated_levels(fit: Fit) -> NDArray[np.bool_]:
    """The looked-up levels that are features too. The Hessian would count their errors twice."""
    dense = {column: count for column, kind, count in fit.basis.factors if kind == Factor.LEVELS}
    return np.concatenate(
        [
            np.arange(len(term.weights))
            < (dense.get(term.features[0], 0) if term.kind == "levels" else 0)
            for term in fit.terms
        ]
    )
