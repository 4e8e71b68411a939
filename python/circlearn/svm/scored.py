"""Rows with their scores in each pair of classes that they belong to."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base import Floats, Ints, Job
from ..base.arrays import check_scores
from ..base.pairs import count_pairs, pair_members, pair_positions, row_blocks
from ..columns import take_rows
from ..folds import RUNS
from .problem import PairModel, Problem

# The standard errors between two classes' mean scores at which a sigmoid is doubted and believed.
# On noise they scatter by 1.7, not 1, since each run's model has seen the other runs.
_DOUBTED, _BELIEVED = 1.5, 4.0
_LEAST_TRUST = 1e-6  # keeps the scores' order


class Scored(NamedTuple):
    """Entry (i, c) of `scores` is row i's score in the pair of its own class and class c."""

    scores: Floats
    labels: Ints
    weights: Floats
    runs: NDArray[np.int8]  # rows of different runs count as independent

    def margins(self) -> Floats:
        """The scores, signed so that a positive one is right. A row's own class gets 0."""
        signs = np.sign(self.labels[:, None] - np.arange(self.scores.shape[1]))
        return np.asarray(self.scores * signs)

    def shares(self) -> Floats:
        """Each row's share of its class's weight."""
        return np.asarray(self.weights / np.bincount(self.labels, self.weights)[self.labels])

    def means(self) -> Floats:
        """Entry (a, b) is the mean score of class a in its pair with class b."""
        return _sum_by(self.labels, self.scores * self.shares()[:, None], self.scores.shape[1])

    def midpoints(self) -> Floats:
        """Classes by classes: the score halfway between each two classes' means."""
        means = self.means()
        return (means + means.T) / 2

    def moved(self, shifts: Floats) -> Scored:
        """`shifts` is classes by classes."""
        return self._replace(scores=self.scores + shifts[self.labels])

    def fit_sigmoids(self, job: Job) -> Floats:
        """Each pair's slope and offset from score to log-odds.

        A slope that so few independent runs could give by chance is shrunk towards the prior.
        """
        fitted = _core.pairs.fit_sigmoids(
            scores=self.scores, labels=self.labels, weights=self.weights, job=Job(job.threads)
        )
        totals = np.log(np.bincount(self.labels, self.weights))
        first, second = pair_members(len(totals))
        prior = np.column_stack([np.zeros(len(first)), totals[second] - totals[first]])
        trust = (self._separations()[first, second] - _DOUBTED) / (_BELIEVED - _DOUBTED)
        trust = np.clip(trust, _LEAST_TRUST, 1)[:, None]
        shrunk = np.asarray(trust * fitted + (1 - trust) * prior)
        # A slope that is slight already would shrink until the log-odds rounded to ties.
        slopes, least = shrunk[:, 0], np.minimum(fitted[:, 0], _LEAST_TRUST)
        shrunk[:, 0] = np.maximum(slopes, least)
        return shrunk

    def _separations(self) -> Floats:
        """Entry (a, b) is how many standard errors the mean of class b is above that of class a."""
        means, classes = self.means(), self.scores.shape[1]
        errors = (self.scores - means[self.labels]) * self.shares()[:, None]
        variances = np.full((classes, classes), 1e-300)
        for run in np.unique(self.runs):
            own = self.runs == run
            sums = _sum_by(self.labels[own], errors[own], classes)
            variances += np.square(sums - sums.T)
        return np.asarray((means.T - means) / np.sqrt(variances))


def _sum_by(labels: Ints, values: Floats, classes: int) -> Floats:
    cells = (labels[:, None] * classes + np.arange(classes)).ravel()
    sums = np.bincount(cells, values.ravel(), classes * classes).astype(np.float64)
    return sums.reshape(classes, classes)


def score_rows(model: PairModel, problem: Problem, job: Job) -> Scored:
    """For rows that the model may have seen, so that their runs say nothing."""
    classes, labels = problem.classes, problem.labels
    scores, own_pairs = np.empty((len(labels), classes)), pair_positions(classes)
    for block in row_blocks(len(labels), count_pairs(classes)):
        found = check_scores(model.scores(take_rows(problem.table, block), job))
        if classes > 2:
            found = np.take_along_axis(found, own_pairs[labels[block]], axis=1)
        scores[block] = found
    return Scored(scores, labels, problem.weights, (np.arange(len(labels)) % RUNS).astype(np.int8))
