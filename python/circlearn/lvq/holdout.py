"""The penalty, and the exponent of the probabilities, from rows that a model has not seen.

A model lies closer to its training rows than to new ones, so those would favour no penalty and make
it too confident. Instead brief models learn from half of the rows, and measure the other half.
"""

import math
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
# The share of the epochs that the brief models get; all of them gave the same log loss. The harm of
# a weak penalty takes longer to show, unless the model starts near its end, as in a subspace.
_EPOCHS, _EPOCHS_TO_CHOOSE = 0.2, 0.5
_PENALTIES = (1.0, 0.1, 0.01)
# A penalty holds the relevances at their start, so it must earn its place by this margin. With
# fewer rows for each feature there is little to learn them from, and a weak one must earn it.
_STANDARD_ERRORS, _ENOUGH_ROWS_EACH = 2.0, 4


class Verdict(NamedTuple):
    regularization: float
    distances: Samples | None  # from held-out rows to each class, under that penalty


def hold_out(task: Task, scaling: Scaling, job: Job) -> Verdict:
    """A chosen penalty is the weakest whose held-out cost stands up to the strongest's."""
    recipe, samples = task.recipe, task.samples
    penalties = _PENALTIES if recipe.chooses_penalty else (recipe.regularization,)
    if len(samples.rows) >= max(_AMPLE_ROWS, _AMPLE_ROWS_EACH * _count_parameters(task)):
        return Verdict(penalties[-1], None)
    halves = _halves(samples, scaling, task.packing.pairs)
    if not halves:
        return Verdict(penalties[0], None)
    learners = [Learner(_without(task, half), job) for half in halves]
    unseen = [spread_evenly(samples.take(half), _MEASURED_ROWS) for half in halves]

    epochs = _EPOCHS_TO_CHOOSE if recipe.chooses_penalty and not task.uses_subspace else _EPOCHS

    def judge(penalty: float) -> Samples:
        brief = recipe._replace(
            regularization=penalty, max_iter=math.ceil(epochs * recipe.max_iter)
        )
        parts = [
            rows._replace(rows=learner.trial_distances(brief, rows.rows, job))
            for learner, rows in zip(learners, unseen, strict=True)
        ]
        return Samples(*map(np.concatenate, zip(*parts, strict=True)))

    strongest = judge(penalties[0])
    share = float(strongest.weights.sum())
    weights = strongest.weights / share
    count = max(len(weights), min(task.total_weight * share, _MEASURED_ROWS))
    features = len(scaling.divisor)
    has_enough = (
        task.uses_subspace
        or max(task.total_weight, len(samples.rows)) >= _ENOUGH_ROWS_EACH * features
    )
    allowed = _STANDARD_ERRORS if has_enough else -_STANDARD_ERRORS
    for penalty in reversed(penalties[1:]):
        distances = judge(penalty)
        rises = _costs(distances) - _costs(strongest)
        rise = weights @ rises
        if rise <= allowed * np.sqrt(weights @ (rises - rise) ** 2 / count) + allowed * 1e-9:
            return Verdict(penalty, distances)
    return Verdict(penalties[0], strongest)


def fit_sharpness(task: Task, model: Model, unseen: Samples | None, job: Job) -> float:
    count = max(task.total_weight, len(task.samples.rows))
    seen = spread_evenly(task.samples, _MEASURED_ROWS)
    seen = seen._replace(rows=task.class_distances(model.predictor, seen.rows, job))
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
    return int(prototypes * width + omega)


def _costs(distances: Samples) -> Floats:
    """A smooth count of errors. A weak penalty widens every margin, which is no gain in itself."""
    margins = _core.lvq.margins(distances.rows, Job(1))
    own = margins[np.arange(len(margins)), distances.labels]
    size = np.sqrt(np.average(own**2, weights=distances.weights)) or 1.0
    return np.asarray((1 - np.tanh(2 * own / size)) / 2)


def _halves(samples: Samples, scaling: Scaling, pairs: int) -> list[NDArray[np.bool_]]:
    """The rows to hold out. Each class is dealt in its order along a line through the features.

    So the order of the rows does not matter, and copies of a row stay together.
    """
    line = per_double(np.cos(np.arange(len(scaling.divisor)) ** 2) / scaling.divisor, pairs)
    line[1 : 2 * pairs : 2] *= np.sin(np.arange(pairs) + 1)
    places = np.einsum("ij,j->i", samples.rows, line * (scaling.factor > 0))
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
