"""One task of a search: one kernel on one fold, solved along C and scored at each."""

import copy
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..base import Floats, Job
from ..base.warn import warn
from ..columns import Table
from ..svm.calibration import fit_calibration
from ..svm.directional import DirectionalSVC
from ..svm.exact import solve_path
from .brake import Brake
from .folds import Fold

Scoring = Callable[..., Any]


class Outcome(NamedTuple):
    score: float
    fit_time: float  # an equal share of the path's
    score_time: float
    converged: bool


class FoldSVC(DirectionalSVC):
    """What a scorer is given: a fitted model that has already read the held-out rows."""

    _fold: Fold
    _job: Job
    _calibrated: "FoldSVC | None" = None

    def _read(self, X: Any) -> Table:
        return self._fold.test if X is self._fold.X_test else super()._read(X)

    def _pair_scores(self, table: Table, job: Job) -> Floats:
        return super()._pair_scores(table, self._job)

    def predict_proba(self, X: Any) -> Floats:
        return np.exp(self.predict_log_proba(X))

    def predict_log_proba(self, X: Any) -> Floats:
        """Calibration costs five more fits, so it waits for a scorer that needs it."""
        if not self.probability:
            raise ValueError("This scoring needs probabilities. Set probability=True.")
        if self._calibrated is None:
            model, fold = copy.copy(self), self._fold
            model.calibration_ = fit_calibration(model, fold.train, fold.targets, self._job)
            self._calibrated = model
        return np.asarray(super(FoldSVC, self._calibrated).predict_log_proba(X))


def run_trial(
    fold: Fold,
    params: dict[str, Any],
    Cs: list[float],
    scorer: Scoring | None,
    threads: int,
    brake: Brake,
) -> list[Outcome]:
    """`params` are those of `DirectionalSVC`. No scorer means accuracy."""
    with brake.watching():
        return _score_path(fold, params, Cs, scorer, Job(threads, brake))


def _score_path(
    fold: Fold, params: dict[str, Any], Cs: list[float], scorer: Scoring | None, job: Job
) -> list[Outcome]:
    start = time.perf_counter()
    blank = _blank_model(fold, params, job)
    kernel, table, landmarks = blank._prepare_kernel(fold.train, fold.targets, job)
    problem = table, fold.targets.labels, fold.targets.weights, len(fold.targets.classes)
    path = solve_path(*problem, kernel, Cs, job, landmarks=landmarks, **blank._solver_options())
    fit_time = (time.perf_counter() - start) / len(Cs)

    outcomes = []
    for C, machine in zip(Cs, path, strict=True):
        start = time.perf_counter()
        model = copy.copy(blank)
        model.C = C
        model._adopt(machine, kernel, table, landmarks)
        if scorer is None:
            score = _accuracy(model, fold)
        else:
            score = call_scorer(scorer, model, fold.X_test, fold.y_test, fold.test_weight)
        score_time = time.perf_counter() - start
        outcomes.append(Outcome(score, fit_time, score_time, not machine.stops.any()))
    return outcomes


def call_scorer(scorer: Scoring, model: Any, X: Any, y: Any, sample_weight: Any) -> float:
    try:
        weighing = {} if sample_weight is None else {"sample_weight": sample_weight}
        score = scorer(model, X, y, **weighing)
    except ValueError as error:
        if "pos_label" not in str(error) and "labels" not in str(error):
            raise
        raise ValueError(
            f"The scorer failed: {error} Build it with sklearn.metrics.make_scorer, and give that "
            f"pos_label or labels from the classes {model.classes_.tolist()}."
        ) from error
    except TypeError as error:
        if sample_weight is None or "sample_weight" not in str(error):
            raise
        warn(
            "The scorer takes no sample_weight, so every row counts equally in its scores.",
        )
        score = scorer(model, X, y)
    if np.ndim(score) or np.asarray(score).dtype.kind not in "biuf":
        raise ValueError(f"scoring must return one number; got {score!r}.")
    return float(score)


def _blank_model(fold: Fold, params: dict[str, Any], job: Job) -> FoldSVC:
    model = FoldSVC(**params, n_jobs=job.threads)
    model._fold, model._job = fold, job
    model.classes_, model.class_weight_ = fold.targets.classes, fold.targets.class_weight
    model.columns_, model.n_features_in_ = fold.columns, len(fold.columns["turns"])
    names = fold.columns["names"]
    if names is not None and all(isinstance(name, str) for name in names):
        model.feature_names_in_ = np.array(names, dtype=object)
    return model


def _accuracy(model: FoldSVC, fold: Fold) -> float:
    """Rows weigh what they would in training, or the search would undo `class_weight`."""
    weights = np.ones(len(fold.y_test)) if fold.test_weight is None else fold.test_weight
    if model.class_weight is not None:
        # A class that the fold did not train on is missed by every candidate, whatever it weighs.
        classes = np.searchsorted(model.classes_, fold.y_test)
        weights = weights * model.class_weight_.take(classes, mode="clip")
    return float(np.average(model.predict(fold.X_test) == fold.y_test, weights=weights))
