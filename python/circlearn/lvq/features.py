"""Series as the features of `FourierGMLVQ`.

In public order these are the linear features, the magnitudes and the envelopes, each channel by
channel. Packed rows hold the same numbers, with the complex ones first.
"""

from typing import NamedTuple

import numpy as np

from .. import _core
from ..base import Floats, Ints
from ..series.arrays import Numbers, as_doubles, in_batches, in_double_precision
from ..series.filters import FilterBank, filter_bank
from ..series.spectrum import Spectrum
from .scaling import Group, Packing

REPRESENTATIONS = ("time", "complex", "concatenated", "smoothed")
_MAGNITUDE_WEIGHT, _ENVELOPE_WEIGHT = 1.3, 2.0
# The square root turns single precision's rounding into about this share of a magnitude.
_MAGNITUDE_NOISE = 1e-3
# Spectra of this many values stay in the cache while their features are taken.
_BATCH_VALUES = 2**16
_NO_BANK = FilterBank(np.empty(0, np.int32), np.empty(0, np.int32), ())


class Features(NamedTuple):
    spectrum: Spectrum
    channels: int
    representation: str
    magnitudes: bool
    segments: int

    @property
    def bank(self) -> FilterBank:
        return filter_bank(self.spectrum, self.segments) if self.magnitudes else _NO_BANK

    @property
    def in_time(self) -> bool:
        return self.representation in ("time", "smoothed")

    def blocks(self) -> list[Ints]:
        """The public positions of the three kinds of feature, each as (channels, features)."""
        kept = self.spectrum.kept.stop - self.spectrum.kept.start
        linear = {"complex": kept, "concatenated": 2 * kept}.get(self.representation)
        bank = self.bank
        sizes = [linear or self.spectrum.length, len(bank.starts), len(bank.bands) * self.segments]
        ends = self.channels * np.cumsum(sizes)
        return [
            np.arange(end - self.channels * size, end, dtype=np.int32).reshape(self.channels, size)
            for size, end in zip(sizes, ends, strict=True)
        ]

    def packing(self) -> Packing:
        linear, magnitudes, envelopes = self.blocks()
        paired = np.zeros(linear.shape[1], dtype=bool)
        if self.representation == "complex" or (self.in_time and self.spectrum.is_complex):
            paired[slice(None) if self.spectrum.is_complex else self.spectrum.unconstrained] = True
        order = [linear[:, paired], linear[:, ~paired], np.hstack([magnitudes, envelopes])]
        places = np.argsort(np.concatenate(order, axis=None)).astype(np.int32)
        groups = [Group(places[own]) for own in linear]
        groups += [Group(places[own], _MAGNITUDE_WEIGHT, _MAGNITUDE_NOISE) for own in magnitudes]
        groups += [Group(places[own], _ENVELOPE_WEIGHT, _MAGNITUDE_NOISE) for own in envelopes]
        return Packing(order[0].size, places, groups, self.magnitudes)

    def packed_rows(self, array: Numbers) -> Floats:
        return in_batches(self._batch, array, _BATCH_VALUES // array[0].size + 1)

    def _batch(self, array: Numbers) -> Floats:
        spectrum = self.spectrum
        series = in_double_precision(array, spectrum.is_complex).reshape(-1, spectrum.length)
        if self.representation == "time" and not self.magnitudes:
            return as_doubles(series).reshape(len(array), -1)
        bins = spectrum.analyze(series)
        parts = self._linear_parts(series, bins)
        if self.magnitudes:
            parts.append(_core.lvq.root_magnitudes(bins.view(np.float64), self.bank))
        return np.concatenate([part.reshape(len(array), -1) for part in parts], axis=1)

    def _linear_parts(self, series: Numbers, bins: Numbers) -> list[Floats]:
        spectrum = self.spectrum
        kept = bins[:, spectrum.kept]
        if self.in_time:
            return [
                as_doubles(series if self.representation == "time" else spectrum.synthesize(kept))
            ]
        if self.representation == "concatenated":
            return [np.hstack([kept.real, kept.imag])]
        paired = bins[:, spectrum.unconstrained].view(np.float64)
        # The step reaches the Nyquist term if that is kept, and otherwise overshoots.
        step = spectrum.unconstrained.stop
        return [paired] if spectrum.is_complex else [paired, kept[:, ::step].real]
