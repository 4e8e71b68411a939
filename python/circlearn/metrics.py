"""Errors for targets that are angles."""

from typing import Any

import numpy as np

from .base import read_sample_weight
from .base.labels import require_label_count
from .columns.targets import read_angles

__all__ = ["angular_error"]


def angular_error(y_true: Any, y_pred: Any, *, period: Any, sample_weight: Any = None) -> float:
    """The mean of the shorter arcs between true and predicted angles.

    It is the mean absolute error on a circle, where 350° and 10° are 20° apart.

    Parameters
    ----------
    y_true, y_pred : array of shape (n_samples,)
        In any form that a periodic column takes, such as numbers or compass points.
    period : float, "degrees", "radians", "day", "week" or "year"
        A full turn, in the angles' units.
    sample_weight : array of shape (n_samples,), optional
        Each row's weight in the mean.

    Returns
    -------
    float
        In the angles' units, from 0 to half a period. Guessing gives a quarter of a period.

    See Also
    --------
    circlearn.AngleRegressor : Predicts the angle with the least expected error.

    Examples
    --------
    >>> from circlearn.metrics import angular_error
    >>> round(angular_error([350, 90], [10, 100], period=360), 6)
    15.0
    """
    truth, turn = read_angles(y_true, period, "y_true", checked=False)
    is_number = isinstance(period, str) and np.asarray(y_pred).dtype.kind in "fiu"
    guess = read_angles(y_pred, turn if is_number else period, "y_pred", checked=False)[0]
    require_label_count(len(truth), len(guess), "y_true and y_pred")
    arcs = np.abs((guess - truth + 0.5) % 1 - 0.5)
    return turn * float(np.average(arcs, weights=read_sample_weight(sample_weight, len(arcs))))
