"""Weighted samples of bounded size that merge across partitions.

This is priority sampling: a row's key is its importance over a uniform number, and the sample is
the rows whose key passes a threshold. To stay in bounds a sample raises its threshold. A row's
chance of being in it is min(1, importance / threshold).
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..base import Floats, Ints
from ..columns import Table
from ..folds import Dependence


class Rows(NamedTuple):
    """Rows of positive weight, after column handling."""

    phases: Floats
    linear: Floats
    labels: Ints
    weights: Floats  # sample weight times class weight
    shortfalls: Floats  # 1 − y f against each other class; no columns until there is a model
    times: Floats  # one column of timestamps, or NaN, if the rows are to be validated on

    @property
    def table(self) -> Table:
        return Table.without_codes(self.phases, self.linear)

    def dependence(self) -> Dependence:
        return Dependence(self.times[:, 0])

    def take(self, rows: Any) -> "Rows":
        """`rows` is a slice or an array of positions."""
        if isinstance(rows, slice):
            return Rows._make(field[rows] for field in self)
        return Rows._make(field.T.take(rows, axis=-1).T for field in self)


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


def draw(rows: Rows, chances: Floats, seed: Sequence[int], limit: int) -> Sample:
    """Keep each row with its chance, which may exceed 1. The same seed gives the same rows."""
    keys = np.random.default_rng(seed).random(len(chances))
    np.divide(chances, np.subtract(1, keys, out=keys), out=keys)
    return _trim(Sample(rows, chances, keys, 1.0, limit))


def join(*samples: Sample) -> Sample:
    fields = zip(*(sample.rows for sample in samples), strict=True)
    return _trim(
        Sample(
            Rows._make(np.concatenate([part.T for part in field], axis=-1).T for field in fields),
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
