"""From packed rows to a trained model, in the units of those rows."""

from typing import NamedTuple

import numpy as np

from .. import _core
from ..base import Floats, Ints, Job
from ..series.arrays import Numbers, as_doubles
from .recipe import Recipe
from .records import Predictor, Samples, per_double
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
    predictor: Predictor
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
    if omega.ndim == 1:
        projection = per_double(omega, pairs)[None]
        pulled = prototypes * projection**2
    else:
        projection = _real_form(omega, pairs)
        grouped = zip(np.split(prototypes, len(omega)), projection, strict=True)
        pulled = np.vstack([_pull(*pair, Job(job.threads)) for pair in grouped])
    predictor = Predictor(
        center=center,
        factor=1 / per_double(divisor, pairs),
        projection=projection.reshape(-1, projection.shape[-1]),
        slopes=np.ascontiguousarray(-2 * pulled.T),
        offsets=(pulled * prototypes).sum(axis=1),
        counts=counts,
    )
    return Model(predictor, offsets, divisor, omega, history, converged)


def _pull(prototypes: Floats, projection: Floats, job: Job) -> Floats:
    """Λ times each prototype. BLAS would leave its threads spinning, in the way of the core's."""
    images = _core.layers.apply(prototypes, [(projection, None)], None, job)
    return _core.layers.apply(projection, [(images.T, None)], None, job).T


def _real_form(omega: Numbers, pairs: int) -> Floats:
    """The real matrices that map a packed row to the interleaved parts of Ωx."""
    if not pairs:
        return np.array(omega)
    matrices, features, rank = omega.shape
    rows = np.empty((matrices, features + pairs, rank), dtype=np.complex128)
    rows[:, : 2 * pairs : 2] = omega[:, :pairs]
    rows[:, 1 : 2 * pairs : 2] = 1j * omega[:, :pairs]
    rows[:, 2 * pairs :] = omega[:, pairs:]
    return as_doubles(rows)
