"""The step that a pass's sums and sample call for, and how much of it to take."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base import Floats, Job
from ..base.pairs import pairs_of_classes
from .focus import Focus
from .grid import Grid, Problem
from .sample import Rows
from .sweep import Sums

_LENGTHS = np.append(0.0, 2 ** np.linspace(-10, 0, 41))


class Accuracy(NamedTuple):
    relative_gap: float
    max_steps: int  # of the Newton solver, for each pair in each pass; 0 leaves it to the solver
    share_of_gain: float = 0.03  # a step from a sample is not worth finding more exactly

    @property
    def accepted_gap(self) -> float:
        """Enough when the sample cannot certify `relative_gap`."""
        return 10 * self.relative_gap


class Step(NamedTuple):
    """The Refinement of cpp/partitioned/refine.hpp."""

    weights: Floats
    bends: NDArray[np.bool_]
    bounds: Floats
    slopes: Floats
    iterations: NDArray[np.int64]


def find_step(
    problem: Problem,
    model: Grid,
    sums: Sums,
    objectives: Floats,
    focus: Focus,
    accuracy: Accuracy,
    job: Job,
) -> Step:
    rows, inflations = sums.sample.rows, sums.sample.calibrated_inflations(problem.class_totals)
    arrays = _core.partitioned.refine(
        basis=problem.basis,
        bits=model.bits,
        weights=model.weights,
        loads=sums.loads,
        phases=rows.phases,
        linear=rows.linear,
        labels=rows.labels,
        costs=problem.C * rows.weights * inflations,
        classes=problem.classes,
        balance=problem.balance,
        inflations=inflations,
        shortfalls=rows.shortfalls,
        objectives=objectives - sums.tied_losses,
        ties=focus.ties,
        reaches=focus.reaches,
        relative_gap=accuracy.relative_gap / 8,
        share_of_gain=accuracy.share_of_gain,
        max_steps=accuracy.max_steps,
        job=job,
    )
    return Step(*arrays)


def choose_lengths(
    problem: Problem, model: Grid, step: Step, ties: Floats, witnesses: Iterable[Rows], job: Job
) -> tuple[Floats, Floats]:
    """Each pair's best share of its step, and what that gains.

    A step overshoots where its sample is thin, and the sample itself cannot tell. `witnesses` are
    weighted to stand for the whole table, and include rows that the step has not seen.
    """
    change = Grid(model.bits, step.weights)
    changes = np.outer(step.slopes, _LENGTHS) + np.outer(
        problem.penalties(change, job), _LENGTHS**2
    )
    for rows in witnesses:
        rows = rows if rows.weights.all() else rows.take(np.flatnonzero(rows.weights))
        changes += _excess(problem, *problem.score(model, change, rows)[:2], ties)
    best = changes.argmin(axis=1)
    # A whole step leaves the free rows exactly on the margin, which is worth a little loss.
    best[changes[:, -1] <= 0.95 * changes.min(axis=1)] = -1
    return _LENGTHS[best], -changes[np.arange(problem.pairs), best]


def _excess(problem: Problem, rows: Rows, moves: Floats, ties: Floats) -> Floats:
    """Pairs by lengths: the change in the rows' loss, less the change that the loads foresee."""
    costs = problem.C * problem.factors()
    row, other = np.nonzero((rows.shortfalls > 0) != (rows.shortfalls > moves))
    crossings = np.minimum(rows.shortfalls[row, other] / moves[row, other], 1.0)
    rates = costs[rows.labels[row], other] * rows.weights[row] * np.abs(moves[row, other])
    pairs = pairs_of_classes(problem.classes)[rows.labels[row], other]
    cells = pairs * len(_LENGTHS) + np.searchsorted(_LENGTHS, crossings)

    def crossed(values: Floats) -> Floats:
        sums = np.bincount(cells, values, problem.pairs * len(_LENGTHS))
        return sums.reshape(problem.pairs, -1).cumsum(axis=1, dtype=np.float64)

    row, other = np.nonzero((rows.shortfalls > 0) & (rows.shortfalls <= ties.max()))
    pairs = pairs_of_classes(problem.classes)[rows.labels[row], other]
    pulls = costs[rows.labels[row], other] * rows.weights[row] * moves[row, other]
    tied = np.bincount(pairs, pulls * (rows.shortfalls[row, other] <= ties[pairs]), problem.pairs)
    return np.asarray((crossed(rates) - tied[:, None]) * _LENGTHS - crossed(rates * crossings))
