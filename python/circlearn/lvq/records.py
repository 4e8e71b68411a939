"""What the core is told about a fit and a model.

The core sees *packed* rows of doubles: `pairs` complex features as interleaved real and imaginary
parts, then the real features.
"""

from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base import Floats, Ints, Job
from ..series.arrays import Numbers

_GOLDEN_RATIO = 0.6180339887498949


class Samples(NamedTuple):
    rows: Floats
    labels: Ints
    weights: Floats  # sum to 1

    def take(self, chosen: NDArray[Any]) -> Samples:
        return Samples(self.rows[chosen], self.labels[chosen], self.weights[chosen])


def spread_evenly(samples: Samples, most: int) -> Samples:
    """At most so many of the rows, with the weight of all."""
    if len(samples.rows) <= most:
        return samples
    # Multiples of the golden ratio spread evenly, and fall in step with no pattern of labels.
    places = np.arange(most) * _GOLDEN_RATIO % 1 * len(samples.rows)
    rows, labels, weights = samples.take(places.astype(np.intp))
    return Samples(rows, labels, weights * (samples.weights.sum() / weights.sum()))


class CostFunction(NamedTuple):
    metric: str  # "euclidean", "diagonal", "full" or "local"
    pairs: int
    width: int  # doubles in a packed row
    image: int  # doubles in Ωx
    counts: Ints  # prototypes of each class
    start: Floats  # the prototypes, then each Ωᵀ, row by row
    activation: str
    beta: float
    prototype_penalty: float
    omega_penalty: float


class Schedule(NamedTuple):
    solver: str
    max_iter: int
    tol: float
    prototype_step: float
    omega_step: float
    seed: int


class Predictor(TypedDict):
    """A trained model, as saved and as cpp/lvq/predictor.hpp describes it."""

    center: Floats
    factor: Floats
    projection: Floats
    slopes: Floats
    offsets: Floats
    counts: Ints


def each_alone(predictor: Predictor) -> Predictor:
    """The same prototypes, each in a class of its own."""
    return predictor | {"counts": np.ones(len(predictor["offsets"]), dtype=np.int32)}


def pull(rows: Floats, projection: Floats, job: Job, kept: int | None = None) -> Floats:
    """The first `kept` values of Λ times each row. BLAS's threads would spin in the core's way."""
    images = _core.layers.apply(rows, [(projection, None)], None, job)
    return _core.layers.apply(projection[:kept], [(images.T, None)], None, job).T


def split_fields(rows: Floats, pairs: int) -> tuple[Numbers, Floats]:
    """The complex features, and the real ones."""
    return np.ascontiguousarray(rows[..., : 2 * pairs]).view(np.complex128), rows[..., 2 * pairs :]


def unpack(rows: Floats, pairs: int) -> Numbers:
    """One number for each feature."""
    return np.concatenate(split_fields(rows, pairs), axis=-1) if pairs else rows


def per_double(values: Floats, pairs: int) -> Floats:
    """A value for each feature, repeated for both parts of the complex ones."""
    return np.concatenate([np.repeat(values[:pairs], 2), values[pairs:]]) if pairs else values
