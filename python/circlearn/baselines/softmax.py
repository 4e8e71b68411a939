"""What the classifiers share that turn `columns.embed` into log-odds."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base import Floats, Job
from ..base.arrays import check_scores
from ..columns import Outputs, Table, TabularClassifier, embed

_BLOCK_CELLS = 2**17  # a megabyte, which stays in the processor's cache
_FEWEST_ROWS = 256


class SoftmaxModel(NamedTuple):
    """The `FittedModel` of a `SoftmaxClassifier`."""

    score: Callable[[Floats], Floats]
    outputs: Outputs
    is_additive: bool

    def raw_scores(self, table: Table, job: Job) -> Floats:
        blocks = embedded_blocks(table, len(self.outputs.labels))
        return np.vstack([check_scores(self.score(features)).T for _, features in blocks])

    def decisions(self, table: Table, job: Job) -> Floats:
        scores = self.raw_scores(table, job)
        return scores[:, 0] if scores.shape[1] == 1 else scores


class SoftmaxClassifier(TabularClassifier):
    """Scores have one row for each class, or a single row of log-odds for two classes."""

    _is_additive = True

    def fitted_model(self) -> SoftmaxModel:
        """The fitted model, for the tables that `read_table` returns."""
        labels = self.classes_.tolist()
        outputs = Outputs("pairs" if len(labels) == 2 else "classes", labels, "log-odds")
        return SoftmaxModel(self._score, outputs, self._is_additive)

    def _score(self, features: Floats) -> Floats:
        """Classes by samples, so that sums over the classes run along memory."""
        raise NotImplementedError

    def decision_function(self, X: Any) -> Floats:
        """Score each row.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Rows with the columns of training.

        Returns
        -------
        ndarray of shape (n_samples,) for two classes, else (n_samples, n_classes)
            The log-odds of `classes_[1]`; for more classes, log-probabilities up to a constant.
        """
        return self._from_scores(X, lambda scores: scores[0] if len(scores) == 1 else scores.T)

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Rows with the columns of training.

        Returns
        -------
        ndarray of shape (n_samples,)
            Labels from `classes_`.
        """
        winners = self._from_scores(X, _winners)
        return np.asarray(self.classes_.take(winners))

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Rows with the columns of training.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        return self._from_scores(X, _probabilities)

    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithms of `predict_proba`, which stay finite where it rounds to zero.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Rows with the columns of training.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        return self._from_scores(X, _log_probabilities)

    def _from_scores(self, X: Any, finish: Callable[[Floats], NDArray[Any]]) -> NDArray[Any]:
        parts = []
        for _, features in embedded_blocks(self.read_table(X), len(self.classes_)):
            parts.append(finish(check_scores(self._score(features))))
        return parts[0] if len(parts) == 1 else np.concatenate(parts)


def cached_blocks(rows: int, width: int) -> Iterator[slice]:
    """Blocks of rows small enough that work on `width` columns stays in the cache."""
    step = max(_BLOCK_CELLS // width, _FEWEST_ROWS)
    return (slice(start, start + step) for start in range(0, rows, step))


def embedded_blocks(table: Table, outputs: int) -> Iterator[tuple[slice, Floats]]:
    """The features block by block, for work that makes `outputs` numbers from each row."""
    phases, linear, _ = table.parts
    for rows in cached_blocks(len(phases), 2 * phases.shape[1] + linear.shape[1] + outputs):
        yield rows, embed(Table.without_codes(phases[rows], linear[rows]))


def direction_of(cosines: Floats, sines: Floats, periods: Floats | float) -> Floats:
    """In [0, period). A rounding error below zero reads as 0, not as a full turn."""
    turns = np.arctan2(sines, cosines) / (2 * np.pi)
    return np.asarray(np.where(np.abs(turns) < 1e-14, 0.0, turns) % 1 * periods)


def count_outputs(classes: int) -> int:
    return 1 if classes == 2 else classes


def below_best(scores: Floats) -> Floats:
    """One row for each class, shifted so that a sample's best score is 0."""
    if len(scores) == 1:
        return np.minimum(scores * [[-1.0], [1.0]], 0)
    return np.asarray(scores - scores.max(axis=0))


def _winners(scores: Floats) -> NDArray[Any]:
    return np.asarray((scores[0] > 0).view(np.int8) if len(scores) == 1 else scores.argmax(axis=0))


def _probabilities(scores: Floats) -> Floats:
    odds = np.exp(below_best(scores))
    odds /= odds.sum(axis=0)
    return odds.T


def _log_probabilities(scores: Floats) -> Floats:
    shifted = below_best(scores)
    shifted -= np.log(np.exp(shifted).sum(axis=0))
    return shifted.T
