"""Series of unequal length, or with gaps, brought to one length."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .arrays import Numbers, in_double_precision

# The common length is this quantile of the lengths, so one long series costs the others nothing.
_LENGTH_QUANTILE = 0.9


@dataclass(slots=True)
class Cases:
    """Vectors or series without gaps, all of one shape."""

    values: Numbers
    # If any series was stretched, each as (channels, its own length).
    originals: list[Numbers] | None = None

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | NDArray[np.bool_]) -> Cases:
        if self.originals is None:
            return Cases(self.values[rows])
        if isinstance(rows, slice):
            return Cases(self.values[rows], self.originals[rows])
        return Cases(self.values[rows], [self.originals[row] for row in np.flatnonzero(rows)])


def regular_cases(series: Sequence[Sequence[Numbers]], length: int | None = None) -> Cases:
    """(cases, channels, length) from each case's channels, with gaps filled and padding dropped."""
    originals = [_without_gaps(channels, row) for row, channels in enumerate(series)]
    lengths = np.array([case.shape[1] for case in originals])
    length = length or int(np.quantile(lengths, _LENGTH_QUANTILE, method="higher"))
    values = np.array([[_stretched(channel, length) for channel in case] for case in originals])
    return Cases(values, originals if (lengths != length).any() else None)


def _without_gaps(channels: Sequence[Numbers], row: int) -> Numbers:
    """The steps from the first at which any channel has a value to the last."""
    known = [np.flatnonzero(~np.isnan(channel)) for channel in channels]
    for number, (channel, steps) in enumerate(zip(channels, known, strict=True)):
        where = f"Row {row} of X" + (f", in channel {number}," if len(channels) > 1 else "")
        if not len(steps):
            raise ValueError(f"{where} has no value but NaN. Fill it in, or drop the row.")
        if np.isinf(channel).any():
            raise ValueError(
                f"{where} contains infinity, at step {np.isinf(channel).argmax()}. Replace it by "
                "NaN, which is read as a gap."
            )
    span = np.arange(min(steps[0] for steps in known), max(steps[-1] for steps in known) + 1)
    return np.array(
        [
            np.interp(span, steps, in_double_precision(channel[steps], channel.dtype.kind == "c"))
            for channel, steps in zip(channels, known, strict=True)
        ]
    )


def _stretched(channel: Numbers, length: int) -> Numbers:
    if len(channel) == length:
        return channel
    times = np.arange(length) * ((len(channel) - 1) / max(length - 1, 1))
    return np.asarray(np.interp(times, np.arange(len(channel)), channel))
