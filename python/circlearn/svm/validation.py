"""Scores from models that had not seen the rows they scored, on a sample if the table is long."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_random_state

from ..base import Floats, Ints, Job
from ..base.tasks import run_tasks
from ..folds import (
    FOLDS,
    NEVER,
    Dependence,
    Holdout,
    Rows,
    assign_runs,
    count_copies,
    fold_of,
    hold_out,
)
from .problem import PairModel, Problem
from .scored import Scored, score_rows

# With fewer rows, held-out scores are too noisy to choose anything by.
_FEWEST_ROWS = 100
# The range for each class, and the aim for all together, since every pair's model scores them.
_REFERENCE_ROWS, _ALL_REFERENCE_ROWS = (20, 200), 600
_FEWEST_SCORED = 30  # of each class, for some folds to be left out
# In a larger sample, a table's copies are neither alone nor even in number, and look natural.
_MISLEADING_SHARE = 0.15
# A fit to fewer takes about as long as starting a thread.
_ROWS_WORTH_THREADS = 1000
# Longer fits keep all threads busy, and should not hold their memory at the same time.
_ROWS_WORTH_ALL_THREADS = 200_000


class HeldOut(NamedTuple):
    """Scores without their models' intercepts.

    Where no row lies on the margin, the hinge loss leaves the intercept to chance. So each model's
    scores are measured from its midpoints on a few `reference` rows, which all models share.
    """

    centred: Scored
    midpoints: Floats  # the mean over the folds' models
    reference: Problem

    def as_from(self, model: PairModel, job: Job) -> Scored:
        """With the intercepts of a model of all the rows."""
        return self.centred.moved(score_rows(model, self.reference, job).midpoints())


class Validation:
    """Folds over about `class_rows` rows of each class, weighted to stand for all of them.

    If `scored_rows` of each class are enough, only as many folds are fitted as hold out so many.
    """

    def __init__(
        self,
        problem: Problem,
        dependence: Dependence,
        random_state: Any,
        class_rows: float,
        folds: int = FOLDS,
        scored_rows: float = np.inf,
    ) -> None:
        random = np.random.default_rng(check_random_state(random_state).randint(2**31))
        rows, sizes, self.sample = _draw_sample(problem, class_rows, random)
        sample, copies = self.sample, np.ones(len(rows), np.int64)
        if dependence.groups is None and len(rows) == np.count_nonzero(problem.weights):
            copies = count_copies(sample.table, sample.labels, sample.weights)
        dependence = _dependence_at(rows, problem, dependence)
        self._runs = assign_runs(sample.labels, dependence, random, sizes, copies)
        self._holdouts = hold_out(fold_of(self._runs, folds), copies, folds, random)
        if scored_rows < class_rows:
            self._holdouts = _first_folds(self._holdouts, sample.labels, scored_rows)
        each = np.clip(_ALL_REFERENCE_ROWS / sample.classes, *_REFERENCE_ROWS)
        self._reference = _draw_sample(sample, each, random)[2]
        self.has_enough_rows = bool(self._holdouts) and int(copies.sum()) >= _FEWEST_ROWS

    def score(
        self, train: Callable[[Problem, Job], Sequence[PairModel]], job: Job
    ) -> list[HeldOut]:
        """The held-out scores of each of the models that `train` makes.

        A class that is too small to hold out is scored by models that have seen it.
        """
        holdouts = self._holdouts or [Holdout(np.empty(0, np.intp), np.empty(0))]

        def score_fold(number: int, job: Job) -> list[tuple[Scored, Floats]]:
            rows, shares = holdouts[number]
            if number == 0:
                never_held = np.flatnonzero(self._runs == NEVER)
                rows, shares = np.append(rows, never_held), np.append(shares, [1] * len(never_held))
            held, results = self.sample.take(rows), []
            # The parts of a count are independent from fold to fold, not from run to run.
            runs = np.where(shares < 1, np.int8(number), self._runs[rows])
            for model in train(self._without(holdouts[number]), job):
                midpoints = score_rows(model, self._reference, Job(1)).midpoints()
                scored = score_rows(model, held, Job(job.threads)).moved(-midpoints)
                scored = scored._replace(weights=held.weights * shares, runs=runs)
                results.append((scored, midpoints))
            return results

        share = _ROWS_WORTH_THREADS < len(self.sample.labels) < _ROWS_WORTH_ALL_THREADS
        held_out = []
        for folds in zip(
            *run_tasks(score_fold, range(len(holdouts)), job, share=share), strict=True
        ):
            parts, midpoints = zip(*folds, strict=True)
            centred = Scored._make(map(np.concatenate, zip(*parts, strict=True)))
            held_out.append(HeldOut(centred, np.mean(midpoints, axis=0), self._reference))
        return held_out

    def _without(self, holdout: Holdout) -> Problem:
        """The other rows make up their class's weight, so scores keep the full model's scale."""
        sample, weights = self.sample, self.sample.weights.copy()
        weights[holdout.rows] *= 1 - holdout.shares
        left = np.bincount(sample.labels, weights, sample.classes)
        if not left.all():  # a class that lies wholly in these rows has to stay
            weights = np.where(left[sample.labels] > 0, weights, sample.weights)
        return sample._replace(weights=weights).with_totals(sample.class_totals())


def _dependence_at(rows: Rows, problem: Problem, dependence: Dependence) -> Dependence:
    if len(rows) > _MISLEADING_SHARE * np.count_nonzero(problem.weights):
        return dependence.with_repeats(problem.table, problem.labels, problem.weights).take(rows)
    sample = problem.take(rows)
    return dependence.take(rows).with_repeats(sample.table, sample.labels, sample.weights)


def _first_folds(holdouts: list[Holdout], labels: Ints, class_rows: float) -> list[Holdout]:
    counts = np.bincount(labels)
    held, wanted = np.zeros_like(counts), np.minimum(counts, class_rows).sum()
    for number, holdout in enumerate(holdouts, 1):
        held += np.bincount(labels[holdout.rows], minlength=len(counts))
        if held.sum() >= wanted and held.min() >= _FEWEST_SCORED:
            return holdouts[:number]
    return holdouts


def _draw_sample(
    problem: Problem, class_rows: float, random: np.random.Generator
) -> tuple[Rows, Floats, Problem]:
    """Rows drawn in proportion to their weight within their class.

    Returns their positions, one over their chances, and the problem that they stand for.
    """
    labels, weights = problem.labels, problem.weights
    counts = np.bincount(labels if weights.all() else labels[weights > 0])
    if counts.max() <= class_rows:
        rows = np.flatnonzero(weights)
        return rows, np.ones(len(rows)), problem if len(rows) == len(labels) else problem.take(rows)
    totals = problem.class_totals()
    with np.errstate(over="ignore"):
        chances = weights * np.where(counts <= class_rows, 1e300, class_rows / totals)[labels]
    rows = np.flatnonzero(random.random(len(labels), np.float32) < chances)
    sample, sizes = problem.take(rows), 1 / np.minimum(chances[rows], 1)
    return rows, sizes, sample._replace(weights=sample.weights * sizes).with_totals(totals)
