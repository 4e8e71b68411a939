"""`DirectionalSVC`'s kernel, learned from a table, with its solver's settings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from ..base import Job
from ..kernels.landmarks import NO_LANDMARKS, Landmarks
from .cost import choose_cost, rows_to_choose_on, starting_cost
from .exact import KernelSolution, Solver, solve_path
from .problem import PairModel, Problem
from .training import Policy, Trainer
from .validation import HeldOut, Validation

# A duality gap of 1% is close enough to compare values of C by.
_ROUGH_TOL = 1.0


@dataclass(frozen=True)
class KernelTrainer(Trainer[KernelSolution]):
    C: float | None  # None is "auto"
    solver: Solver
    landmarks: Landmarks = NO_LANDMARKS

    def train(self, problem: Problem, job: Job) -> KernelSolution:
        return self.train_path(problem, [self.C or 1.0], job)[0]

    def train_path(self, problem: Problem, Cs: Sequence[float], job: Job) -> list[KernelSolution]:
        return solve_path(problem, self.kernel, Cs, job, self.solver, self.landmarks)

    def tuned(self, problem: Problem, policy: Policy, job: Job) -> tuple[Self, HeldOut | None]:
        if self.C is not None or self.kernel["profile"] == "joint":
            return self, None
        rows, scored = rows_to_choose_on(self.kernel, problem)
        validation = Validation(
            problem, policy.dependence, policy.random_state, rows, scored_rows=scored
        )
        if not validation.has_enough_rows:
            return self, None
        rough = replace(self, solver=Solver(tol=_ROUGH_TOL, cache_size=self.solver.cache_size))

        def score(Cs: Sequence[float]) -> list[HeldOut]:
            def train(fold: Problem, job: Job) -> list[PairModel]:
                return [solution.model for solution in rough.train_path(fold, Cs, job)]

            return validation.score(train, job)

        C, held_out = choose_cost(score, starting_cost(self.kernel, problem), problem)
        return replace(self, C=C), held_out
