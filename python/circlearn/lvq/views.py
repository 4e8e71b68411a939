"""A model on series features, seen in time and in frequency."""

from collections.abc import Iterator

import numpy as np

from ..base import Floats
from ..series.arrays import BATCH_VALUES, Numbers
from .features import Features
from .recipe import MAX_MATRIX_SIDE
from .scaling import FLOOR


def time_prototypes(features: Features, prototypes: Numbers) -> Numbers:
    linear = prototypes[:, features.blocks()[0]]
    if features.in_time:
        return linear
    return features.spectrum.synthesize(frequency_prototypes(features, prototypes))


def frequency_prototypes(features: Features, prototypes: Numbers) -> Numbers:
    linear, spectrum = prototypes[:, features.blocks()[0]], features.spectrum
    if features.in_time:
        return spectrum.analyze(linear)[..., spectrum.kept]
    if features.representation == "complex":
        return linear.astype(np.complex128)
    real, imaginary = np.split(linear, 2, axis=-1)
    return np.asarray(real + 1j * imaginary)


def time_relevances(features: Features, omega: Numbers, scale: Floats) -> Floats:
    """The diagonal of `time_relevance_matrix`, as (channels, length), without forming it.

    A constant term that was only rounding noise is left out: its tiny scale would bury the rest.
    """
    if not features.in_time:
        linear, scale = features.blocks()[0], scale.copy()
        constant = linear[:, -features.spectrum.frequencies()[0]]
        largest = np.where(np.isfinite(scale), scale, 0)[linear].max(axis=1)
        scale[constant[scale[constant] <= 1.001 * FLOOR * largest]] = np.inf
    if omega.ndim == 1 and features.in_time:
        return np.asarray((omega / scale)[features.blocks()[0]] ** 2)
    total = np.zeros((features.channels, features.spectrum.length))
    for rows in _time_rows(features, omega, scale):
        total += (np.abs(rows) ** 2).sum(axis=0)
    return total


def time_relevance_matrix(features: Features, omega: Numbers, scale: Floats) -> Numbers:
    spectrum = features.spectrum
    if (side := features.channels * spectrum.length) > MAX_MATRIX_SIDE:
        raise ValueError(
            f"The matrix would have {side:,} rows; the limit is {MAX_MATRIX_SIDE:,}. "
            "time_relevances_ is its diagonal."
        )
    rows = np.concatenate(list(_time_rows(features, omega, scale))).reshape(-1, side)
    if not spectrum.is_complex:
        rows = np.vstack([rows.real, rows.imag]) if rows.dtype.kind == "c" else rows
    elif features.representation == "concatenated":
        rows = np.hstack([rows.real, -rows.imag])
    return np.asarray(rows.conj().T @ rows)


def frequency_relevances(features: Features, omega: Numbers) -> Floats:
    """Each kept frequency's share of the trace of Λ, as (channels, frequencies)."""
    linear, spectrum = features.blocks()[0], features.spectrum
    shares = (omega**2 if omega.ndim == 1 else (np.abs(omega) ** 2).sum(axis=0))[linear]
    if features.representation == "complex":
        return np.asarray(shares)
    if features.representation == "concatenated":
        return np.asarray(np.add(*np.split(shares, 2, axis=-1)))
    if omega.ndim == 1:
        power = np.repeat(shares.sum(axis=1, keepdims=True), spectrum.bins, axis=1)
    else:
        power = (np.abs(spectrum.analyze(omega[:, linear].conj())) ** 2).sum(axis=0)
    if not spectrum.is_complex:
        power[:, spectrum.unconstrained] *= 2
    return np.asarray(power[:, spectrum.kept] / spectrum.length)


def separations(omega: Numbers, scale: Floats, prototypes: Numbers, labels: Numbers) -> Floats:
    """Each feature's share of the squared distances between prototypes of different classes.

    With δ the scaled difference of two of them, feature j has Re(δⱼ* (Λδ)ⱼ) of their distance.
    """
    scaled = (prototypes - prototypes.mean(axis=0)) / scale
    apart = (labels[:, None] != labels).astype(np.float64)
    if omega.ndim == 3:
        differences = (scaled[others > 0] - own for own, others in zip(scaled, apart, strict=True))
        total = sum(map(_terms, omega, differences, strict=True), np.zeros(len(scale)))
    else:
        # Summed over pairs, δδᴴ is the prototypes' quadratic form in the Laplacian of `apart`.
        total = _terms(omega, scaled, (np.diag(apart.sum(axis=1)) - apart) @ scaled)
    return np.asarray(total / (total.sum() or 1))


def _terms(omega: Numbers, left: Numbers, right: Numbers | None = None) -> Floats:
    right = left if right is None else right
    pulled = right * omega**2 if omega.ndim == 1 else right @ omega.T @ omega.conj()
    return np.asarray((left.conj() * pulled).real.sum(axis=0))


def _time_rows(features: Features, omega: Numbers, scale: Floats) -> Iterator[Numbers]:
    """Batches of the rows of Ω S⁻¹ F, each (rows, channels, length), on the linear features."""
    linear, spectrum = features.blocks()[0], features.spectrum
    count = linear.size if omega.ndim == 1 else len(omega)
    step = BATCH_VALUES // (features.channels * spectrum.length) + 1
    for first in range(0, count, step):
        if omega.ndim == 1:
            rows = np.eye(min(step, count - first), count, first) * omega[:count]
        else:
            rows = omega[first : first + step]
        rows = rows[:, linear] / scale[linear]
        if features.in_time:
            yield rows
        elif features.representation == "complex":
            yield spectrum.pull_back(rows)
        else:
            # a Re c + b Im c = Re((a − ib) c)
            on_real, on_imaginary = np.split(rows, 2, axis=-1)
            rows = spectrum.pull_back(on_real - 1j * on_imaginary)
            yield rows if spectrum.is_complex else rows.real
