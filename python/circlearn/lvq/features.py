"""Series as the features of `FourierGMLVQ`.

In public order these are the linear features, the magnitudes, the envelopes and the statistics,
each channel by channel. Packed rows hold the same numbers, with the complex ones first.
"""

from typing import NamedTuple

import numpy as np

from ..base import Floats, Ints, Job
from ..series.arrays import Numbers, as_doubles, in_double_precision
from ..series.cases import Cases
from ..series.filters import FilterBank, filter_bank
from ..series.spectrum import Spectrum
from ..series.statistics import Statistics
from .scaling import Group, Packing
from .shifts import Shifts

REPRESENTATIONS = ("time", "complex", "concatenated", "smoothed")
# The norm of each block of a channel, before the blocks are weighed for the data at hand.
_NORMS = {
    "coefficients": 1.0,
    "magnitudes": 1.3,
    "envelopes": 1.4,
    "values": 1.2,
    "shape": 2.0,
    "patterns": 2.4,
    "modulation": 1.2,
    "position": 1.8,
    "coupling": 1.4,
    "lines": 2.0,
    "own rate": 2.4,
    "length": 0.5,
}
_NORMS_WITHOUT_STATISTICS = _NORMS | {"envelopes": 2.0}
_EMPHASIS, _EMPHASIS_WITHOUT_STATISTICS = 0.75, 0.5
# The square root turns single precision's rounding into about this share of a magnitude.
_MAGNITUDE_NOISE = 1e-3
_NO_BANK = FilterBank(np.empty(0, np.int32), np.empty(0, np.int32), ())


class Features(NamedTuple):
    spectrum: Spectrum
    channels: int
    representation: str
    magnitudes: bool
    segments: int
    statistics: Statistics | None
    shift_invariant: bool

    @property
    def bank(self) -> FilterBank:
        return filter_bank(self.spectrum, self.segments) if self.magnitudes else _NO_BANK

    @property
    def in_time(self) -> bool:
        return self.representation in ("time", "smoothed")

    def blocks(self) -> list[Ints]:
        """The public positions of the linear features, magnitudes and envelopes, by channel."""
        kept = self.spectrum.kept.stop - self.spectrum.kept.start
        linear = {"complex": kept, "concatenated": 2 * kept}.get(self.representation)
        bank = self.bank
        sizes = [linear or self.spectrum.length, len(bank.starts), len(bank.bands) * self.segments]
        ends = self.channels * np.cumsum(sizes)
        return [
            np.arange(end - self.channels * size, end, dtype=np.int32).reshape(self.channels, size)
            for size, end in zip(sizes, ends, strict=True)
        ]

    def named_blocks(self) -> dict[str, Ints]:
        """The public positions of every block that has features, each as (channels, features)."""
        found = dict(zip(("coefficients", "magnitudes", "envelopes"), self.blocks(), strict=True))
        if self.statistics:
            first = sum(block.size for block in found.values())
            found |= {name: first + block for name, block in self.statistics.blocks().items()}
        return {name: block for name, block in found.items() if block.size}

    def shifts(self) -> Shifts | None:
        if not self.shift_invariant:
            return None
        spectrum = self.spectrum
        moving = spectrum.frequencies()[0 if spectrum.is_complex else 1 :]
        return Shifts(spectrum.length, self.channels, moving, spectrum.is_complex)

    def packing(self) -> Packing:
        linear, magnitudes, envelopes = self.blocks()
        blocks = self.named_blocks()
        paired = np.zeros(linear.shape[1], dtype=bool)
        if self.representation == "complex" or (self.in_time and self.spectrum.is_complex):
            paired[slice(None) if self.spectrum.is_complex else self.spectrum.unconstrained] = True
        order = [linear[:, paired], linear[:, ~paired], np.hstack([magnitudes, envelopes])]
        spectral, total = sum(map(np.size, order)), sum(map(np.size, blocks.values()))
        order.append(np.arange(spectral, total, dtype=np.int32))
        places = np.argsort(np.concatenate(order, axis=None)).astype(np.int32)
        norms = _NORMS if self.statistics else _NORMS_WITHOUT_STATISTICS
        groups = [
            Group(
                places[own], norms[name], _MAGNITUDE_NOISE * (name in ("magnitudes", "envelopes"))
            )
            for name, block in blocks.items()
            for own in block
        ]
        emphasis, weighed = _EMPHASIS_WITHOUT_STATISTICS * self.magnitudes, []
        if self.statistics:
            emphasis, weighed = _EMPHASIS, [places[block.ravel()] for block in blocks.values()]
        return Packing(order[0].size, places, groups, emphasis, weighed, self.shifts())

    def packed_rows(self, cases: Cases, job: Job) -> Floats:
        """The statistics come last, and have yet to be ranked."""
        series = in_double_precision(cases.values, self.spectrum.is_complex)
        parts = self._spectral_parts(series.reshape(-1, self.spectrum.length))
        if self.statistics:
            parts += self.statistics.measure(Cases(series, cases.originals), job)
        return np.concatenate([part.reshape(len(cases), -1) for part in parts], axis=1)

    def _spectral_parts(self, series: Numbers) -> list[Floats]:
        spectrum = self.spectrum
        if self.representation == "time" and not self.magnitudes:
            return [as_doubles(series)]
        bins = spectrum.analyze(series)
        parts = self._linear_parts(series, bins)
        if self.magnitudes:
            parts.append(self.bank.root_magnitudes(bins))
        return parts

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
