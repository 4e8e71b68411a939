"""Centring and scaling of packed rows. A complex feature has a complex mean and one real σ."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import _core
from ..base import Floats, Ints, Job
from .records import Numbers, Samples

SCALES = ("sqrt", "standard", None)
# Variation this small beside a feature's mean is the rounding error of that mean.
_ROUNDING = 1e-13
# The constant coefficient of z-normalised series is noise, and must not be scaled up to a signal.
_FLOOR = 1e-4
# A feature whose class means agree may still tell the classes apart, so it keeps some weight.
_LEAST_SEPARATION = 0.06


class Group(NamedTuple):
    """Features in the same units, such as the coefficients of one channel."""

    features: Ints
    weight: float = 1.0  # the group's root mean square norm under "sqrt"
    noise: float = 0.0  # variation below this share of the group's mean counts as rounding


class Packing(NamedTuple):
    """How a model's features lie in packed rows, and how they are weighed against each other."""

    pairs: int
    places: Ints  # the position of each public feature among the packed ones
    groups: Sequence[Group] = ()
    emphasize: bool = False  # whether training sees each feature times its `separation`


def center_rows(rows: Floats, weights: Floats, pairs: int) -> tuple[Floats, Floats, Floats]:
    """The weighted mean of each double, the rows less that, and the variance of each feature."""
    center = np.einsum("i,ij->j", weights, rows)
    centered = rows - center
    variance = np.einsum("i,ij,ij->j", weights, centered, centered)
    constant = variance <= (_ROUNDING * center) ** 2
    if constant.any():
        center[constant] = rows[0, constant]
        centered[:, constant] = variance[constant] = 0
    return center, centered, per_feature(variance, pairs)


def per_feature(squares: Floats, pairs: int) -> Floats:
    """Adds the two parts of each complex feature."""
    if not pairs:
        return squares
    return np.concatenate([squares[: 2 * pairs].reshape(-1, 2).sum(axis=1), squares[2 * pairs :]])


def divisors(
    scale: str | None, variance: Floats, squared_mean: Floats, groups: Sequence[Group]
) -> Floats:
    """What each feature is divided by: 1, σ, or √σ times a factor that balances the groups."""
    if scale is None:
        return np.ones(len(variance))
    spread = np.sqrt(variance)
    power = 1.0 if scale == "standard" else 0.5
    result = np.where(spread > 0, spread, 1.0) ** power
    for features, weight, noise in groups:
        own = spread[features]
        if not own.any():
            continue
        least = noise * np.sqrt(squared_mean[features].mean())
        floored = np.maximum(own, max(_FLOOR * own.max(), least))
        result[features] = floored**power
        if scale == "sqrt":
            result[features] *= np.sqrt(floored.sum()) / weight
    return result


def class_means(samples: Samples, classes: int, job: Job) -> Floats:
    return _core.lvq.cluster_classes(samples, np.ones(classes, dtype=np.int32), job)


def separation(centered: Samples, variance: Floats, pairs: int, total_weight: float) -> Floats:
    """√(η² + 0.06) for each feature, with η² the share of its variance that the classes explain."""
    shares = np.bincount(centered.labels, centered.weights)
    means = class_means(centered, len(shares), Job(1))
    between = per_feature(np.einsum("c,cj,cj->j", shares, means, means), pairs)
    unexplained = 1 - between / np.where(variance > 0, variance, 1)
    # Class means differ by chance too; this is the adjustment of R² for that.
    rows = min(max(total_weight, len(centered.rows)), 1e15)
    unexplained *= (rows - 1) / max(rows - len(shares), 1)
    return np.asarray(np.sqrt(np.clip(1 - unexplained, 0, 1) + _LEAST_SEPARATION))


def absorb(emphasis: Floats | float, omega: Numbers, divisor: Floats) -> tuple[Numbers, Floats]:
    """Moves a factor on the features into Ω, where it shows as relevance."""
    if omega.ndim == 3 and len(omega) > 1:
        # Local matrices would each need another factor to regain trace 1, which changes labels.
        return omega, divisor / emphasis
    omega = omega * (emphasis if omega.ndim == 1 else np.reshape(emphasis, (-1, 1)))
    return omega / np.linalg.norm(omega), divisor
