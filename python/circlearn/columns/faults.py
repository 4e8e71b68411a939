"""Errors for values that no model can use, whether they turn up in training or later."""

from .._core import columns as core


def infinite_value(column: str) -> ValueError:
    return ValueError(
        f"Column {column} contains infinity. Replace it, or set it to NaN if unknown."
    )


def too_large(column: str, value: float) -> ValueError:
    return ValueError(
        f"Column {column} holds {value:g}, which is too large: after scaling, values must lie "
        f"within ±{core.LARGEST_SCALED:g}. Correct it, or divide the column by a constant."
    )
