"""Exact solutions for the non-convex and fine-tuned models to start from."""

from itertools import combinations

from ..base import Floats, Ints, Job, Targets
from ..columns import Table
from .exact import solve_exact, warn_if_short
from .kernels import make_kernel


def exact_pairs(
    table: Table, targets: Targets, kernel_name: str, C: float, job: Job
) -> list[tuple[Ints, Floats, float]]:
    """Each pair's support rows, signed dual coefficients and intercept."""
    kernel, classes = make_kernel(kernel_name), len(targets.classes)
    machine = solve_exact(table, targets.labels, targets.weights, classes, kernel, C, job)
    warn_if_short(machine, kernel, table, C, None)
    pairs = zip(combinations(range(classes), 2), machine.intercepts.tolist(), strict=True)
    return [(*machine.pair(*pair), intercept) for pair, intercept in pairs]
