"""Which magnitudes of a spectrum become features; the core measures them."""

import functools
import itertools
from typing import NamedTuple

import numpy as np

from .. import _core
from ..base import Floats, Ints
from .arrays import Numbers, as_doubles
from .spectrum import Spectrum

_LOWEST_CENTER = 3
# A band's matrices grow with the square of its width.
_HIGHEST_CENTER = 192
_MOST_TAIL_RUNS, _LEAST_TAIL_BINS = 32, 4


class Band(NamedTuple):
    """Two octaves around a centre frequency, and the means of their envelope over time."""

    center: int
    first: int  # its lowest bin
    synthesis: Floats  # interleaved bins to the band's signal: real parts, then imaginary
    pooling: Floats  # the signal's magnitude to a mean for each segment


class FilterBank(NamedTuple):
    starts: Ints  # runs of bins whose power is averaged
    ends: Ints
    bands: tuple[Band, ...]

    def root_magnitudes(self, bins: Numbers) -> Floats:
        """For each spectrum, the root of each run's magnitude, and then of each band's envelope."""
        return _core.series.root_magnitudes(as_doubles(bins), self)


@functools.lru_cache(maxsize=16)
def filter_bank(spectrum: Spectrum, segments: int) -> FilterBank:
    """Each kept frequency but 0, the rest of the spectrum in widening runs, and octave bands."""
    kept, zero = spectrum.coefficients, spectrum.zero
    runs: list[tuple[int, int]] = []
    bands: list[Band] = []
    for sign, top in ((-1, zero), (1, spectrum.bins - 1 - zero)):
        edges = _run_edges(kept, top)
        ends = zero + edges if sign > 0 else (zero + 1 - edges)[::-1]
        runs += itertools.pairwise(ends)
        center = _LOWEST_CENTER
        while segments and center <= min(kept, top + 1, _HIGHEST_CENTER):
            bands.append(_band(sign * center, min(kept - 1, top), zero, segments))
            center *= 2
    starts, ends = np.array(runs, dtype=np.int32).reshape(-1, 2).T.copy()
    return FilterBank(starts, ends, tuple(sorted(bands, key=lambda band: band.center)))


def _run_edges(kept: int, top: int) -> Ints:
    single = np.arange(1, min(kept, top + 1) + 1)
    count = min(_MOST_TAIL_RUNS, kept, -(-(top + 1 - kept) // _LEAST_TAIL_BINS))
    tail = np.geomspace(kept, top + 1, count + 1).round() if count > 0 else single
    return np.union1d(single, tail).astype(np.int32)


def _band(center: int, top: int, zero: int, segments: int) -> Band:
    members = np.arange(abs(center) // 2 + 1, min(2 * abs(center) - 1, top) + 1)
    frequencies = np.sort(np.sign(center) * members)
    gains = np.cos(np.pi / 2 * np.log2(frequencies / center))
    points = segments * max(-(-2 * len(members) // segments), 2)
    times = np.arange(points) / points
    waves = gains[:, None] * np.exp(2j * np.pi * np.outer(frequencies, times))
    by_part = np.stack([waves, 1j * waves], axis=1).reshape(-1, points)
    # Triangular windows that overlap their neighbours, around the circle.
    middles = (np.arange(segments) + 0.5) / segments
    windows = np.maximum(1 - segments * np.abs((times[:, None] - middles + 0.5) % 1 - 0.5), 0)
    if segments == 1:
        windows[:] = 1
    synthesis = np.hstack([by_part.real, by_part.imag])
    return Band(center, zero + int(frequencies[0]), synthesis, windows / windows.sum(axis=0))
