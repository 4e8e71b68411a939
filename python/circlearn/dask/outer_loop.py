"""From a fit to the pilot sample, one step a pass, until the objective meets its lower bound."""

import numpy as np
from numpy.typing import NDArray

from ..base import Floats, Job
from ..svm.problem import check_trained
from .budget import Budget
from .grid import GridModel, PartitionedProblem
from .importance import Importance, first_radii, next_radii
from .partitions import Passes
from .reader import Reader
from .sample import Sample
from .step import Accuracy, choose_lengths, find_step
from .sweep import PassResult, Sweep, add_results, sweep_group

MAX_SWEEPS = 40
_PATIENCE = 6  # sweeps that may fail to narrow the gap by a tenth
_STEP_BITS = 12
_ROWS_PER_STARTING_KNOT = 500


class Incumbent:
    """The best model measured so far for each pair, and the best bound under its optimum."""

    def __init__(self, model: GridModel) -> None:
        pairs = model.weights.shape[1]
        self.model, self.bends = model, np.ones_like(model.weights, dtype=np.bool_)
        self.objectives, self.bounds = np.full(pairs, np.inf), np.zeros(pairs)
        self.iterations = np.zeros(pairs, dtype=np.int64)

    def offer(self, model: GridModel, bends: NDArray[np.bool_], objectives: Floats) -> None:
        better = objectives < self.objectives
        if better.all():
            self.model, self.bends = model, bends
        elif better.any():
            weights = np.where(better, model.weights, self.model.weights)
            self.model, self.bends = (
                GridModel(model.bits, weights),
                np.where(better, bends, self.bends),
            )
        self.objectives = np.minimum(self.objectives, objectives)

    def gaps(self) -> Floats:
        return np.asarray(np.maximum(1 - self.bounds / self.objectives, 0.0))


class OuterLoop:
    def __init__(
        self,
        problem: PartitionedProblem,
        reader: Reader,
        pilot: Sample,
        budget: Budget,
        accuracy: Accuracy,
        threads: int,
    ) -> None:
        self._problem, self._reader, self._pilot = problem, reader, pilot
        self._budget, self._accuracy, self._job = budget, accuracy, Job(threads)
        self._pilot_inflations = pilot.calibrated_inflations(problem.class_totals)
        start, self._objectives = self._fit_pilot()
        self._model = problem.resample(start, budget.bits, self._job)
        self._incumbent = Incumbent(self._model)
        self._bends = self._incumbent.bends
        self._last_step = problem.zeros(2)
        self._radii = first_radii(problem, reader, len(pilot.keys), start.bits)
        self._shrinkages: Floats | None = None
        self._size = budget.first_rows
        self._given_up = np.zeros(problem.pairs, dtype=np.bool_)
        self._was_useless = self._given_up.copy()

    def run(self, passes: Passes, job: Job) -> Incumbent:
        gaps, target = [np.inf] * _PATIENCE, self._accuracy.relative_gap
        for number in range(1, MAX_SWEEPS + 1):
            self._advance(passes, number)
            gaps.append(gap := float(self._incumbent.gaps().max()))
            if not self._open_pairs().any() or gap > 0.9 * gaps[-1 - _PATIENCE]:
                break
            is_crawling = gap > gaps[-2] / 2 and self._size == self._budget.rows
            if is_crawling and gap <= self._accuracy.accepted_gap:
                break
            if gap > gaps[-2] / 4:
                self._size = min(2 * self._size, self._budget.rows)
            if job.report:
                job.report(float(np.log(gap) / np.log(target)))
        return self._incumbent

    def _advance(self, passes: Passes, number: int) -> None:
        """Measure the model on the whole table and, unless it is good enough, step to the next."""
        problem, incumbent = self._problem, self._incumbent
        importance, pilot_chances = self._choose_importance()
        sweep = Sweep(problem, self._reader, self._model, self._last_step, importance, number)
        result = passes.run(sweep_group, add_results, sweep)
        objectives = self._objectives = self._measure(self._model, result.losses)
        incumbent.offer(self._model, self._bends, objectives)
        if not (is_open := self._open_pairs()).any():
            return
        importance = importance._replace(radii=importance.radii * is_open)
        step = find_step(
            problem, self._model, result, objectives, importance, self._accuracy, self._job
        )
        incumbent.bounds = np.fmax(incumbent.bounds, step.bounds)
        incumbent.iterations += step.iterations
        # The collected rows speak for themselves, and the pilot for all the others.
        missed = self._pilot_inflations * np.maximum(1 - pilot_chances / result.sample.threshold, 0)
        others = self._pilot.rows._replace(weights=self._pilot.rows.weights * missed)
        lengths, gains = choose_lengths(
            problem, self._model, step, importance.ties, [result.sample.rows, others], self._job
        )
        # The optimum's gain is about midway between the sample's promise and the step's result.
        promises = objectives - np.fmax(step.bounds, 0)
        left = (promises - gains) / np.maximum(2 * gains, 1e-9 * objectives)
        self._shrinkages = np.sqrt(np.clip(left, 0.05, 2.0)) * np.maximum(lengths, 0.35)
        self._note_useless((lengths == 0) & np.isfinite(step.bounds))
        bits = self._model.bits
        self._last_step = problem.resample(
            GridModel(bits, step.weights), min(bits, _STEP_BITS), self._job
        )
        self._model = GridModel(bits, self._model.weights + step.weights * lengths)
        self._bends = step.bends | (self._bends & (lengths < 1))

    def _open_pairs(self) -> NDArray[np.bool_]:
        return (self._incumbent.gaps() > self._accuracy.relative_gap) & ~self._given_up

    def _note_useless(self, is_useless: NDArray[np.bool_]) -> None:
        """Nearly a whole class is on the margin. Only a larger sample can help, if that can."""
        is_useless = is_useless & self._open_pairs()
        is_close = self._incumbent.gaps() <= self._accuracy.accepted_gap
        self._given_up |= is_useless & (is_close | self._was_useless)
        self._was_useless = is_useless
        if (is_useless & ~self._given_up).any():
            self._size = self._budget.rows

    def _choose_importance(self) -> tuple[Importance, Floats]:
        """With the chances that it gives the pilot's rows."""
        problem = self._problem
        rows, moves, *_ = problem.score(self._model, self._last_step, self._pilot.rows)
        if self._shrinkages is not None:
            self._radii = np.maximum(
                next_radii(problem, rows, moves, self._shrinkages), self._radii / 10
            )
        importance = Importance(self._radii, self._open_pairs() / self._objectives, self._size)
        importance = importance.scaled(problem, rows, moves, self._pilot_inflations)
        return importance, importance.chances(problem, self._reader, rows, moves)

    def _fit_pilot(self) -> tuple[GridModel, Floats]:
        """A start, and about its objectives. Its grid is too coarse to fit the sample's noise."""
        problem, pilot = self._problem, self._pilot
        rows = pilot.rows._replace(weights=pilot.rows.weights * self._pilot_inflations)
        knots = 2 * len(rows.labels) / problem.classes / _ROWS_PER_STARTING_KNOT
        zero = problem.zeros(int(np.log2(max(knots / max(problem.basis.shape()[0], 1), 32))))
        sums = np.zeros_like(zero.weights)
        importance = Importance(np.ones(problem.pairs), np.ones(problem.pairs), len(rows.labels))
        rows, _, losses, tied_losses = problem.sum_rows(zero, zero, rows, importance.ties, sums)
        result = PassResult(sums, losses, tied_losses, pilot._replace(rows=rows, threshold=0.0))
        rough = Accuracy(1e-4, self._accuracy.max_steps, share_of_gain=0.0)
        step = find_step(
            problem, zero, result, self._measure(zero, losses), importance, rough, self._job
        )
        start = GridModel(zero.bits, step.weights)
        return start, self._measure(start, problem.score(start, zero, rows).losses)

    def _measure(self, model: GridModel, losses: Floats) -> Floats:
        return check_trained(self._problem.penalties(model, self._job) + losses)
