"""Which solver a problem gets."""

from itertools import accumulate

import numpy as np

from ..base import Floats, check_choice
from ..columns import Table
from ..kernels.specification import Kernel, has_exact_features

SOLVERS = ("auto", "smo", "newton")
# Past this many rows Newton's steps are no dearer for having many curves, while SMO's rows of the
# kernel matrix outgrow the processor's cache.
_CACHED_ROWS = 4000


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
    is_faster = _smo_is_faster(kernel, table, rows, C) and not _smo_stalls(kernel, table, rows, C)
    return "smo" if is_faster else "newton"


def _smo_is_faster(kernel: Kernel, table: Table, rows: float, C: float) -> bool:
    """For a pair of classes with this many rows. The constants come from `python -m bench auto`.

    Newton's steps cost more with every curve, and pay only once the rows outnumber the features.
    SMO's steps multiply with C where the kernel has few features to fit the rows with.
    """
    angles, linear = table.phases.shape[1], table.linear.shape[1]
    curves = (kernel["wave"] == "triangle") * angles + kernel["ranked"] * linear
    dots = (0 if kernel["ranked"] else linear) + len(table.levels)
    harmonics = 2 * len(kernel["harmonics"]) * angles
    for_curves = min(60 * curves**2, 400 * curves)
    if not dots + harmonics:
        return bool(rows < min(for_curves * C**0.25, _CACHED_ROWS))
    for_curves = min(for_curves // 2, _CACHED_ROWS)
    for_features = dots + 2 * harmonics
    if rows >= for_curves + for_features:
        return False
    stiffness = C * float(kernel["harmonics"].sum())
    if linear and not kernel["ranked"]:
        stiffness = max(stiffness, C * min(np.abs(table.linear).mean(axis=0).max(), 1e9) ** 2)
    return bool(stiffness < 1e3 and rows < for_curves / max(stiffness, 1) + for_features)


def _smo_stalls(kernel: Kernel, table: Table, rows: float, C: float) -> bool:
    """Curves over few values, such as hours and compass points, are in effect few features."""
    angles = table.phases.T if kernel["wave"] == "triangle" else ()
    curves = [*angles, *(table.linear.T if kernel["ranked"] else ())]
    if not curves or (rows < 500 and C * rows * len(curves) ** 2 < 1e4):
        return False
    # The plain triangle ties each value to its opposite.
    share = 0.5 if kernel["degree"] == 1 and len(angles) else 1.0
    features = accumulate(share * (len(np.unique(column)) - 1) for column in curves)
    return all(count < 0.35 * rows for count in features)
