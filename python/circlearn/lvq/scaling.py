"""Centring and scaling of packed rows. A complex feature has a complex mean and one real σ."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base import Floats, Ints, Job
from ..series.arrays import Numbers, as_doubles
from .blocks import MOST_JUDGED_ROWS, weigh_blocks
from .records import Samples, per_double, spread_evenly
from .shifts import Shifts

# Variation this small beside a feature's mean is the rounding error of that mean.
_ROUNDING = 1e-13
# The constant coefficient of z-normalised series is noise, and must not be scaled up to a signal.
FLOOR = 1e-4
# Rounding in the user's data: single precision beside a feature's own mean, and a residue of zero
# beside the median feature, in the same units or in any.
_SINGLE_PRECISION, _RESIDUE_IN_GROUP, _RESIDUE = 3e-7, 0.03, 1e-3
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
    emphasis: float = 0.0  # the power of η² that stresses the features that separate the classes
    # Blocks to be weighed against each other. Such a model has many features, and uses a subspace.
    blocks: Sequence[Ints] = ()
    shifts: Shifts | None = None


class Scaling(NamedTuple):
    center: Floats  # of each double
    divisor: Floats  # of each feature
    emphasis: Floats  # on each feature; a constant one has 0 here, or an infinite divisor
    factor: Floats  # on each centred double, in training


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
    power = 0.5 if scale == "sqrt" else 1.0
    result = np.where(spread > 0, spread, 1.0) ** power
    for features, weight, noise in groups:
        own = spread[features]
        if not own.any():
            continue
        least = noise * np.sqrt(squared_mean[features].mean())
        floored = np.maximum(own, max(FLOOR * own.max(), least))
        result[features] = floored**power
        if scale == "sqrt":
            result[features] *= np.sqrt(floored.sum()) / weight
    return result


def class_means(samples: Samples, classes: int, job: Job) -> Floats:
    return _core.lvq.cluster_classes(samples, np.ones(classes, dtype=np.int32), job)


def find_scaling(
    samples: Samples, packing: Packing, scale: str | None, total_weight: float, class_weight: Floats
) -> tuple[Scaling, Floats]:
    """The scaling, and the rows as training sees them."""
    pairs, groups = packing.pairs, packing.groups
    center, rows, variance = center_rows(samples.rows, samples.weights, pairs)
    centered, squared_mean = samples._replace(rows=rows), per_feature(center**2, pairs)
    count = min(max(total_weight, len(rows)), 1e15)
    constant = variance == 0
    if scale != "standard":
        constant |= _rounding_noise(centered, variance, squared_mean, packing, count)
    emphasis = np.ones(len(variance))
    if packing.emphasis:
        explained = _explained(centered, variance, pairs, count)
        emphasis = (explained + _LEAST_SEPARATION) ** packing.emphasis
    spread = variance
    if scale == "auto" and np.ptp(class_weight):  # these say what matters, and not what varies
        shares = samples.weights / class_weight[samples.labels]
        spread = center_rows(samples.rows, shares / shares.sum(), pairs)[2]
    constant &= not constant.all()
    divisor = divisors(scale, np.where(constant, 0, spread), squared_mean, groups)
    if scale == "standard":  # leaves Ω as the published recipe trains it
        divisor[constant] = np.inf
    else:
        emphasis[constant] = 0
    if packing.blocks:
        emphasis *= _block_factors(centered, (emphasis > 0) / divisor, packing, count)
    # One factor for all features changes no label, and makes steps and penalties unit-free.
    unit = float(np.sqrt(np.mean(variance * (emphasis / divisor) ** 2))) or 1.0
    factor = per_double(emphasis / divisor / unit, pairs)
    rows *= factor
    return Scaling(center, divisor, emphasis, factor), rows


def _block_factors(centered: Samples, factor: Floats, packing: Packing, count: float) -> Floats:
    """For each feature. Rows are judged without the emphasis, which has seen their labels."""
    some = spread_evenly(centered, MOST_JUDGED_ROWS)
    owner = np.empty(len(factor))
    for number, features in enumerate(packing.blocks):
        owner[features] = number
    owners = per_double(owner, packing.pairs)
    columns = [np.flatnonzero(owners == number) for number in range(len(packing.blocks))]
    scaled = some._replace(rows=some.rows * per_double(factor, packing.pairs))
    squares = weigh_blocks(scaled, columns, count * len(some.rows) / len(centered.rows))
    return np.sqrt(squares)[owner.astype(np.intp)]


def _rounding_noise(
    centered: Samples, variance: Floats, squared_mean: Floats, packing: Packing, count: float
) -> NDArray[np.bool_]:
    """The features that would be constant, had the user's data not been rounded."""
    negligible = np.zeros(len(variance), dtype=bool)
    suspect = variance <= _SINGLE_PRECISION**2 * squared_mean
    ratio = _RESIDUE_IN_GROUP if packing.groups else _RESIDUE
    for features in [group.features for group in packing.groups] or [packing.places]:
        if not len(own := variance[features]):
            continue
        median = np.sort(own)[(len(own) - 1) // 2]
        suspect[features] |= (own < ratio**2 * median) & (squared_mean[features] < 4 * own)
        if packing.groups:
            negligible[features] = own < FLOOR**2 * own.max()
    if (suspect & ~negligible).any():
        # A feature in very small units looks the same, but tells the classes apart.
        chance = 4 * np.sqrt(2 * centered.labels.max() + 2) / count
        suspect &= _explained(centered, variance, packing.pairs, count) < min(chance, 0.5)
    return negligible | suspect


def _explained(centered: Samples, variance: Floats, pairs: int, count: float) -> Floats:
    """η² for each feature: the share of its variance that the classes explain."""
    shares = np.bincount(centered.labels, centered.weights)
    means = class_means(centered, len(shares), Job(1))
    between = per_feature(np.einsum("c,cj,cj->j", shares, means, means), pairs)
    unexplained = 1 - between / np.where(variance > 0, variance, 1)
    # Class means differ by chance too; this is the adjustment of R² for that.
    unexplained *= (count - 1) / max(count - len(shares), 1)
    return np.asarray(np.clip(1 - unexplained, 0, 1))


def absorb(scaling: Scaling, omega: Numbers) -> tuple[Numbers, Floats]:
    """Ω and the divisors, with the emphasis moved into Ω, where it shows as relevance."""
    _, divisor, emphasis, _ = scaling
    if (emphasis == 1).all():
        return omega, divisor
    if omega.ndim == 3 and len(omega) > 1:
        # Local matrices would each need another factor to regain trace 1, which changes labels.
        with np.errstate(divide="ignore"):
            return omega, divisor / emphasis
    omega = omega * (emphasis if omega.ndim == 1 else emphasis[:, None])
    omega *= 1 / np.linalg.norm(as_doubles(omega))
    return omega, divisor
