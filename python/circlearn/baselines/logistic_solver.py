"""Penalised logistic regression by L-BFGS, in coordinates where the features are uncorrelated.

Whitening costs about one pass over the data. It spares most steps on correlated or unscaled
columns, and makes one tolerance mean the same on every table.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ..base import Floats, Ints, Targets
from ..base.warn import warn
from .descent import descend
from .softmax import below_best, cached_blocks, count_outputs

# With more features than this, correlations cost more to find than the steps that they save.
_MOST_WHITENED = 300
# Keeps the factorisation alive when columns repeat one another and C is huge.
_JITTER = 1e-10


class _Problem(NamedTuple):
    """Parameters have one row for each output: its coefficients, then its intercept."""

    features: Floats
    labels: Ints
    shares: Floats  # the weights, summing to 1
    penalty: float
    outputs: int


def fit_logistic(
    features: Floats, targets: Targets, C: float, tol: float, max_iter: int
) -> tuple[Floats, Floats, int]:
    """The coefficients, the intercepts and the number of steps."""
    total, classes = float(targets.weights.sum()), len(targets.classes)
    shares, outputs = targets.weights / total, count_outputs(classes)
    penalty = float(np.clip(1 / C / total, 1e-200, 1e200))
    problem = _Problem(features, targets.labels, shares, penalty, outputs)
    priors = np.bincount(targets.labels, shares, classes)
    start = np.zeros((outputs, features.shape[1] + 1))
    start[:, -1] = (
        np.log(priors[1] / priors[0]) if outputs == 1 else np.log(priors) - np.log(priors).mean()
    )
    precondition = _whiten(problem, curvature=float(priors @ (1 - priors)) / max(outputs - 1, 2))
    fitted, steps, converged = descend(
        partial(_evaluate, problem), start, precondition, tol, max_iter
    )
    if not converged:
        warn(
            f"The fit stopped short of the optimum after {steps} steps. Raise max_iter or tol, or "
            "lower C if the classes can be separated.",
            ConvergenceWarning,
        )
    return fitted[:, :-1].copy(), fitted[:, -1].copy(), steps


def _evaluate(problem: _Problem, parameters: Floats) -> tuple[float, Floats]:
    coef, intercept = parameters[:, :-1], parameters[:, -1:]
    loss = problem.penalty * float(np.square(coef).sum()) / 2
    gradient = problem.penalty * parameters
    gradient[:, -1] = 0
    log_loss = _binary_loss if problem.outputs == 1 else _multinomial_loss
    for rows in cached_blocks(len(problem.features), parameters.shape[1] + problem.outputs):
        block, shares = problem.features[rows], problem.shares[rows]
        scores = coef @ block.T
        scores += intercept
        part, slopes = log_loss(scores, problem.labels[rows], shares)
        loss += part
        gradient[:, :-1] += slopes @ block
        gradient[:, -1] += slopes.sum(axis=1)
    return loss, gradient


def _binary_loss(scores: Floats, labels: Ints, shares: Floats) -> tuple[float, Floats]:
    """The weighted loss, and its derivatives by the scores."""
    softplus = np.log1p(np.exp(-np.abs(scores)))
    softplus += np.maximum(scores, 0)
    slopes = np.exp(scores - softplus)
    slopes -= labels
    slopes *= shares
    softplus -= labels * scores
    return _weighted_sum(softplus[0], shares), slopes


def _multinomial_loss(scores: Floats, labels: Ints, shares: Floats) -> tuple[float, Floats]:
    shifted = below_best(scores)
    own = labels.astype(np.intp) * len(labels) + np.arange(len(labels))
    slopes = np.exp(shifted, out=scores)
    totals = slopes.sum(axis=0)
    slopes *= shares / totals
    slopes.ravel()[own] -= shares
    return _weighted_sum(np.log(totals) - shifted.take(own), shares), slopes


def _weighted_sum(values: Floats, shares: Floats) -> float:
    """Not by BLAS, which would wake its threads for a few microseconds of work."""
    return float(np.einsum("i,i->", values, shares))


def _whiten(problem: _Problem, curvature: float) -> Callable[[Floats], Floats]:
    """Multiplies by about the inverse of the Hessian at the start."""
    features, shares = problem.features, problem.shares
    width = features.shape[1]
    ridge = np.append(np.full(width, problem.penalty), 0)
    if width > _MOST_WHITENED:
        squares = np.append(np.einsum("i,ij,ij->j", shares, features, features), 1)
        return lambda gradient: gradient / (curvature * squares + ridge)

    moments = np.zeros((width + 1, width + 1))
    for rows in cached_blocks(len(features), width):
        roots = np.sqrt(shares[rows])
        block = features[rows] * roots[:, None]
        moments[:-1, :-1] += block.T @ block
        moments[-1, :-1] += roots @ block
    moments[-1, -1] = 1
    moments[:-1, -1] = moments[-1, :-1]
    diagonal = curvature * moments.diagonal() + ridge
    units = diagonal**-0.5
    correlations = curvature * moments * units * units[:, None]
    np.fill_diagonal(correlations, 1 + _JITTER)
    root = np.linalg.inv(np.linalg.cholesky(correlations)) * units
    return lambda gradient: gradient @ root.T @ root
