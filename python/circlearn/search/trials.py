"""One task of a search: one kernel on one fold, solved along C and scored at each."""

import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import NotFittedError

from ..base import Job
from ..base.labels import place_classes
from ..base.targets import weigh_classes
from ..base.tasks import CancelFlag
from ..svm.directional import DirectionalSVC
from ..svm.exact import KernelSolution
from ..svm.one_vs_one import OneVsOneModel
from ..svm.rare_classes import fixed_class_weight
from ..svm.training import Adjustment, plan_training
from .folds import Fold
from .grid import Parameters
from .scoring import Scoring, call_scorer, default_score

# A sample's C is raised to stand for its fold's, but not past this, where solvers slow down.
_LARGEST_RAISED_C = 100.0


class Trial(NamedTuple):
    params: Parameters  # all but C
    Cs: list[float]
    scorer: Scoring | None
    by_rank: bool  # as in `default_score`


class Outcome(NamedTuple):
    score: float
    fit_time: float  # an equal share of the path's
    score_time: float
    converged: bool


def run_trial(fold: Fold, trial: Trial, threads: int, flag: CancelFlag) -> list[Outcome]:
    with flag.watching():
        return _score_path(fold, trial, Job(threads, flag))


def _score_path(fold: Fold, trial: Trial, job: Job) -> list[Outcome]:
    start = time.perf_counter()
    template = DirectionalSVC(**trial.params, n_jobs=job.threads)
    trainer = template.make_trainer(fold.train, fold.targets.kept_sample_weight(), job)
    policy = template.make_policy(fold.dependence)
    plan = plan_training(replace(trainer, C=1.0), fold.train, policy._replace(calibrate=False), job)
    # A sum of curves is as smooth on a sample as on all rows if their total costs are the same.
    raised = 1.0 if trainer.kernel["profile"] == "joint" else fold.inflation
    Cs = [min(C * raised, max(C, _LARGEST_RAISED_C)) for C in trial.Cs]
    distinct = sorted(set(Cs))
    path = trainer.train_path(plan.problem, distinct, job)
    fit_time = (time.perf_counter() - start) / len(Cs)

    def score(solution: KernelSolution) -> float:
        adjustment = plan.adjust(solution.model, job)
        if trial.scorer is None:
            return _score_by_default(solution, adjustment, fold, trial, job)
        try:
            return _score_estimator(solution, adjustment, fold, trial, trial.scorer, job)
        except NotFittedError:
            # Calibration costs more fits, so it waits for a scorer that needs it.
            calibrated = plan_training(replace(trainer, C=solution.C), fold.train, policy, job)
            adjustment = calibrated.adjust(solution.model, job)
            return _score_estimator(solution, adjustment, fold, trial, trial.scorer, job)

    outcomes = {}
    for solution in path:
        start = time.perf_counter()
        found, converged = score(solution._replace(warning=None)), solution.warning is None
        outcomes[solution.C] = Outcome(found, fit_time, time.perf_counter() - start, converged)
    return [outcomes[C] for C in Cs]


def _score_estimator(
    solution: KernelSolution,
    adjustment: Adjustment,
    fold: Fold,
    trial: Trial,
    scorer: Scoring,
    job: Job,
) -> float:
    model = DirectionalSVC(**(trial.params | {"C": solution.C}), n_jobs=job.threads)
    model.set_schema(fold.columns, fold.targets.classes, fold.targets.class_weight)
    model.set_solution(solution, adjustment)
    return call_scorer(scorer, model, fold.X_test, fold.y_test, fold.test_weight)


def _score_by_default(
    solution: KernelSolution, adjustment: Adjustment, fold: Fold, trial: Trial, job: Job
) -> float:
    """Rows weigh what they would in training, or the search would undo `class_weight`."""
    targets = fold.targets
    labels = place_classes(fold.classes, targets.classes)[fold.test_labels]
    weights = np.ones(len(labels)) if fold.test_weight is None else fold.test_weight
    totals = np.bincount(fold.test_labels, weights, len(fold.classes)).astype(np.float64)
    class_weight = fixed_class_weight(trial.params["class_weight"])
    weights = weights * weigh_classes(class_weight, fold.classes, totals)[fold.test_labels]
    model = OneVsOneModel(solution.model.shifted(adjustment.shifts), targets.classes)
    return default_score(model, fold.test, labels, weights, trial.by_rank, job)
