"""What every SVM trains on, and what the steps that they share need from each of them."""

from typing import Any, NamedTuple, Protocol, TypedDict

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base import Floats, Ints, Job
from ..columns import Table, take_rows


class ProblemArguments(TypedDict):
    phases: Floats
    linear: Floats
    labels: Ints
    weights: Floats
    classes: int
    balance: Floats | None


class Problem(NamedTuple):
    """One binary problem for each pair of classes. Rows of weight 0 have no influence."""

    table: Table  # with its linear columns centred
    labels: Ints
    weights: Floats  # sample weight times class weight
    classes: int
    # Entry (a, b) multiplies the weights of class a in its pair with class b.
    balance: Floats | None = None
    times: Floats | None = None  # without them, the rows' order stands for time

    def class_totals(self) -> Floats:
        return np.bincount(self.labels, self.weights, self.classes).astype(np.float64)

    def with_totals(self, totals: Floats) -> Problem:
        """With each class's weights scaled to that sum."""
        return self._replace(weights=self.weights * (totals / self.class_totals())[self.labels])

    def take(self, rows: NDArray[np.integer[Any]]) -> Problem:
        table, labels, weights = take_rows(self.table, rows), self.labels[rows], self.weights[rows]
        times = None if self.times is None else self.times[rows]
        return self._replace(table=table, labels=labels, weights=weights, times=times)

    def arguments(self) -> ProblemArguments:
        """As the core's solvers name them."""
        return ProblemArguments(
            phases=self.table.phases,
            linear=self.table.linear,
            labels=self.labels,
            weights=self.weights,
            classes=self.classes,
            balance=self.balance,
        )


class PairModel(Protocol):
    """One binary model for each pair of classes, positive for the pair's second class."""

    @property
    def is_additive(self) -> bool:
        """Whether a score is an intercept plus one term for each column."""

    def scores(self, table: Table, job: Job) -> Floats:
        """Rows by pairs, in Fortran order."""


class Solution(Protocol):
    """A model, with whatever else its estimator reports."""

    @property
    def model(self) -> PairModel: ...


def check_trained(values: Floats) -> Floats:
    """Refuses a model whose training overflowed, in the core's own words."""
    if not np.isfinite(values).all():
        raise ValueError(_core.dual.OVERFLOWED)
    return values
