"""The splits' held-out rows, and whether a change gains on them by more than chance."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base import Floats
from ..columns.repeats import find_cells
from .examples import Examples, differentiate
from .fitting import Fit
from .newton import sum_features

# Neighbouring rows err together, so standard errors come from this many stretches of time.
_STRETCHES = 40


class HeldOut:
    """The rows that each split tests, one split after another."""

    def __init__(self, fit: Fit) -> None:
        rows, self._fit = fit.rows, fit
        self._tested = [np.flatnonzero(on.repeat(np.diff(rows.bounds))) for on in fit.splits.test]
        every = np.concatenate(self._tested)
        self._targets = np.asfortranarray(rows.targets[every], np.float64)
        self._weights = rows.weights[every]
        self._stretches = np.minimum(rows.times[every] * _STRETCHES, _STRETCHES - 1).astype(np.intp)

    def select(self, split_scores: Sequence[NDArray[Any]]) -> Floats:
        """From each split's scores of all the rows."""
        pairs = zip(split_scores, self._tested, strict=True)
        return np.hstack([scores.T.take(rows, axis=1) for scores, rows in pairs], dtype=float).T

    def losses(self, scores: Floats) -> Floats:
        """In each stretch of time."""
        losses = differentiate(self._fit.loss, scores, self._targets, self._fit.job).losses
        return np.bincount(self._stretches, losses * self._weights, _STRETCHES).astype(np.float64)

    def present_losses(self) -> Floats:
        return self.losses(self.select(self._fit.split_scores()))


def weigh_left_out(rows: Examples) -> Floats:
    """What a fit goes without, so as not to have seen a row: that row and all its repeats.

    Where rows of the same values differ in their targets they are separate trials, and one goes.
    """
    cells, alike = find_cells(rows.table), find_cells(rows.table, rows.targets)
    are_repeats = np.bincount(cells)[cells] == np.bincount(alike)[alike]
    totals = np.bincount(cells, rows.weights)[cells]
    return np.where(are_repeats, totals, np.minimum(rows.weights, 1))


def score_left_out(fit: Fit) -> Floats:
    """Each row's scores from a least-squares fit that has not seen it."""
    rows = fit.rows
    features = sum_features(fit.design, rows.table, 1, len(fit.weights), fit.job)
    leverages = np.einsum("rw,wr->r", features, fit.hessian(1.0).solve(features.T))
    leverages = np.minimum(leverages * weigh_left_out(rows), 1 - 1e-6)[:, None]
    return np.asarray(rows.targets + (features @ fit.weights - rows.targets) / (1 - leverages))


def is_beyond_chance(gains: Floats, errors: float) -> bool:
    """Whether the stretches' mean gain is more than this many standard errors."""
    return bool(gains.mean() > errors * gains.std() / _STRETCHES**0.5)
