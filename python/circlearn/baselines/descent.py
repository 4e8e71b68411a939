"""Preconditioned L-BFGS for a smooth convex function.

SciPy's judges steps by the function's value alone, so rounding stops it at a gradient near 1e-8,
and its BLAS threads contend with NumPy's between evaluations. Convexity lets the slope judge.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..base import Floats

_MEMORY = 20
_MOST_HALVINGS = 60
_SUFFICIENT = 1e-4
_ROUNDING = 1e-13

Objective = Callable[[Floats], tuple[float, Floats]]


class Descent(NamedTuple):
    point: Floats
    steps: int
    converged: bool


class _Step(NamedTuple):
    move: Floats
    change: Floats  # of the gradient
    curvature: float  # their product


def descend(
    objective: Objective,
    point: Floats,
    precondition: Callable[[Floats], Floats],
    tol: float,
    max_steps: int,
) -> Descent:
    """Stops when the gradient's norm, in the preconditioner's metric, is at most `tol`."""
    history: deque[_Step] = deque(maxlen=_MEMORY)
    value, gradient = objective(point)
    for steps in range(max_steps + 1):
        if np.vdot(gradient, precondition(gradient)) <= tol * tol:
            return Descent(point, steps, True)
        if steps == max_steps:
            break
        move = _direction(gradient, history, precondition)
        for _ in range(_MOST_HALVINGS):
            next_value, next_gradient = objective(point + move)
            slopes = float(np.vdot(gradient, move)), float(np.vdot(next_gradient, move))
            if _is_progress(value, next_value, *slopes):
                break
            move /= 2
        else:
            break
        change = next_gradient - gradient
        if (curvature := float(np.vdot(move, change))) > 0:
            history.append(_Step(move, change, curvature))
        point, value, gradient = point + move, next_value, next_gradient
    return Descent(point, steps, False)


def _is_progress(value: float, next_value: float, slope: float, next_slope: float) -> bool:
    if abs(next_value - value) > _ROUNDING * abs(value):
        return next_value <= value + _SUFFICIENT * slope
    return next_slope <= -slope / 2


def _direction(
    gradient: Floats, history: deque[_Step], precondition: Callable[[Floats], Floats]
) -> Floats:
    direction, shares = -gradient, []
    for move, change, curvature in reversed(history):
        shares.append(np.vdot(move, direction) / curvature)
        direction -= shares[-1] * change
    direction = precondition(direction)
    if history:
        _, change, curvature = history[-1]
        direction *= curvature / np.vdot(change, precondition(change))
    for (move, change, curvature), share in zip(history, reversed(shares), strict=True):
        direction += (share - np.vdot(change, direction) / curvature) * move
    return direction
