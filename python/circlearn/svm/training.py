"""The steps around every SVM's solver: rare classes and C before it, calibration after it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..base import Floats, Job, job_part
from ..base.pairs import count_pairs
from ..folds import Dependence
from ..kernels.specification import Kernel
from .problem import PairModel, Problem, Solution
from .rare_classes import choose_rebalanced, draw_pilot, even_balance, even_odds_shifts, is_uneven
from .scored import score_rows
from .validation import HeldOut, Validation

# Of each class. A sum of curves changes too little beyond this to matter to a sigmoid.
_CALIBRATION_ROWS = 50_000
_PLANNING_SHARE = 0.6  # of the progress bar


class Policy(NamedTuple):
    rebalance: bool  # class_weight="auto"
    calibrate: bool  # probability=True
    random_state: Any
    dependence: Dependence = Dependence()


@dataclass(frozen=True)
class Trainer[SolutionT: Solution](ABC):
    """A solver with its settings checked. It changes nothing, so it can train on any rows."""

    kernel: Kernel  # its own, or the nearest to its kind of model

    @abstractmethod
    def train(self, problem: Problem, job: Job) -> SolutionT: ...

    def tuned(self, problem: Problem, policy: Policy, job: Job) -> tuple[Self, HeldOut | None]:
        """With any open setting chosen, and the held-out scores that chose it."""
        return self, None


class Adjustment(NamedTuple):
    """For each pair of classes."""

    rebalanced: NDArray[np.bool_]
    shifts: Floats  # to add to the intercepts
    calibration: Floats | None  # the slope and offset from shifted score to log-odds


class Plan[SolutionT: Solution](NamedTuple):
    trainer: Trainer[SolutionT]
    problem: Problem  # with its balance
    policy: Policy
    rebalanced: NDArray[np.bool_]
    pilot: Problem | None  # a small sample, if some classes are rare
    held_out: HeldOut | None

    def adjust(self, model: PairModel, job: Job) -> Adjustment:
        """For a model of this plan's problem."""
        rebalanced, job = self.rebalanced, Job(job.threads)
        if self.held_out is not None and (self.policy.calibrate or rebalanced.any()):
            scored = self.held_out.as_from(model, job)
        elif self.pilot is not None and rebalanced.any():
            scored = score_rows(model, self.pilot, job)
        else:
            return Adjustment(rebalanced, np.zeros(len(rebalanced)), None)
        sigmoids = scored.fit_sigmoids(job)
        shifts = even_odds_shifts(scored, sigmoids) * rebalanced
        sigmoids[:, 1] -= sigmoids[:, 0] * shifts
        return Adjustment(rebalanced, shifts, sigmoids if self.policy.calibrate else None)


def plan_training[SolutionT: Solution](
    trainer: Trainer[SolutionT], problem: Problem, policy: Policy, job: Job
) -> Plan[SolutionT]:
    """Settle all that needs held-out rows. `problem` may be a sample that stands for a table."""
    pilot, rebalanced = None, np.zeros(count_pairs(problem.classes), np.bool_)
    if policy.rebalance and is_uneven(totals := problem.class_totals()):
        drawn = draw_pilot(problem, policy.dependence, policy.random_state)
        rebalanced = choose_rebalanced(trainer.kernel, drawn, job_part(job, 0, 0.1))
        problem, pilot = problem._replace(balance=even_balance(totals, rebalanced)), drawn.sample
    tuned, held_out = trainer.tuned(problem, policy, job_part(job, 0.1, 1))
    if policy.calibrate and held_out is None:
        rows = np.inf if trainer.kernel["profile"] == "joint" else _CALIBRATION_ROWS
        validation = Validation(problem, policy.dependence, policy.random_state, rows)
        (held_out,) = validation.score(
            lambda fold, job: [tuned.train(fold, job).model], job_part(job, 0.1, 1)
        )
    return Plan(tuned, problem, policy, rebalanced, pilot, held_out)


def train[SolutionT: Solution](
    trainer: Trainer[SolutionT], problem: Problem, policy: Policy, job: Job
) -> tuple[SolutionT, Adjustment]:
    plan = plan_training(trainer, problem, policy, job_part(job, 0, _PLANNING_SHARE))
    done = 0.0 if plan.held_out is None else _PLANNING_SHARE
    solution = plan.trainer.train(plan.problem, job_part(job, done, 1))
    return solution, plan.adjust(solution.model, job)
