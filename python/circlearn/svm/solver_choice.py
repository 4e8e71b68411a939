"""Which solver a problem gets."""

import numpy as np

from ..base import Floats, check_choice
from ..columns import Table
from .kernels import Kernel, has_exact_features

SOLVERS = ("auto", "smo", "newton")


def choose_solver(
    solver: str,
    kernel: Kernel,
    table: Table,
    weights: Floats,
    classes: int,
    C: float,
    landmarks: int,
) -> str:
    check_choice("solver", solver, SOLVERS)
    if landmarks:
        if solver == "smo":
            raise ValueError("n_landmarks needs solver='newton' or 'auto'; got solver='smo'.")
        return "newton"
    if not has_exact_features(kernel):
        if solver == "newton":
            degree = f" of degree {kernel['degree']}" if kernel["profile"] == "power" else ""
            raise ValueError(
                f"solver='newton' cannot solve kernel={kernel['name']!r}{degree} exactly. Use "
                "solver='auto', or set n_landmarks to approximate the kernel."
            )
        return "smo"
    if solver != "auto":
        return solver
    return "newton" if 2 * np.count_nonzero(weights) / classes > 300 else "smo"
