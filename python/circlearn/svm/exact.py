"""The exact solvers, on a table that column handling has already read."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base import Floats, Ints, Job
from ..base.pairs import pair_members
from ..columns import Table, take_rows
from ..kernels.landmarks import NO_LANDMARKS, Landmarks
from ..kernels.model import Collapsed, CollapsedArrays, KernelModel, Scorer, expand
from ..kernels.specification import Kernel, as_kernel_reads, uses_dot_product
from .problem import Problem
from .solver_choice import choose_solver

_OPTIMAL, _ITERATION_LIMIT = 0, 1


class Solver(NamedTuple):
    """As the parameters of `DirectionalSVC`."""

    name: str = "auto"
    tol: float = 1e-3
    max_iter: int | None = None
    cache_size: float = 200.0


class Machine(TypedDict):
    """What the core returns for one C, laid out as in cpp/multiclass/machine.hpp."""

    support: Ints
    class_sizes: Ints
    coefficients: Floats
    intercepts: Floats
    objectives: Floats
    relative_gaps: Floats
    iterations: NDArray[np.int64]
    stops: Ints
    collapsed: CollapsedArrays | None


class Support(NamedTuple):
    rows: Ints  # of the table, grouped by class
    class_sizes: Ints
    coefficients: Floats  # each one's y·α against every other class, in class order

    def pairs(self) -> list[tuple[Ints, Floats]]:
        """Each pair's support rows, and their y·α."""
        ends = np.cumsum(self.class_sizes)[:-1]
        rows, betas = np.split(self.rows, ends), np.split(self.coefficients, ends)
        found = []
        for first, second in zip(*pair_members(len(rows)), strict=True):
            beta = np.concatenate([betas[first][:, second - 1], betas[second][:, first]])
            used = beta.nonzero()[0]
            found.append((np.concatenate([rows[first], rows[second]])[used], beta[used]))
        return found


class Convergence(NamedTuple):
    """For each pair of classes."""

    objectives: Floats  # ½‖w‖² + C Σ weight · hinge
    relative_gaps: Floats
    iterations: NDArray[np.int64]


class KernelSolution(NamedTuple):
    model: KernelModel
    C: float
    solver: str
    convergence: Convergence
    support: Support | None  # a fit to partitions keeps none
    warning: str | None  # why the solver stopped short, if it did


def solve_path(
    problem: Problem,
    kernel: Kernel,
    Cs: Sequence[float],
    job: Job,
    solver: Solver = Solver(),  # noqa: B008
    landmarks: Landmarks = NO_LANDMARKS,
) -> list[KernelSolution]:
    """One solution for each C, each started from the last; rising values are fastest."""
    table = as_kernel_reads(kernel, problem.table, job.threads)
    weights, count = problem.weights, len(landmarks.points)
    cost = max(Cs) * float(weights.sum()) / np.count_nonzero(weights)
    name = choose_solver(solver.name, kernel, table, weights, problem.classes, cost, count)
    machines = _core.dual.fit_path(
        kernel=kernel,
        landmarks=landmarks.points,
        whitening=landmarks.whitening,
        **problem._replace(table=table).arguments(),
        codes=table.codes,
        levels=table.levels,
        costs=np.asarray(Cs, dtype=np.float64),
        newton=name == "newton",
        tolerance=solver.tol,
        max_steps=solver.max_iter or 0,
        cache_bytes=solver.cache_size * 1e6,
        job=job,
    )
    solutions = []
    for C, machine in zip(Cs, machines, strict=True):
        support = Support(machine["support"], machine["class_sizes"], machine["coefficients"])
        intercepts = machine["intercepts"]
        scorer: Scorer
        if (arrays := machine["collapsed"]) is not None:
            scorer = collapse(arrays, kernel, intercepts, landmarks)
        else:
            points = take_rows(table, support.rows)
            scorer = expand(
                kernel, points, support.coefficients, support.class_sizes, intercepts, solver.tol
            )
        warning = _explain_stop(machine, solver._replace(name=name), kernel, table, C)
        convergence = Convergence(
            machine["objectives"], machine["relative_gaps"], machine["iterations"]
        )
        solutions.append(
            KernelSolution(KernelModel(scorer), C, name, convergence, support, warning)
        )
    return solutions


def collapse(
    arrays: CollapsedArrays, kernel: Kernel, intercepts: Floats, landmarks: Landmarks
) -> Collapsed:
    return {**arrays, "kernel": kernel, "intercepts": intercepts, "landmarks": landmarks.points}


def _explain_stop(
    machine: Machine, solver: Solver, kernel: Kernel, table: Table, C: float
) -> str | None:
    """The likeliest reason why a solver stopped before the optimum."""
    short = machine["stops"] != _OPTIMAL
    if not short.any():
        return None
    spread = float(np.abs(table.linear).max(initial=0.0))
    if solver.max_iter and (machine["stops"] == _ITERATION_LIMIT).any():
        advice = f"It reached max_iter={solver.max_iter}; raise that."
    elif uses_dot_product(kernel) and spread > 1e3:
        advice = f"A linear column has values {spread:.3g} from its mean; use scale='standard'."
    elif kernel["profile"] == "exponential" and kernel["kappa"] > 5:
        advice = f"C={C:g} with kappa={kernel['kappa']:g} is very large; lower either."
    elif C > 10:
        advice = f"C={C:g} is very large for classes that overlap; lower it."
    else:
        advice = "The weights may be very large, or tol too small for double precision."
    return (
        f"The {solver.name} solver stopped short of the optimum, with a relative duality gap of "
        f"{machine['relative_gaps'][short].max():.2g}. {advice}"
    )
