"""The penalty, and the exponent of the probabilities, from rows that a model has not seen.

A model lies closer to its training rows than to new ones, so those would favour no penalty and make
it too confident. Instead brief models learn from half of the rows, and measure the other half.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base import Floats, Job
from .model import Learner, Model, Task
from .records import Samples, per_double, spread_evenly
from .scaling import Scaling

_MEASURED_ROWS = 1000
# With this many rows in all, and for each parameter, training rows are as far away as new ones.
_AMPLE_ROWS, _AMPLE_ROWS_EACH = 2000, 10
# With fewer distinct rows, one half says too little, so the halves also change places.
_FEW_ROWS = 200
# The share of the epochs that the brief models get. All of them gave the same log loss.
_EPOCHS = 0.2
_PENALTIES = (1.0, 0.1, 0.01)


class Verdict(NamedTuple):
    regularization: float
    distances: Samples | None  # from held-out rows to each class, under that penalty


def hold_out(task: Task, scaling: Scaling, job: Job) -> Verdict:
    """Weakens the penalty, if it is to be chosen, for as long as the held-out cost falls."""
    recipe, samples = task.recipe, task.samples
    penalties = _PENALTIES if recipe.chooses_penalty else (recipe.regularization,)
    if len(samples.rows) >= max(_AMPLE_ROWS, _AMPLE_ROWS_EACH * _count_parameters(task)):
        return Verdict(penalties[-1], None)
    halves = _halves(
        samples, (scaling.factor > 0) / per_double(scaling.divisor, task.packing.pairs)
    )
    if not halves:
        return Verdict(penalties[0], None)
    learners = [Learner(_without(task, half), job) for half in halves]
    unseen = [spread_evenly(samples.take(half), _MEASURED_ROWS) for half in halves]

    def judge(penalty: float) -> Samples:
        brief = recipe._replace(
            regularization=penalty, max_iter=int(np.ceil(_EPOCHS * recipe.max_iter))
        )
        models = (learner.learn(brief, None, job) for learner in learners)
        parts = [_distances(task, *pair, job) for pair in zip(models, unseen, strict=True)]
        return Samples(*map(np.concatenate, zip(*parts, strict=True)))

    chosen, distances = penalties[0], judge(penalties[0])
    for penalty in penalties[1:]:
        weaker = judge(penalty)
        if _cost(weaker) > _cost(distances) - 1e-6:
            break
        chosen, distances = penalty, weaker
    return Verdict(chosen, distances)


def fit_sharpness(task: Task, model: Model, unseen: Samples | None, job: Job) -> float:
    count = max(task.total_weight, len(task.samples.rows))
    seen = _distances(task, model, spread_evenly(task.samples, _MEASURED_ROWS), job)
    if unseen is None:
        return _core.lvq.fit_sharpness(seen, 1 / (count + 2))
    # A model that has learned more has wider ratios of distances, and needs a lower exponent. Its
    # own rows bound that from above.
    bound = _core.lvq.fit_sharpness(seen, 1 / (count + 2) / (count + 2))
    return min(_core.lvq.fit_sharpness(unseen, 1 / (count * unseen.weights.sum() + 2)), bound)


def _count_parameters(task: Task) -> int:
    width, prototypes = task.samples.rows.shape[1], int(task.counts.sum())
    features = width - task.packing.pairs
    matrices = {"full": 1, "local": prototypes}.get(task.recipe.metric)
    omega = matrices * features * (task.recipe.rank or features) if matrices else features
    return prototypes * width + omega


def _cost(distances: Samples) -> float:
    """The mean sigmoid of the margins, whatever the activation: it counts errors smoothly."""
    margins: Floats = _core.lvq.margins(distances.rows, Job(1))
    own = margins[np.arange(len(margins)), distances.labels]
    return float(distances.weights @ (1 - np.tanh(5 * own)) / 2)


def _halves(samples: Samples, factor: Floats) -> list[NDArray[np.bool_]]:
    """The rows to hold out. Each class is dealt in its order along a line through the features.

    So the order of the rows does not matter, and copies of a row stay together.
    """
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


def _without(task: Task, held_out: NDArray[np.bool_]) -> Task:
    rows, labels, weights = task.samples.take(~held_out)
    share = float(weights.sum())
    return task._replace(
        samples=Samples(rows, labels, weights / share), total_weight=task.total_weight * share
    )


def _distances(task: Task, model: Model, samples: Samples, job: Job) -> Samples:
    return samples._replace(rows=task.class_distances(model.predictor, samples.rows, job))
