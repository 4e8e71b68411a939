"""One fit of prototypes and relevances, on rows whose features have unit mean variance."""

from typing import NamedTuple

import numpy as np

from .. import _core
from ..base import Floats, Ints, Job
from ..series.arrays import Numbers, as_doubles
from .recipe import Recipe
from .records import CostFunction, Samples
from .span import Span, span_is_smaller
from .start import start_low_rank, start_prototypes

# A penalty this strong already holds the model at its start.
_STRONGEST_PENALTY = 1e12


class Solution(NamedTuple):
    prototypes: Floats  # packed
    omega: Numbers  # the diagonal, or a stack of Ωᵀ
    history: dict[str, Floats]
    converged: bool


def train(
    samples: Samples,
    validation: Samples | None,
    pairs: int,
    counts: Ints,
    total_weight: float,
    recipe: Recipe,
    start: Floats | None,
    job: Job,
) -> Solution:
    rows, width = samples.rows.shape
    features = width - pairs
    dense = recipe.metric in ("full", "local")
    full_rank = recipe.rank is None or recipe.rank >= features
    span, diagonal = None, np.ones(features)
    if dense and full_rank and start is None and span_is_smaller(rows, width, pairs):
        span = Span(samples.rows, pairs)
        pairs, diagonal = span.pairs, span.identity()
        samples = samples._replace(rows=span.enter(samples.rows))
        if validation is not None:
            validation = validation._replace(rows=span.enter(validation.rows, inside=False))

    prototypes = start
    if prototypes is None:
        prototypes = start_prototypes(samples, counts, recipe.init, recipe.seed, job)
    omega: Numbers = diagonal / np.sqrt(features)
    if dense:
        if recipe.rank is None or full_rank:
            omega = np.diag(omega.astype(np.complex128 if pairs else np.float64))
        else:
            omega = start_low_rank(samples, pairs, len(counts), recipe.rank, job)
        omega = np.repeat(omega[None], len(prototypes) if recipe.metric == "local" else 1, axis=0)
    learned = () if recipe.metric == "euclidean" else (as_doubles(omega).ravel(),)

    strength = min(recipe.regularization / total_weight, _STRONGEST_PENALTY)
    problem = CostFunction(
        metric=recipe.metric,
        pairs=pairs,
        width=prototypes.shape[1],
        image=as_doubles(omega).shape[-1] if dense else prototypes.shape[1],
        counts=counts,
        start=np.concatenate([prototypes.ravel(), *learned]),
        activation=recipe.activation,
        beta=recipe.beta,
        prototype_penalty=strength / features,
        omega_penalty=strength * features,
    )
    parameters, curves, validation_curves, converged = _core.lvq.train(
        problem=problem,
        samples=samples,
        validation=validation,
        schedule=recipe.schedule(features, strength),
        job=job,
    )
    if not np.isfinite(parameters).all():
        raise ValueError(f"solver={recipe.solver!r} diverged. Lower learning_rate.")

    if learned:
        omega = parameters[prototypes.size :].view(omega.dtype).reshape(omega.shape)
    prototypes = parameters[: prototypes.size].reshape(prototypes.shape)
    if span is not None:
        prototypes, omega = span.leave(prototypes), span.leave_matrices(omega)
    history = {"cost": curves[0], "error": curves[1]}
    if validation is not None:
        history.update(validation_cost=validation_curves[0], validation_error=validation_curves[1])
    return Solution(prototypes, omega, history, converged)
