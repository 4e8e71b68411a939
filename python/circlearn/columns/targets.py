"""A regressor's target: one number, or one angle, for each row."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.utils.validation import check_array, column_or_1d

from ..base import Floats
from ..base.containers import refuse_dask
from ..base.parameters import check_row_count
from .reading import fit_columns
from .table import Table


def _require_target(y: Any) -> None:
    if y is None:
        raise ValueError("This regressor requires y to be passed, but the target y is None.")
    refuse_dask("y", y)
    check_row_count(max(getattr(y, "shape", ()), default=0))


def read_numbers(y: Any) -> Floats:
    _require_target(y)
    if isinstance(y, np.ma.MaskedArray):
        y = np.ma.filled(y.astype(np.float64), np.nan)
    numbers = column_or_1d(
        check_array(y, dtype=np.float64, ensure_2d=False, input_name="y"), warn=True
    )
    return np.asarray(numbers)


def read_angles(
    y: Any, period: Any, name: str = "y", *, checked: bool = True
) -> tuple[Floats, float]:
    """Fractions of a turn, and a turn's length, from any form that a periodic column takes."""
    table = as_table(y)
    with naming_angles(name, period):
        is_final = period in ("day", "week", "year") or isinstance(period, tuple)
        state, read = fit_columns(
            table, [period if checked or is_final else (period, "unchecked")], None
        )
    return take_turns(read, period, name), float(state["phase_period"][0])


def as_table(y: Any) -> Any:
    _require_target(y)
    if hasattr(y, "to_frame"):
        return y.to_frame()
    if hasattr(y, "columns"):
        return y
    is_plain = isinstance(y, np.ndarray) or not isinstance(y, list | tuple)
    return column_or_1d(np.asanyarray(y) if is_plain else np.array(y, object), warn=True)[:, None]


@contextmanager
def naming_angles(name: str, period: Any) -> Iterator[None]:
    """Says that an error is about these angles, and not about a column of X."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{name} cannot be read as angles of period {period!r}. {error}") from None


def take_turns(read: Table, period: Any, name: str) -> Floats:
    if read.phases.shape[1] != 1 or read.width != 1:
        raise ValueError(f"{name} must be one angle a row; got the period {period!r}.")
    turns = read.phases[:, 0]
    if (gaps := np.isnan(turns)).any():
        raise ValueError(
            f"Input {name} contains NaN or another missing angle, first in row {gaps.argmax()}. "
            "Drop those rows."
        )
    return turns
