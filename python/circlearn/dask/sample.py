"""Weighted samples of bounded size that merge across partitions.

This is priority sampling: a row's key is its importance over a uniform number, and the sample is
the rows whose key passes a threshold. To stay in bounds a sample raises its threshold. A row's
chance of being in it is min(1, importance / threshold).
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..base import Floats, Ints
from ..columns import Table
from ..folds import Dependence


class Rows(NamedTuple):
    """Rows of positive weight, after column handling."""

    table: Table
    labels: Ints
    weights: Floats  # sample weight times class weight
    residuals: Floats  # 1 − y f against each other class; no columns until there is a model
    times: Floats  # if asked for: a column of timestamps or NaN, and one of places in the table
    values: Floats  # one column for a regressor, whose labels are all 0

    def dependence(self) -> Dependence:
        return Dependence(self.times[:, 0])

    def take(self, rows: Any) -> Rows:
        """`rows` is a slice or an array of positions."""
        if isinstance(rows, slice):
            return _combine(lambda field: field[rows], self)
        return _combine(lambda field: field.T.take(rows, axis=-1).T, self)


def _combine(combine: Callable[..., Any], *parts: Rows) -> Rows:
    """Apply a function to each of the arrays that have a row for every row."""
    arrays = ((*rows.table.parts, *rows[1:]) for rows in parts)
    phases, linear, codes, *others = map(combine, *arrays, strict=True)
    return Rows(Table(phases, linear, codes, parts[0].table.levels), *others)


def _stack(*fields: Any) -> Any:
    return np.concatenate([field.T for field in fields], axis=-1).T


class Sample(NamedTuple):
    rows: Rows
    importances: Floats
    keys: Floats
    threshold: float
    limit: int

    def inflations(self) -> Floats:
        """One over each row's chance: how many of the table's rows it stands for."""
        return np.maximum(self.threshold / self.importances, 1.0)

    def calibrated_inflations(self, class_totals: Floats) -> Floats:
        """Adjusted so that each class has its known weight, on which the intercept hinges."""
        labels, weights = self.rows.labels, self.rows.weights
        unseen = self.inflations() - 1
        missing = class_totals - np.bincount(labels, weights, len(class_totals))
        estimates = np.bincount(labels, weights * unseen, len(class_totals))
        factors = np.divide(missing, estimates, out=np.ones(len(missing)), where=estimates > 0)
        return np.asarray(1 + unseen * factors.clip(0.8, 1.25).take(labels))


def draw(
    rows: Rows, chances: Floats, seed: Sequence[int], limit: int, threshold: float = 1.0
) -> Sample:
    """Keep each row with its chance, which may exceed 1. The same seed gives the same rows.

    With a `threshold` of 0 the sample is always full, and only the chances' ratios matter.
    """
    keys = np.random.default_rng(seed).random(len(chances))
    np.divide(chances, np.subtract(1, keys, out=keys), out=keys)
    return _trim(Sample(rows, chances, keys, threshold, limit))


def join(*samples: Sample) -> Sample:
    return _trim(
        Sample(
            _combine(_stack, *(sample.rows for sample in samples)),
            np.concatenate([sample.importances for sample in samples]),
            np.concatenate([sample.keys for sample in samples]),
            max(sample.threshold for sample in samples),
            samples[0].limit,
        )
    )


def _trim(sample: Sample) -> Sample:
    rows, importances, keys, threshold, limit = sample
    kept = np.flatnonzero(keys > threshold)
    if len(kept) > limit:
        threshold = float(np.partition(keys[kept], -limit - 1)[-limit - 1])
        kept = np.flatnonzero(keys > threshold)
    if len(kept) == len(keys):
        return sample
    return Sample(rows.take(kept), importances[kept], keys[kept], threshold, limit)
