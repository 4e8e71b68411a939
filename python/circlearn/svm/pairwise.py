"""The one-vs-one front that every support vector classifier shares."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .. import _core
from ..base import (
    Floats,
    Job,
    Targets,
    all_or_nothing,
    check_flag,
    count_threads,
    job_part,
    start_job,
)
from ..base.overflow import check_scores
from ..columns import Table, TabularClassifier, take_rows
from .calibration import fit_calibration
from .calibration_folds import FOLDS
from .pairs import row_blocks

_SIGNS = np.array([-1.0, 1.0])


def _wants_probabilities(model: "PairwiseSVC") -> bool:
    if not model.probability:
        raise AttributeError("Probabilities need probability=True.")
    return True


class PairwiseSVC(TabularClassifier):
    """Fits and scores one binary model for each pair of classes.

    Pairs run (0, 1), (0, 2), ..., (1, 2), ..., and a positive score means the pair's second class.
    Subclasses have the parameters `probability`, `random_state`, `n_jobs` and `verbose`.
    """

    def _fit_pairs(self, table: Table, targets: Targets, job: Job) -> None:
        """Set the fitted attributes, as new objects. Rows of weight 0 must have no influence."""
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
        calibrated = check_flag("probability", self.probability)
        table, targets = self._read_training(X, y, sample_weight, centre=True)
        with start_job(self.n_jobs, self.verbose, type(self).__name__) as job:
            share = 1 / (FOLDS + 1) if calibrated else 1
            self._fit_pairs(table, targets, job_part(job, 0, share))
            if calibrated:
                self.calibration_ = fit_calibration(self, table, targets, job_part(job, share, 1))
        return self

    def decision_function(self, X: Any) -> Floats:
        """Scores of shape (n_samples,) for two classes, else (n_samples, n_classes).

        With two classes, a positive score means `classes_[1]`. With more, a class scores its
        one-vs-one votes plus a confidence within ±1/3, which breaks ties. With `probability=True`
        the scores are log-odds for two classes, and log-probabilities for more.
        """
        return self._in_blocks(X, self._decide)

    def predict(self, X: Any) -> NDArray[Any]:
        """The class with the highest score, which is also the most probable one."""
        winners = self._in_blocks(X, self._choose)
        return np.asarray(self.classes_.take(winners))

    @available_if(_wants_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """Probabilities of shape (n_samples, n_classes), in the order of `classes_`."""
        scores = self._calibrated_scores(X)
        return np.asarray(expit(scores[:, None] * _SIGNS) if scores.ndim == 1 else np.exp(scores))

    @available_if(_wants_probabilities)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithms of `predict_proba`, finite even where a probability rounds to 0."""
        scores = self._calibrated_scores(X)
        return np.asarray(log_expit(scores[:, None] * _SIGNS) if scores.ndim == 1 else scores)

    def _calibrated_scores(self, X: Any) -> Floats:
        if not hasattr(self, "calibration_"):
            advice = "This %(name)s has not been fitted with probability=True. Call fit."
            check_is_fitted(self, "calibration_", msg=advice)
        return self.decision_function(X)

    def _decide(self, table: Table, job: Job) -> Floats:
        scores, classes = self._pair_scores(table, job), len(self.classes_)
        if hasattr(self, "calibration_"):
            scores = _core.pairs.calibrate(check_scores(scores), self.calibration_, classes, job)
        elif classes != 2 or scores.shape[1] != 1:
            # There are fewer votes than scores to check, and a score that is not finite spoils two.
            scores = check_scores(_core.pairs.vote(scores, classes, job))
        else:
            check_scores(scores)
        return scores[:, 0] if classes == 2 else scores

    def _choose(self, table: Table, job: Job) -> NDArray[Any]:
        scores = self._decide(table, job)
        return (scores > 0).view(np.int8) if scores.ndim == 1 else scores.argmax(axis=1)

    def _in_blocks(self, X: Any, compute: Callable[[Table, Job], NDArray[Any]]) -> NDArray[Any]:
        table = self._read(X)
        job = Job(count_threads(self.n_jobs))
        blocks = row_blocks(len(table.phases), len(self.classes_))
        if len(blocks) <= 1:
            return compute(table, job)
        return np.concatenate([compute(take_rows(table, block), job) for block in blocks])
