"""The training rows, grouped into the parts of which every split's two sides are made."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base import Floats, Job
from ..folds import Rows
from .coordinates import Coordinates


class Loss(NamedTuple):
    """As in cpp/solvers/smooth/loss.hpp."""

    name: str
    quantile: float = 0.5
    width: float = 1.0

    @property
    def is_quadratic(self) -> bool:
        return self.name == "squared_error"

    @property
    def is_categorical(self) -> bool:
        return self.name in ("logistic", "multinomial")

    @property
    def has_constant_curvature(self) -> bool:
        return self.name in ("squared_error", "gamma")

    @property
    def damping(self) -> float:
        """The share of the mean curvature that every row gains, lest a step run into the others."""
        return 0.2 if self.name == "quantile" else 0.01

    @property
    def usual_log_size(self) -> float:
        """Of all the curves' prior variance."""
        return 0.0 if self.is_categorical else 1.0

    def dispersion(self, mean_loss: float, outputs: int) -> float:
        """The loss that is worth one nat of likelihood."""
        if self.is_categorical:
            return 1.0
        return max(mean_loss if self.name == "quantile" else 2 * mean_loss / min(outputs, 2), 1e-9)


class Derivatives(NamedTuple):
    """Of each row's loss in its scores, without its weight."""

    losses: Floats
    slopes: Floats
    curvatures: Floats


def differentiate(loss: Loss, scores: Floats, targets: NDArray[Any], job: Job) -> Derivatives:
    return Derivatives(
        *_core.smooth.differentiate(loss=loss, scores=scores, targets=targets, job=job)
    )


class Examples(NamedTuple):
    """The arrays have one precision, and Fortran order."""

    table: Coordinates
    targets: Coordinates
    weights: Coordinates
    times: NDArray[np.float32]  # each row's place in time, from 0 to 1
    bounds: list[int]  # part k runs from bounds[k] up to bounds[k + 1]

    def take(self, rows: Rows, inflations: Floats | float = 1.0) -> Examples:
        """`rows` rise."""
        table, targets = (part.T.take(rows, axis=1).T for part in (self.table, self.targets))
        weights = (self.weights[rows] * inflations).astype(table.dtype)
        return Examples(
            table, targets, weights, self.times[rows], np.searchsorted(rows, self.bounds).tolist()
        )

    def draw(
        self, count: int, random: np.random.Generator, importances: Any = 1.0
    ) -> tuple[Rows, Floats]:
        """About `count` rows, in proportion to weight × importance, and one over their chances."""
        if len(self.weights) <= count:
            return np.arange(len(self.weights)), np.ones(len(self.weights))
        sizes = self.weights * importances
        scale = count / sizes.sum(dtype=np.float64)
        for _ in range(2):  # the chances that pass 1 leave room for the others
            scale *= count / np.minimum(sizes * scale, 1).sum(dtype=np.float64)
        rows = np.flatnonzero(random.random(len(sizes), np.float32) < sizes * scale)
        return rows, 1 / np.minimum(sizes[rows] * scale, 1).astype(np.float64)

    def sample(self, count: int, random: np.random.Generator, importances: Any = 1.0) -> Examples:
        """Weighted to stand for all the rows."""
        return (
            self
            if len(self.weights) <= count
            else self.take(*self.draw(count, random, importances))
        )
