"""The joint term: a smooth kernel for gradual interactions, and a rough one for thresholds."""

import math

import numpy as np

from .. import _core
from ..base import Floats, Job
from ..base.tasks import run_tasks
from ..kernels.widths import Metric, Reading, learn_widths, start_metric
from .coordinates import Variable
from .examples import Examples
from .terms import Joint, Prior, Term, new_term

# For each kernel: its most landmarks, and the power of the residuals by which they are drawn.
_KERNELS = {"matern": (600, 0.5), "laplace": (600, 1.0)}
_LANDMARKS_PER_ROOT_ROW = 7
_CANDIDATES_PER_LANDMARK = 8
_LEAST_SHARE = 0.003  # of the widths' sum, each over its start, that keeps an input
# Each landmark adds finer detail than those before it. This many share the lowest frequency.
_COARSE_LANDMARKS = 50


def count_inputs(rows: int) -> int:
    """The most that a kernel keeps. A short table can afford more, and cannot tell which."""
    return int(np.clip(100_000 / rows, 32, 300))


def list_inputs(shape: str, variables: list[Variable]) -> list[tuple[int, Reading]]:
    """A smooth kernel reads a number's value as well as its rank."""
    inputs = []
    for variable in variables:
        reading = {"angle": Reading.PHASE, "number": Reading.RANK, "category": Reading.LEVEL}
        inputs += [(variable.column, reading[variable.kind])] * (variable.distinct > 1)
        if variable.kind == "number":
            inputs += [(variable.column, Reading.GAP)] * variable.has_gaps
            if shape != "laplace" and variable.distinct > 2:
                inputs.append((variable.value_column, Reading.VALUE))
    return inputs


def learn_metrics(
    variables: list[Variable],
    sample: Examples,
    targets: Floats,
    shrinkage: float,
    seed: int,
    job: Job,
) -> list[Metric]:
    def learn(shape: str, job: Job) -> Metric:
        start = start_metric(shape, list_inputs(shape, variables))
        metric = learn_widths(
            start, sample.table, sample.times, targets, shrinkage, seed + len(shape), job
        )
        gains = metric["widths"] / start["widths"]
        least = min(_LEAST_SHARE * gains.sum(), 0.1 * gains.mean())
        count = min(count_inputs(len(targets)), np.count_nonzero(gains >= least))
        kept = np.sort(np.argsort(-gains, kind="stable")[:count])
        return Metric(shape=shape, inputs=metric["inputs"][kept], widths=metric["widths"][kept])

    shapes = [shape for shape in _KERNELS if list_inputs(shape, variables)]
    return run_tasks(learn, shapes, job) if shapes else []


def make_joint(
    metric: Metric,
    rows: Examples,
    slopes: Floats,
    log_size: float,
    random: np.random.Generator,
    job: Job,
) -> Term:
    """Landmarks spread over the rows, and more densely where `slopes` are steep."""
    most, power = _KERNELS[metric["shape"]]
    count = min(most, int(_LANDMARKS_PER_ROOT_ROW * math.sqrt(len(slopes))))
    errors = np.sqrt(np.square(slopes).sum(axis=1))
    importances = (errors / (errors.mean() or 1) + 0.1) ** power
    chosen, inflations = rows.draw(_CANDIDATES_PER_LANDMARK * count, random, importances)
    candidates = rows.take(chosen, inflations)
    landmarks = _core.smooth.spread_landmarks(
        metric=metric,
        table=candidates.table,
        importances=candidates.weights * importances[chosen],
        draws=random.random(count),
        job=job,
    )
    frequencies = 1 + np.arange(len(landmarks)) / _COARSE_LANDMARKS
    joint = Joint(metric=metric, landmarks=landmarks)
    return new_term("joint", (), joint, frequencies, Prior(log_size, 0.0), slopes.shape[1])
