"""Times one estimator's calls beside its peer's, on one case."""

import statistics
import time
from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import is_classifier, is_regressor
from sklearn.linear_model import SGDClassifier
from sklearn.multiclass import OneVsOneClassifier

from circlearn.metrics import angular_error

from .harness import PAUSE
from .sweep_data import Shape, cos_sin, draw, periods_of
from .sweep_estimators import Subject

_FEWEST_TRAINING_ROWS = 200
_SCORED_ROWS = 2000
_FEWEST_RUNS = 5
_PATIENCE, _LONG_RUN = 0.025, 1.0  # seconds


class Result(NamedTuple):
    seconds: float
    peer_seconds: float
    is_scaled: bool = False  # whether the peer had fewer rows

    @property
    def gain(self) -> float:
        return self.peer_seconds / self.seconds


def compare(
    ours: Callable[[], Any],
    theirs: Callable[[], Any],
    scale: float = 1.0,
    patience: float = _PATIENCE,
) -> Result:
    """`scale` is our rows over the peer's."""
    return Result(_median(ours, patience), _median(theirs, patience) * scale, scale > 1)


def _median(run: Callable[[], Any], patience: float) -> float:
    time.sleep(PAUSE)
    times: list[float] = []
    while sum(times) < (patience if len(times) >= _FEWEST_RUNS else _LONG_RUN):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def _error(target: str, truth: Any, guesses: Any) -> str:
    if target == "class":
        return f"{np.mean(truth != guesses):.1%}"
    if target == "number":
        return f"{np.sqrt(np.mean(np.square(truth - guesses))):.3f}"
    return f"{angular_error(truth, guesses, period=360):.1f}°"


class Pair:
    """An estimator and its peer, set up for one case."""

    def __init__(self, subject: Subject, shape: Shape) -> None:
        self.subject, self.shape = subject, shape
        self.model, self.peer = deepcopy(subject.model), deepcopy(subject.peer.model)
        if not subject.takes_series:
            self.model.set_params(periods=periods_of(shape))
        if shape.classes > 2 and isinstance(self.peer, SGDClassifier):
            self.peer = OneVsOneClassifier(self.peer)

    def measure(self) -> Iterator[tuple[str, Result]]:
        training = self.shape._replace(rows=max(self.shape.rows, _FEWEST_TRAINING_ROWS))
        fit = self._time("fit", *self._draw(training, seed=0))
        if "fit" in self.subject.calls and self.shape.rows > 1:
            yield "fit", fit
        X, y = self._draw(self.shape, seed=1)
        for call in self.subject.calls:
            if call == "partial_fit":
                yield call, self._time(call, X, y)
            elif call == "inverse_transform":
                yield call, self._time(call, self.model.transform(X))
            elif call == "transform":
                self.model.transform(X[:1])  # LVQ finds its axes on first use, as PCA does in fit
                yield call, self._time(call, X)
            elif call != "fit" and (call != "fit_transform" or self.shape.rows > 1):
                yield call, self._time(call, X)

    def errors(self) -> str:
        """Ours and the peer's on new rows, once `measure` has run."""
        X, y = self._draw(self.shape._replace(rows=_SCORED_ROWS), seed=2)
        guesses = self.model.predict(X), self.peer.predict(self._encode(X))
        return " and ".join(_error(self.subject.target, np.asarray(y), own) for own in guesses)

    def _draw(self, shape: Shape, seed: int) -> tuple[Any, Any]:
        return draw(shape, series=self.subject.takes_series, target=self.subject.target, seed=seed)

    def _encode(self, X: Any) -> Any:
        predicts = is_classifier(self.model) or is_regressor(self.model)
        return cos_sin(X) if predicts and not self.subject.takes_series else X

    def _time(self, call: str, X: Any, *labels: Any) -> Result:
        nearest = (call, "decision_function", "predict_proba")
        ours = getattr(self.model, call)
        theirs = next(getattr(self.peer, name) for name in nearest if hasattr(self.peer, name))
        rows = min(len(X), self.subject.peer.rows)
        X_peer, *peer_labels = (given[:rows] for given in (X, *labels))
        return compare(
            lambda: ours(X, *labels),
            lambda: theirs(self._encode(X_peer), *peer_labels),
            len(X) / rows,
        )
