"""From packed rows to a trained model, in the units of those rows."""

from typing import Any, NamedTuple

import numpy as np

from ..base import Floats, Ints, Job
from .predictor import make_predictor
from .recipe import Recipe
from .records import Numbers, Samples, per_double
from .scaling import Packing, absorb, find_scaling
from .training import train


class Task(NamedTuple):
    samples: Samples  # not scaled
    total_weight: float
    class_weight: Floats  # already within the weights
    packing: Packing
    counts: Ints  # prototypes of each class
    recipe: Recipe


class Model(NamedTuple):
    predictor: dict[str, Any]
    offsets: Floats  # the packed prototypes, less the centre
    divisor: Floats
    omega: Numbers  # the diagonal, or a stack of Ωᵀ
    history: dict[str, Floats]
    converged: bool


def learn(task: Task, validation: Samples | None, job: Job) -> Model:
    """Raises OverflowError if the validation rows are not finite once scaled."""
    samples, total_weight, class_weight, packing, counts, recipe = task
    scaling, rows = find_scaling(samples, packing, recipe.scale, total_weight, class_weight)
    center, factor, pairs = scaling.center, scaling.factor, packing.pairs
    if validation is not None:
        with np.errstate(over="ignore", invalid="ignore"):
            validation = validation._replace(rows=(validation.rows - center) * factor)
            if not np.isfinite(np.einsum("ij,ij->", validation.rows, validation.rows)):
                raise OverflowError
    offsets, omega, history, converged = train(
        samples._replace(rows=rows), validation, pairs, counts, total_weight, recipe, job
    )
    omega, divisor = absorb(scaling, omega)
    offsets = offsets / np.where(factor > 0, factor, np.inf)
    prototypes = offsets / per_double(divisor, pairs)
    predictor = make_predictor(center, divisor, prototypes, omega, pairs, counts, Job(job.threads))
    return Model(predictor, offsets, divisor, omega, history, converged)
