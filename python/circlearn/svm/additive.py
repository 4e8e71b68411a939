"""What the models that add up one term for each column share."""

from typing import NamedTuple

import numpy as np

from ..base import Floats, Job
from ..kernels.specification import Kernel
from .exact import KernelSolution, solve_path
from .pairwise import PairwiseSVC
from .problem import Problem, Solution, check_trained


class LinearPart(NamedTuple):
    weights: Floats  # pairs by linear columns
    intercepts: Floats  # for centred columns


class AdditiveSVC[SolutionT: Solution](PairwiseSVC[SolutionT]):
    """Scores are `intercept_` + linear columns · `coef_` + one term for each periodic column.

    An unknown angle adds 0, so scoring a table with a single known column gives that column's term.
    Solvers see centred linear columns, to keep their digits; `intercept_` is for uncentred ones.
    """

    def _store_linear_part(self, part: LinearPart, shifts: Floats) -> None:
        intercept = part.intercepts + shifts - part.weights @ self.columns_["centre"]
        self.coef_, self.intercept_ = np.ascontiguousarray(part.weights), check_trained(intercept)

    def _linear_part(self) -> LinearPart:
        return LinearPart(self.coef_, self.intercept_ + self.coef_ @ self.columns_["centre"])


def exact_start(problem: Problem, kernel: Kernel, C: float, job: Job) -> KernelSolution:
    """For the non-convex and fine-tuned models to start from."""
    return solve_path(problem, kernel, [C], job)[0]
