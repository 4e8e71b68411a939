"""What a stream remembers, so that `class_weight="auto"` can judge classes that batches lack."""

import math
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from ..base import Floats, Ints, Job
from ..base.pairs import pair_members
from ..columns import Table
from ..folds import Dependence
from ..kernels.specification import Kernel
from .additive import LinearPart
from .pegasos_trainer import HarmonicModel
from .problem import Problem
from .rare_classes import choose_rebalanced, draw_pilot, even_odds_shifts, is_uneven
from .scored import score_rows

_RECENT_ROWS = 500  # of each class
_FEWEST_ROWS = 10
# The pairs are judged again each time that the stream's weight has grown by this factor.
_GROWTH = 1.5
# And each time that the classes with enough rows have, which for a few classes is at each new one.
_CLASS_GROWTH = 1.15


class Stream(TypedDict):
    class_totals: Floats  # of all weights so far
    next_review: float  # the sum of those at which to judge the pairs again
    shifts: Floats  # that the intercepts hold
    recent: list[NDArray[Any]]  # the parts of a table of each class's latest rows, and its labels


def start_stream(class_totals: Floats, shifts: Floats) -> Stream:
    review = _GROWTH * float(class_totals.sum())
    return Stream(class_totals=class_totals, next_review=review, shifts=shifts, recent=[])


def remember(stream: Stream, batch: Problem) -> Stream:
    totals = stream["class_totals"] + batch.class_totals()
    batch = batch.take(_latest_rows(batch.labels, batch.weights > 0))
    parts: list[NDArray[Any]] = [batch.table.phases, batch.table.linear, batch.labels]
    if stream["recent"]:
        parts = [np.concatenate(both) for both in zip(stream["recent"], parts, strict=True)]
    kept = _latest_rows(parts[-1], np.ones(len(parts[-1]), np.bool_))
    recent, due = [part[kept] for part in parts], stream["next_review"]
    if (earlier := stream["recent"]) and _count_growths(recent) > _count_growths(earlier):
        due = 0.0
    return {**stream, "class_totals": totals, "next_review": due, "recent": recent}


def _are_ready(recent: list[NDArray[Any]], classes: int = 0) -> NDArray[np.bool_]:
    return np.bincount(recent[-1], minlength=classes) >= _FEWEST_ROWS


def _count_growths(recent: list[NDArray[Any]]) -> int:
    return int(math.log(int(_are_ready(recent).sum()) or 1, _CLASS_GROWTH))


def _latest_rows(labels: Ints, is_used: NDArray[np.bool_]) -> NDArray[np.intp]:
    is_used = is_used.copy()
    for label in np.flatnonzero(np.bincount(labels[is_used]) > _RECENT_ROWS):
        is_used[np.flatnonzero(is_used & (labels == label))[:-_RECENT_ROWS]] = False
    return np.flatnonzero(is_used)


class _Sample(NamedTuple):
    """The latest rows of the classes that have had enough, weighted to stand for the stream."""

    problem: Problem
    pairs: NDArray[np.bool_]  # which of the model's pairs are among those classes


def _recent_sample(stream: Stream, is_wanted: NDArray[np.bool_] | bool = True) -> _Sample | None:
    *parts, labels = stream["recent"]
    totals = stream["class_totals"]
    is_ready = _are_ready(stream["recent"], len(totals)) & is_wanted
    if (classes := int(is_ready.sum())) < 2:
        return None
    kept, (first, second) = is_ready[labels], pair_members(len(totals))
    table = Table.without_codes(*(np.asfortranarray(part[kept]) for part in parts))
    labels = (np.cumsum(is_ready, dtype=np.int32) - 1)[labels[kept]]
    problem = Problem(table, labels, np.ones(len(labels)), classes).with_totals(totals[is_ready])
    return _Sample(problem, is_ready[first] & is_ready[second])


def review(
    stream: Stream, rebalanced: NDArray[np.bool_], kernel: Kernel, random_state: Any, job: Job
) -> tuple[Stream, NDArray[np.bool_]]:
    """The pairs to rebalance from now on."""
    weight = float(stream["class_totals"].sum())
    if weight < stream["next_review"] or (sample := _recent_sample(stream)) is None:
        return stream, rebalanced
    rebalanced = rebalanced & ~sample.pairs
    if is_uneven(sample.problem.class_totals()):
        pilot = draw_pilot(sample.problem, Dependence(), random_state)
        rebalanced[sample.pairs] = choose_rebalanced(kernel, pilot, job)
    return {**stream, "next_review": _GROWTH * weight}, rebalanced


def place_boundaries(
    stream: Stream, rebalanced: NDArray[np.bool_], model: HarmonicModel, job: Job
) -> Stream:
    shifts, classes = stream["shifts"].copy(), len(stream["class_totals"])
    involved = np.isin(np.arange(classes), np.array(pair_members(classes))[:, rebalanced])
    if rebalanced.any() and (sample := _recent_sample(stream, involved)) is not None:
        linear = LinearPart(*(part[sample.pairs] for part in model.linear))
        scored = score_rows(HarmonicModel(model.series[sample.pairs], linear), sample.problem, job)
        shifts[sample.pairs] = even_odds_shifts(scored, scored.fit_sigmoids(job))
    return {**stream, "shifts": shifts * rebalanced}
