"""The shape and modulation of series, over their whole spectrum.

docs/internals/series.md defines each statistic. Those of the octave bands are measured by the core.
"""

import functools
from typing import NamedTuple

import numpy as np
from scipy.fft import next_fast_len

from .. import _core
from ..base import Floats, Ints, Job
from .arrays import Numbers, in_double_precision
from .cases import Cases
from .filters import FilterBank
from .spectrum import Spectrum

_MOST_BANDS, _WINDOWS = 12, 4
_QUANTILES = np.linspace(0, 1, 17)
_ENVELOPE_RUNS = 40
# Of a complex series, the spectral lines of x, x², x⁴ and x⁸ are measured.
_POWERS, _LINES_EACH = 4, 2
_SIGNALS_OF_COMPLEX = 3
_BATCH_VALUES = 2**17


class Octaves(NamedTuple):
    """As in cpp/series/statistics.hpp."""

    channels: int
    bands: int
    partners: int
    windows: int
    circular: bool

    def kinds(self) -> list[str]:
        """The block of each of a channel's statistics."""
        sizes = {"shape": 16, "patterns": 32, "modulation": 4}
        sizes |= {"position": 4 * self.windows, "coupling": 3 * self.partners}
        return [name for name, size in sizes.items() for _ in range(size)] * self.bands


class Statistics(NamedTuple):
    channels: int
    length: int
    is_complex: bool
    circular: bool  # then no statistic depends on a circular shift
    centered: bool  # every training series had a mean of 0, so an offset means nothing
    own_rate: bool  # lengths differed, so the series are also measured before they are stretched

    @property
    def padded_length(self) -> int:
        """That of the envelope's FFT, which is several times as slow for a large prime."""
        return self.length if self.circular else int(next_fast_len(self.length, real=True))

    def octaves(self) -> Octaves:
        signals = self.channels * (_SIGNALS_OF_COMPLEX if self.is_complex else 1)
        bands = min(max(self.length.bit_length() - 2, 1), _MOST_BANDS)
        partners = min(signals // 2, 2)
        return Octaves(signals, bands, partners, 0 if self.circular else _WINDOWS, self.circular)

    def blocks(self) -> dict[str, Ints]:
        """The positions of each block's statistics, as (channels, statistics)."""
        return _blocks(self)

    def measure(self, cases: Cases, job: Job) -> list[Floats]:
        """Parts of the shape (cases, statistics), each channel after channel."""
        with np.errstate(over="ignore", invalid="ignore"):
            return [part.reshape(len(cases), -1) for part in self._measure(cases, job)]

    def _measure(self, cases: Cases, job: Job) -> list[Floats]:
        count, octaves = len(cases), self.octaves()
        series = self._prepared(cases.values.reshape(count, self.channels, -1))
        signals = self._real_signals(series)
        parts = [
            _core.series.band_statistics(signals.reshape(count, -1), octaves, job),
            np.sort(signals)[..., _quantile_places(self.length)],
            self._envelope_spectrum(series.reshape(-1, self.length)),
        ]
        if self.is_complex:
            parts.append(_spectral_lines(series))
        if self.own_rate:
            originals = cases.originals or list(series)
            parts.append(np.stack([self._at_own_rate(case, octaves) for case in originals]))
        return parts

    def _at_own_rate(self, case: Numbers, octaves: Octaves) -> Floats:
        signals = self._real_signals(self._prepared(case[None])).reshape(1, -1)
        found = _core.series.band_statistics(signals, octaves._replace(windows=0), Job(1))
        lengths = np.full((self.channels, 1), case.shape[-1])
        return np.hstack([found.reshape(self.channels, -1), lengths])

    def _envelope_spectrum(self, series: Numbers) -> Floats:
        """How deeply each envelope is modulated, in runs of frequencies of equal ratio."""
        padded = np.zeros((len(series), self.padded_length))
        envelopes = padded[:, : self.length]
        if self.is_complex:
            np.abs(series, out=envelopes)
        else:
            np.subtract(series[:, 1:], series[:, :-1], out=envelopes[:, :-1])
            if self.circular:
                envelopes[:, -1] = series[:, 0] - series[:, -1]
            np.abs(padded, out=padded)
        means = _means(envelopes)
        # Only the constant term, which is in no run, differs from that of the centred envelope.
        padded[:, self.length :] = means
        bins = Spectrum(self.padded_length, False, 1).analyze(padded)
        roots = _envelope_runs(self.padded_length).root_magnitudes(bins)
        return np.asarray(roots / np.sqrt(np.maximum(means, 1e-300)))

    def _prepared(self, series: Numbers) -> Numbers:
        series = in_double_precision(series, self.is_complex)
        return series - _means(series) if self.centered else series

    def _real_signals(self, series: Numbers) -> Floats:
        """A complex channel is its magnitude and its turn at each step, whatever its phase."""
        if not self.is_complex:
            return series
        beyond = series[..., :1] if self.circular else series[..., -1:]
        turns = np.concatenate([series[..., 1:], beyond], axis=-1) * series.conj()
        turns /= np.sqrt(np.maximum(np.abs(turns), 1e-300))
        return np.stack([np.abs(series), turns.real, turns.imag], axis=-2)


def _means(series: Numbers) -> Numbers:
    """Along the last axis, which is kept. For short series this is quicker than `mean`."""
    return np.asarray(np.einsum("...t->...", series)[..., None] / series.shape[-1])


def is_centered(values: Numbers) -> bool:
    """Whether each channel of each case had its mean removed, up to rounding to a few digits."""
    step = _BATCH_VALUES // values[0].size + 1
    batches = (values[first : first + step] for first in range(0, len(values), step))
    return all(
        (np.abs(batch.mean(axis=-1)) <= 1e-3 * np.abs(batch).mean(axis=-1)).all()
        for batch in (in_double_precision(batch, values.dtype.kind == "c") for batch in batches)
    )


@functools.lru_cache(maxsize=16)
def _blocks(statistics: Statistics) -> dict[str, Ints]:
    octaves = statistics.octaves()
    signals = octaves.channels // statistics.channels
    parts = [
        octaves.kinds() * signals,
        ["values"] * len(_QUANTILES) * signals,
        ["modulation"] * len(_envelope_runs(statistics.padded_length).starts),
        ["lines"] * (_POWERS * _LINES_EACH * statistics.is_complex),
    ]
    if statistics.own_rate:
        parts.append(["own rate"] * len(octaves._replace(windows=0).kinds()) * signals + ["length"])
    ends = statistics.channels * np.cumsum([len(part) for part in parts])
    positions = np.split(np.arange(ends[-1], dtype=np.int32), ends[:-1])
    places = np.hstack([part.reshape(statistics.channels, -1) for part in positions])
    names = [name for part in parts for name in part]
    return {name: places[:, np.array(names) == name] for name in dict.fromkeys(names)}


@functools.lru_cache(maxsize=16)
def _quantile_places(length: int) -> Ints:
    return np.asarray((_QUANTILES * (length - 1)).round(), dtype=np.int32)


@functools.lru_cache(maxsize=16)
def _envelope_runs(length: int) -> FilterBank:
    edges = np.unique(np.geomspace(1, length // 2 + 1, _ENVELOPE_RUNS + 1).round().astype(np.int32))
    return FilterBank(edges[:-1], edges[1:], ())


def _spectral_lines(series: Numbers) -> Floats:
    """The share of the power in the two strongest lines of each power of complex series.

    A constellation with m-fold symmetry has a line in its m-th power, whatever its carrier.
    """
    length, lines = series.shape[-1], []
    raised = series / np.maximum(np.abs(series).max(axis=-1, keepdims=True), 1e-300)
    for _ in range(_POWERS):
        bins = Spectrum(length, True, 1).analyze(raised)
        power = bins.real**2 + bins.imag**2
        power /= np.maximum(power.sum(axis=-1, keepdims=True), 1e-300)
        # A line between two bins is in both.
        paired = power + np.roll(power, 1, axis=-1)
        lines.append(np.sort(paired)[..., [-1, -min(4, length)]])
        raised = raised * raised
    return np.concatenate(lines, axis=-1)
