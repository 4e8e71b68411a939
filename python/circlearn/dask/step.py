"""The step that a pass's sums and sample call for, and how much of it to take."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base import Floats, Job
from ..base.pairs import pairs_of_classes
from .grid import GridModel, PartitionedProblem
from .importance import Importance
from .sample import Rows
from .sweep import PassResult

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
    problem: PartitionedProblem,
    model: GridModel,
    result: PassResult,
    objectives: Floats,
    importance: Importance,
    accuracy: Accuracy,
    job: Job,
) -> Step:
    rows, inflations = result.sample.rows, result.sample.calibrated_inflations(problem.class_totals)
    arrays = _core.partitioned.refine(
        basis=problem.basis,
        bits=model.bits,
        weights=model.weights,
        sums=result.sums,
        **rows.table._asdict(),
        labels=rows.labels,
        costs=problem.C * rows.weights * inflations,
        classes=problem.classes,
        balance=problem.balance,
        inflations=inflations,
        residuals=rows.residuals,
        objectives=objectives - result.tied_losses,
        ties=importance.ties,
        radii=importance.radii,
        relative_gap=accuracy.relative_gap / 8,
        share_of_gain=accuracy.share_of_gain,
        max_steps=accuracy.max_steps,
        job=job,
    )
    return Step(*arrays)


def choose_lengths(
    problem: PartitionedProblem,
    model: GridModel,
    step: Step,
    ties: Floats,
    samples: Iterable[Rows],
    job: Job,
) -> tuple[Floats, Floats]:
    """Each pair's best share of its step, and what that gains.

    A step overshoots where its sample is thin, and the sample itself cannot tell. `samples` are
    weighted to stand for the whole table, and include rows that the step has not seen.
    """
    change = GridModel(model.bits, step.weights)
    changes = np.outer(step.slopes, _LENGTHS) + np.outer(
        problem.penalties(change, job), _LENGTHS**2
    )
    for rows in samples:
        rows = rows if rows.weights.all() else rows.take(np.flatnonzero(rows.weights))
        changes += _excess(problem, *problem.score(model, change, rows)[:2], ties)
    best = changes.argmin(axis=1)
    # A whole step leaves the free rows exactly on the margin, which is worth a little loss.
    best[changes[:, -1] <= 0.95 * changes.min(axis=1)] = -1
    return _LENGTHS[best], -changes[np.arange(problem.pairs), best]


def _excess(problem: PartitionedProblem, rows: Rows, moves: Floats, ties: Floats) -> Floats:
    """Pairs by lengths: the change in the rows' loss, less the change that the sums foresee."""
    costs = problem.C * problem.factors()
    row, other = np.nonzero((rows.residuals > 0) != (rows.residuals > moves))
    crossings = np.minimum(rows.residuals[row, other] / moves[row, other], 1.0)
    rates = costs[rows.labels[row], other] * rows.weights[row] * np.abs(moves[row, other])
    pairs = pairs_of_classes(problem.classes)[rows.labels[row], other]
    cells = pairs * len(_LENGTHS) + np.searchsorted(_LENGTHS, crossings)

    def crossed(values: Floats) -> Floats:
        sums = np.bincount(cells, values, problem.pairs * len(_LENGTHS))
        return sums.reshape(problem.pairs, -1).cumsum(axis=1, dtype=np.float64)

    row, other = np.nonzero((rows.residuals > 0) & (rows.residuals <= ties.max()))
    pairs = pairs_of_classes(problem.classes)[rows.labels[row], other]
    pulls = costs[rows.labels[row], other] * rows.weights[row] * moves[row, other]
    tied = np.bincount(pairs, pulls * (rows.residuals[row, other] <= ties[pairs]), problem.pairs)
    return np.asarray((crossed(rates) - tied[:, None]) * _LENGTHS - crossed(rates * crossings))
