"""The one-vs-one front that every support vector classifier shares."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base import Floats, Job, Targets, all_or_nothing, count_threads, start_job
from ..columns import Table, TabularClassifier

# The most pair scores held at once: 32 MB.
_BLOCK_SCORES = 2**22


class PairwiseSVC(TabularClassifier):
    """Fits and scores one binary model for each pair of classes.

    Pairs run (0, 1), (0, 2), ..., (1, 2), ..., and a positive score means the pair's second class.
    """

    _centre_columns = True

    def _fit_pairs(self, table: Table, targets: Targets, job: Job) -> None:
        """Set the fitted attributes. Rows of weight 0 must have no influence."""
        raise NotImplementedError

    def _pair_scores(self, table: Table, job: Job) -> Floats:
        """Rows by pairs, in Fortran order."""
        raise NotImplementedError

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit one binary model for each pair of classes.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
        y : array of shape (n_samples,)
        sample_weight : array of shape (n_samples,), optional
            Multiplies each row's loss.
        """
        table, targets = self._read_training(X, y, sample_weight, centre=self._centre_columns)
        with start_job(self.n_jobs, self.verbose, type(self).__name__) as job:
            self._fit_pairs(table, targets, job)
        return self

    def decision_function(self, X: Any) -> Floats:
        """Scores of shape (n_samples,) for two classes, else (n_samples, n_classes).

        With two classes, a positive score means `classes_[1]`. With more, a class scores its
        one-vs-one votes plus a confidence within ±1/3, which breaks ties.
        """
        return self._in_blocks(X, self._decide)

    def predict(self, X: Any) -> NDArray[Any]:
        """The class with the highest score for each row."""
        winners = self._in_blocks(X, self._choose)
        return self.classes_.take(winners)

    def _decide(self, table: Table, job: Job) -> Floats:
        scores = self._pair_scores(table, job)
        if not np.isfinite(scores).all():
            raise ValueError(
                "A score is not finite: X holds values too large for this model, or the fitted "
                "attributes are damaged. Rescale the linear columns, or fit again."
            )
        classes = len(self.classes_)
        if scores.shape[1] == 1 and classes == 2:
            return scores[:, 0]
        return _core.pairs.vote(scores, classes, job)

    def _choose(self, table: Table, job: Job) -> NDArray[Any]:
        scores = self._decide(table, job)
        return (scores > 0).view(np.int8) if scores.ndim == 1 else scores.argmax(axis=1)

    def _in_blocks(self, X: Any, compute: Callable[[Table, Job], NDArray[Any]]) -> NDArray[Any]:
        table = self._read(X)
        job = Job(count_threads(self.n_jobs))
        classes, rows = len(self.classes_), len(table.phases)
        step = max(2 * _BLOCK_SCORES // max(classes * (classes - 1), 1), 1)
        if rows <= step:
            return compute(table, job)
        blocks = (slice(start, start + step) for start in range(0, rows, step))
        return np.concatenate(
            [compute(Table(table.phases[block], table.linear[block]), job) for block in blocks]
        )
