"""Data and plain-NumPy formulas for the tests of the primal and asymmetric models."""

import numpy as np

from equal_classes import equal_classes

PERIODS = {0: 360, 1: 24}


def make_rows(rows=300, classes=2, seed=0, gaps=0.0):
    """A direction, a whole hour and two numbers, with noisy labels."""
    rng = np.random.default_rng(seed)
    X = np.c_[rng.uniform(0, 360, rows), rng.integers(0, 24, rows), rng.normal(3, 2, (rows, 2))]
    signal = 2 * np.cos(np.radians(X[:, 0] - 40)) + np.cos(np.pi * X[:, 1] / 12) + X[:, 2] / 2
    signal += rng.normal(0, 0.7, rows)
    X[:, :2][rng.random((rows, 2)) < gaps] = np.nan
    return X, equal_classes(signal, classes)


def turns(X):
    return np.asfortranarray(X[:, :2] / [360, 24])


def hinge(y, scores):
    return np.maximum(0, 1 - (2 * y - 1) * scores)


def central_differences(function, point, step=1e-7):
    nudges = step * np.eye(len(point))
    return np.array([function(point + e) - function(point - e) for e in nudges]) / (2 * step)
