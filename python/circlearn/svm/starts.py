"""Exact solutions for the non-convex and fine-tuned models to start from."""

from ..base import Job, Targets
from ..columns import Table
from ..kernels.specification import make_kernel
from .exact import Machine, solve_exact, warn_if_short


def exact_start(table: Table, targets: Targets, kernel_name: str, C: float, job: Job) -> Machine:
    kernel, classes = make_kernel(kernel_name), len(targets.classes)
    machine = solve_exact(table, targets.labels, targets.weights, classes, kernel, C, job)
    warn_if_short(machine, kernel, table, C, None)
    return machine
