"""The joint term's kernel, for gradual interactions among any number of columns."""

import math

import numpy as np

from .. import _core
from ..base import Floats, Job
from ..kernels.widths import Metric, Reading, learn_widths, start_metric
from .coordinates import Variable
from .examples import Examples
from .terms import Joint, Prior, Term, new_term

_MOST_LANDMARKS, _LANDMARKS_PER_ROOT_ROW = 600, 7
_CANDIDATES_PER_LANDMARK = 8
_LEAST_SHARE = 0.003  # of the widths' sum, each over its start, that keeps an input
# Each landmark adds finer detail than those before it. This many share the lowest frequency.
_COARSE_LANDMARKS = 50


def count_inputs(rows: int) -> int:
    """The most that the kernel keeps. A short table can afford more, and cannot tell which."""
    return int(np.clip(100_000 / rows, 32, 300))


def list_inputs(variables: list[Variable]) -> list[tuple[int, Reading]]:
    """The kernel reads a number's value as well as its rank."""
    inputs = []
    for variable in variables:
        reading = {"angle": Reading.PHASE, "number": Reading.RANK, "category": Reading.LEVEL}
        inputs += [(variable.column, reading[variable.kind])] * (variable.distinct > 1)
        if variable.kind == "number":
            inputs += [(variable.column, Reading.GAP)] * variable.has_gaps
            inputs += [(variable.value_column, Reading.VALUE)] * (variable.distinct > 2)
    return inputs


def learn_metric(
    inputs: list[tuple[int, Reading]],
    sample: Examples,
    targets: Floats,
    shrinkage: float,
    seed: int,
    job: Job,
) -> Metric:
    """Of those inputs that prove to matter."""
    start = start_metric("matern", inputs)
    metric = learn_widths(start, sample.table, sample.times, targets, shrinkage, seed, job)
    gains = metric["widths"] / start["widths"]
    least = min(_LEAST_SHARE * gains.sum(), 0.1 * gains.mean())
    count = min(count_inputs(len(targets)), np.count_nonzero(gains >= least))
    kept = np.sort(np.argsort(-gains, kind="stable")[:count])
    return {**metric, "inputs": metric["inputs"][kept], "widths": metric["widths"][kept]}


def make_joint(
    metric: Metric,
    rows: Examples,
    slopes: Floats,
    log_size: float,
    random: np.random.Generator,
    job: Job,
) -> Term:
    """Landmarks spread over the rows, and more densely where `slopes` are steep."""
    count = min(_MOST_LANDMARKS, int(_LANDMARKS_PER_ROOT_ROW * math.sqrt(len(slopes))))
    errors = np.sqrt(np.square(slopes).sum(axis=1))
    importances = np.sqrt(errors / (errors.mean() or 1) + 0.1)
    chosen, inflations = rows.draw(_CANDIDATES_PER_LANDMARK * count, random, importances)
    candidates = rows.take(chosen, inflations)
    landmarks = _core.smooth.spread_landmarks(
        metric=metric,
        table=candidates.table,
        importances=np.asarray(candidates.weights * importances[chosen], np.float64),
        draws=random.random(count),
        job=job,
    )
    frequencies = 1 + np.arange(len(landmarks)) / _COARSE_LANDMARKS
    joint = Joint(metric=metric, landmarks=landmarks)
    return new_term("joint", (), joint, frequencies, Prior(log_size, 0.0), slopes.shape[1])
