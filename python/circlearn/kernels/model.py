"""A fitted machine in the form that predicts fastest, as arrays and builtins."""

from typing import Any, TypeAlias

import numpy as np

from .. import _core
from ..base import Floats, Job
from ..columns import Table, take_rows
from .landmarks import NO_LANDMARKS, Landmarks
from .specification import Kernel, as_kernel_reads

# "kernel" and "intercepts", with either "landmarks" and the collapsed arrays, or "points" and the
# other fields of cpp/kernels/expansion.hpp.
Scorer: TypeAlias = dict[str, Any]

_COLLAPSED: tuple[str, ...] = (
    "landmarks",
    "feature_weights",
    "offsets",
    "positions",
    "values",
    "guide",
    "curvatures",
    "intercepts",
)
_EXPANSION = ("points", "origin", "gaps", "coefficients", "class_sizes", "intercepts")
# Fewer support vectors than this cost too little for their precision to matter to speed.
_MANY_POINTS = 500


def make_scorer(
    machine: Any, kernel: Kernel, table: Table, tol: float, landmarks: Landmarks = NO_LANDMARKS
) -> Scorer:
    """`table` is the one that the machine was solved on."""
    scorer: Scorer = {"kernel": kernel, "intercepts": machine.intercepts}
    if machine.collapsed is not None:
        return {**scorer, "landmarks": landmarks.points, **machine.collapsed}
    points = _core.kernels.embed(kernel, *take_rows(table, machine.support))
    origin = _core.kernels.origin(kernel, table.phases.shape[1], points)
    points -= origin
    single = (
        len(points) > _MANY_POINTS and _single_precision_error(machine, kernel, points) < tol / 2
    )
    precision = np.float32 if single else np.float64
    return {
        **scorer,
        "points": np.asfortranarray(points, precision),
        "origin": origin,
        "gaps": bool(np.isnan(points).any()),
        "coefficients": np.asfortranarray(machine.coefficients, precision),
        "class_sizes": machine.class_sizes,
    }


def _single_precision_error(machine: Any, kernel: Kernel, points: Floats) -> float:
    """An estimate for the bounded kernels, whose terms' rounding errors add like noise."""
    if kernel["profile"] != "joint":
        return np.inf
    reach = float(np.fmax.reduce(np.abs(points), axis=None, initial=0.0))
    steepness = kernel["kappa"] ** 0.5 / 8 if kernel["wave"] == "cosine" else kernel["kappa"]
    largest = float(np.sqrt(np.square(machine.coefficients).sum(axis=0).max()))
    if reach > 1e6 or not 1e-9 < largest < 1e9:
        return np.inf
    return float(3e-8 * largest * max(steepness * reach, 1.0))


def score_pairs(scorer: Scorer, table: Table, job: Job) -> Floats:
    """Rows by pairs, for a table from column handling."""
    kernel = scorer["kernel"]
    table = as_kernel_reads(kernel, table, job.threads)
    score: Any
    if "points" not in scorer:
        score, fields = _core.kernels.score_collapsed, _COLLAPSED
    elif scorer["points"].dtype == np.float32:
        score, fields = _core.kernels.score_expansion_single, _EXPANSION
    else:
        score, fields = _core.kernels.score_expansion, _EXPANSION
    scores: Floats = score(kernel, *map(scorer.__getitem__, fields), *table, job)
    return scores
