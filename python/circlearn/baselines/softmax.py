"""Labels and probabilities for the classifiers whose scores are log-odds."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base import Floats
from ..base.overflow import check_scores
from ..columns import TabularClassifier
from .features import embedded_blocks


class SoftmaxClassifier(TabularClassifier):
    """Scores have one row for each class, or a single row of log-odds for two classes."""

    def _score(self, features: Floats) -> Floats:
        """Classes by samples, so that sums over the classes run along memory."""
        raise NotImplementedError

    def decision_function(self, X: Any) -> Floats:
        """The log-odds of `classes_[1]`; for more classes, log-probabilities up to a constant."""
        return self._from_scores(X, lambda scores: scores[0] if len(scores) == 1 else scores.T)

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row."""
        winners = self._from_scores(X, _winners)
        return self.classes_.take(winners)

    def predict_proba(self, X: Any) -> Floats:
        """Probabilities of shape (n_samples, n_classes), in the order of `classes_`."""
        return self._from_scores(X, _probabilities)

    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithms of `predict_proba`, which stay finite where it rounds to zero."""
        return self._from_scores(X, _log_probabilities)

    def _from_scores(self, X: Any, finish: Callable[[Floats], NDArray[Any]]) -> NDArray[Any]:
        parts = []
        for _, features in embedded_blocks(self._read(X), len(self.classes_)):
            parts.append(finish(check_scores(self._score(features))))
        return parts[0] if len(parts) == 1 else np.concatenate(parts)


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
