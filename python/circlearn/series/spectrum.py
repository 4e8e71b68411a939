"""The low frequencies of real or complex series, and the way back to time."""

from typing import Any, NamedTuple

import numpy as np
from scipy import fft

from ..base import Ints, check_integer
from .arrays import Numbers


def read_coefficient_count(wanted: Any, automatic: int, most: int, length: int) -> int:
    if isinstance(wanted, str) and wanted == "auto":
        return min(automatic, most)
    count = check_integer("n_coefficients", wanted)
    if count > most:
        raise ValueError(
            f"n_coefficients is {count}, but series of length {length} allow at most {most}."
        )
    return count


def sum_waves(weights: Numbers, frequencies: Numbers, length: int, *, real: bool) -> Numbers:
    """Σ weight · exp(2πi frequency · t / length) at each step t, or its real part."""
    is_one_sided = real and 2 * frequencies.max(initial=0) < length
    bins = np.zeros((*weights.shape[:-1], length // 2 + 1 if is_one_sided else length), complex)
    if is_one_sided:
        bins[..., frequencies] = weights * np.where(frequencies, 0.5, 1)
        return np.asarray(fft.irfft(bins, length, norm="forward"))
    bins[..., frequencies] = weights
    waves = np.asarray(fft.ifft(bins, norm="forward"))
    return waves.real if real else waves


class Spectrum(NamedTuple):
    """Bins run from frequency 0 up for real series, and from the most negative for complex ones."""

    length: int
    is_complex: bool
    coefficients: int  # counts the constant term, and ±k once

    @property
    def zero(self) -> int:
        """The bin of frequency 0."""
        return self.length // 2 if self.is_complex else 0

    @property
    def bins(self) -> int:
        return self.length if self.is_complex else self.length // 2 + 1

    @property
    def kept(self) -> slice:
        zero = self.zero
        return slice(max(zero + 1 - self.coefficients, 0), min(zero + self.coefficients, self.bins))

    @property
    def unconstrained(self) -> slice:
        """The kept bins but for the constant and Nyquist terms of real series, which are real."""
        if self.is_complex:
            return self.kept
        return slice(1, min(self.coefficients, (self.length + 1) // 2))

    def frequencies(self) -> Ints:
        """Those kept, in cycles per series."""
        return np.arange(self.kept.start - self.zero, self.kept.stop - self.zero, dtype=np.int32)

    def analyze(self, series: Numbers, threads: int = 1) -> Numbers:
        """Every bin of the discrete Fourier transform along the last axis."""
        if self.is_complex:
            return np.ascontiguousarray(fft.fftshift(fft.fft(series, workers=threads), axes=-1))
        return np.asarray(fft.rfft(series, workers=threads))

    def synthesize(self, kept: Numbers, threads: int = 1) -> Numbers:
        """The series with these coefficients and no others."""
        if self.is_complex:
            return np.asarray(fft.ifft(self._padded(kept), workers=threads))
        return np.asarray(fft.irfft(kept, self.length, workers=threads))

    def pull_back(self, weights: Numbers) -> Numbers:
        """The weights on a series that equal these weights on its kept coefficients."""
        return np.asarray(fft.fft(self._padded(weights)))

    def _padded(self, kept: Numbers) -> Numbers:
        whole = np.zeros((*kept.shape[:-1], self.length), dtype=np.complex128)
        whole[..., self.frequencies()] = kept
        return whole
