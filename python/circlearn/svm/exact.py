"""The exact solvers, on a table that column handling has already read."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning

from .. import _core
from ..base import Floats, Ints, Job
from ..base.warn import warn
from ..columns import Table
from ..kernels.landmarks import NO_LANDMARKS, Landmarks
from ..kernels.specification import Kernel, uses_dot_product
from .solver_choice import choose_solver

_OPTIMAL, _ITERATION_LIMIT = 0, 1


class Machine(NamedTuple):
    """One SVM for each pair of classes, whose score is positive for the pair's second class."""

    solver: str
    support: Ints  # rows of the table, grouped by class
    class_sizes: Ints
    coefficients: Floats  # each support vector's y·α against every other class, in class order
    intercepts: Floats
    objectives: Floats  # ½‖w‖² + C Σ weight · hinge
    relative_gaps: Floats
    iterations: NDArray[np.int64]
    stops: Ints
    collapsed: dict[str, NDArray[Any]] | None  # the arrays of cpp/additive/collapsed.hpp

    def pairs(self) -> list[tuple[Ints, Floats, float]]:
        """Each pair's support rows, their y·α, and its intercept."""
        ends = np.cumsum(self.class_sizes)[:-1]
        rows, betas = np.split(self.support, ends), np.split(self.coefficients, ends)
        found = []
        classes = combinations(range(len(rows)), 2)
        for (first, second), intercept in zip(classes, self.intercepts.tolist(), strict=True):
            beta = np.concatenate([betas[first][:, second - 1], betas[second][:, first]])
            used = beta.nonzero()[0]
            found.append((np.concatenate([rows[first], rows[second]])[used], beta[used], intercept))
        return found


def solve_path(
    table: Table,
    labels: Ints,
    weights: Floats,
    classes: int,
    kernel: Kernel,
    Cs: Sequence[float],
    job: Job,
    *,
    solver: str = "auto",
    tol: float = 1e-3,
    max_iter: int | None = None,
    cache_size: float = 200.0,
    landmarks: Landmarks = NO_LANDMARKS,
) -> list[Machine]:
    """One machine for each C, each started from the last; rising values are fastest.

    Rows of weight 0 are left out. Linear columns should be centred.
    """
    solver = choose_solver(solver, kernel, table, weights, classes, max(Cs), len(landmarks.points))
    costs = np.asarray(Cs, dtype=np.float64)
    problem = (landmarks.points, landmarks.whitening, table.phases, table.linear, labels, weights)
    newton, steps = solver == "newton", max_iter or 0
    path = _core.dual.fit_path(
        kernel, *problem, classes, costs, newton, tol, steps, cache_size * 1e6, job
    )
    return [Machine(solver, **arrays) for arrays in path]


def solve_exact(
    table: Table,
    labels: Ints,
    weights: Floats,
    classes: int,
    kernel: Kernel,
    C: float,
    job: Job,
    **options: Any,
) -> Machine:
    """`solve_path` for one C."""
    return solve_path(table, labels, weights, classes, kernel, [C], job, **options)[0]


def warn_if_short(
    machine: Machine, kernel: Kernel, table: Table, C: float, max_iter: int | None
) -> None:
    """Name the likeliest reason why a solver stopped before the optimum."""
    short = machine.stops != _OPTIMAL
    if not short.any():
        return
    spread = float(np.abs(table.linear).max(initial=0.0))
    if max_iter and (machine.stops == _ITERATION_LIMIT).any():
        advice = f"It reached max_iter={max_iter}; raise that."
    elif uses_dot_product(kernel) and spread > 1e3:
        advice = f"A linear column has values {spread:.3g} from its mean; use scale='standard'."
    elif kernel["profile"] == "exponential" and kernel["kappa"] > 5:
        advice = f"C={C:g} with kappa={kernel['kappa']:g} is very large; lower either."
    elif C > 10:
        advice = f"C={C:g} is very large for classes that overlap; lower it."
    else:
        advice = "The weights may be very large, or tol too small for double precision."
    warn(
        f"The {machine.solver} solver stopped short of the optimum, with a relative duality gap of "
        f"{machine.relative_gaps[short].max():.2g}. {advice}",
        ConvergenceWarning,
    )
