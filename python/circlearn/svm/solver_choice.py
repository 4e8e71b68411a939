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
    rows = 2 * np.count_nonzero(weights) / classes
    return "smo" if _smo_is_faster(kernel, table, rows, C) else "newton"


def _smo_is_faster(kernel: Kernel, table: Table, rows: float, C: float) -> bool:
    """For a pair of classes with this many rows. The constants come from `python -m bench auto`.

    Newton's steps cost more with every curve, and pay only once the rows outnumber the features.
    SMO's steps multiply with C where the kernel has few features to fit the rows with.
    """
    angles, linear = table.phases.shape[1], table.linear.shape[1]
    curves = (kernel["wave"] == "triangle") * angles + kernel["ranked"] * linear
    dots = 0 if kernel["ranked"] else linear
    harmonics = 2 * len(kernel["harmonics"]) * angles
    for_curves = min(60 * curves**2, 400 * curves)
    if not dots + harmonics:
        return bool(rows < for_curves * C**0.25)
    for_curves //= 2
    for_features = dots + 2 * harmonics
    if rows >= for_curves + for_features:
        return False
    stiffness = C * kernel["harmonics"].sum()
    if dots:
        stiffness = max(stiffness, C * min(np.abs(table.linear).mean(axis=0).max(), 1e9) ** 2)
    return bool(stiffness < 1e3 and rows < for_curves / max(stiffness, 1) + for_features)
