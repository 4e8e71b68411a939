"""The exponent of the probabilities.

A model lies closer to its training rows than to new ones, so those would make it too confident.
Instead a brief second model learns from half of the rows, and measures the other half.
"""

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base import Job
from .model import Model, Task, learn
from .records import Samples

_MEASURED_ROWS = 1000
# With this many rows in all, and for each parameter, training rows are as far away as new ones.
_AMPLE_ROWS, _AMPLE_ROWS_EACH = 2000, 10
# With fewer distinct rows, one half says too little, so the halves also change places.
_FEW_ROWS = 200
# The share of the epochs that the second model gets. All of them gave the same log loss.
_EPOCHS = 0.2
_GOLDEN_RATIO = 0.6180339887498949


def fit_sharpness(task: Task, model: Model, job: Job) -> float:
    samples, rows = task.samples, len(task.samples.rows)
    count = max(task.total_weight, rows)
    seen = _distances(model, samples, np.arange(rows), job)
    is_ample = rows >= max(_AMPLE_ROWS, _AMPLE_ROWS_EACH * (model.offsets.size + model.omega.size))
    halves = [] if is_ample else _halves(samples, model)
    if not halves:
        return _core.lvq.fit_sharpness(seen, 1 / (count + 2))
    parts = [
        _distances(_learn_without(task, half, job), samples, np.flatnonzero(half), job)
        for half in halves
    ]
    unseen = Samples(*map(np.concatenate, zip(*parts, strict=True)))
    share = sum(samples.weights[half].sum() for half in halves)
    # A model that has learned more has wider ratios of distances, and needs a lower exponent. Its
    # own rows bound that from above.
    bound = _core.lvq.fit_sharpness(seen, 1 / (count + 2) / (count + 2))
    return min(_core.lvq.fit_sharpness(unseen, 1 / (count * share + 2)), bound)


def _halves(samples: Samples, model: Model) -> list[NDArray[np.bool_]]:
    """The rows to hold out. Each class is dealt in its order along a line through the features.

    So the order of the rows does not matter, and copies of a row stay together.
    """
    factor = model.predictor["factor"]
    places = np.einsum("ij,j->i", samples.rows, factor * np.cos(np.arange(len(factor)) ** 2))
    order = np.lexsort((places, samples.labels))
    labels = samples.labels[order]
    ranks = np.append(0, np.cumsum((np.diff(places[order]) != 0) | (np.diff(labels) != 0)))
    first = ranks[np.searchsorted(labels, labels, "left")]
    last = ranks[np.searchsorted(labels, labels, "right") - 1]
    # A class with one distinct row cannot spare it.
    side = np.empty(len(order), dtype=np.intp)
    side[order] = np.where(last > first, (ranks - first) % 2, -1)
    if side.max() < 0:
        return []
    return [side == 0, side == 1] if ranks[-1] < _FEW_ROWS else [side == 1]


def _learn_without(task: Task, held_out: NDArray[np.bool_], job: Job) -> Model:
    rows, labels, weights = task.samples.take(~held_out)
    share = float(weights.sum())
    lesser = task._replace(
        samples=Samples(rows, labels, weights / share),
        total_weight=task.total_weight * share,
        recipe=task.recipe._replace(max_iter=int(np.ceil(_EPOCHS * task.recipe.max_iter))),
    )
    return learn(lesser, None, job)


def _distances(model: Model, samples: Samples, chosen: NDArray[np.intp], job: Job) -> Samples:
    if len(chosen) > _MEASURED_ROWS:
        # Multiples of the golden ratio spread evenly, and fall in step with no pattern of labels.
        spread = np.arange(_MEASURED_ROWS) * _GOLDEN_RATIO % 1
        chosen = chosen[(spread * len(chosen)).astype(np.intp)]
    rows, labels, weights = samples.take(chosen)
    return Samples(_core.lvq.class_distances(model.predictor, rows, job), labels, weights)
