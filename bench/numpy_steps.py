"""The steps of WaveSVC and AsymmetricKernelSVC in vectorised NumPy, for two classes."""

import numpy as np

from circlearn.base import Floats
from circlearn.columns import Table


class Adam:
    def __init__(self, size: int) -> None:
        self.mean, self.square, self.unfilled = np.zeros(size), np.zeros(size), 1.0

    def steer(self, gradient: Floats) -> Floats:
        self.unfilled *= 0.9
        self.mean = 0.9 * self.mean + 0.1 * gradient
        self.square = 0.9 * self.square + 0.1 * gradient**2
        return np.asarray(
            -self.mean / (np.sqrt(1 - self.unfilled) * (np.sqrt(self.square) + 1e-10))
        )


def pace(step: int, steps: int) -> float:
    return min(1, (step + 1) / 10) * (1 - step / steps) ** 2


def triangle_steps(table: Table, signs: Floats, start: Floats, steps: int, C: float = 1.0) -> float:
    """The lowest objective reached from `start`: amplitudes, linear weights, peaks, intercept."""
    phases, linear = table.phases.T, table.linear.T
    rows, angles, penalised = len(signs), len(phases), len(phases) + len(linear)
    deviations = np.abs(linear - linear.mean(axis=1, keepdims=True))
    sizes = np.r_[np.ones(angles), (deviations**2).sum(axis=1) / deviations.sum(axis=1)]
    point, adam, lowest = start.copy(), Adam(len(start)), np.inf
    for step in range(steps + 1):
        weights, amplitudes = point[:penalised], point[:angles]
        offsets = phases - point[penalised:-1, None]
        offsets -= np.rint(offsets)
        waves, slopes = 1 - 4 * np.abs(offsets), np.sign(offsets)
        if step % 25 == 0:
            means = np.r_[waves.mean(1), linear.mean(1), 4 * amplitudes * slopes.mean(1), 0]
            reach = 1 + np.abs(weights * sizes).max()
            turns = reach / np.maximum(4 * np.abs(amplitudes), 2 * reach)
            units = np.r_[np.minimum(reach / sizes, np.sqrt(2 * C * rows)), turns, reach]
        shortfalls = 1 - signs * (amplitudes @ waves + weights[angles:] @ linear + point[-1])
        pulls = signs * (shortfalls > 0)
        lowest = min(lowest, C * (pulls * signs) @ shortfalls + weights @ weights / 2)
        parts = waves @ pulls, linear @ pulls, 4 * amplitudes * (slopes @ pulls), [pulls.sum()]
        gradient = -np.concatenate(parts) / rows
        gradient[:penalised] += weights / (C * rows)
        move = 0.1 * pace(step, steps) * units * adam.steer(gradient - gradient[-1] * means)
        move[-1] -= move @ means
        point += move
    return float(lowest)


def asymmetric_steps(
    table: Table,
    signs: Floats,
    support: Table,
    start: Floats,
    steps: int,
    stiffness: float,
    C: float = 1.0,
) -> float:
    """The lowest objective reached from `start`: dual coefficients, then the intercept."""
    rows, (size, angles) = len(signs), support.phases.shape
    even, odd = table.linear @ support.linear.T, np.zeros((rows, size))
    for x, z in zip(table.phases.T, support.phases.T, strict=True):
        offsets = x[:, None] - z
        offsets -= np.rint(offsets)
        waves = 1 - 4 * np.abs(offsets)
        even += waves
        odd += waves * np.sign(offsets) * (np.abs(waves) < 1 - 1e-9)
    origin = np.r_[start[:-1], np.zeros(size), start[-1]]
    sizes = [size * angles + (support.linear**2).sum(), size * angles]
    units = np.r_[1 / np.repeat(sizes, size), 0.1]
    point, adam, lowest = origin.copy(), Adam(len(origin)), np.inf
    for step in range(steps + 1):
        shortfalls = 1 - signs * (even @ point[:size] + odd @ point[size:-1] + point[-1])
        pulls, drift = signs * (shortfalls > 0), (point - origin)[:-1]
        lowest = min(lowest, C * (pulls * signs) @ shortfalls + stiffness * size * drift @ drift)
        gradient = -np.r_[pulls @ even, pulls @ odd, pulls.sum()] / rows
        gradient[:-1] += 2 * stiffness * size * drift / (C * rows)
        point += pace(step, steps) * units * adam.steer(gradient)
    return float(lowest)
