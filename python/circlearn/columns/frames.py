"""Data frames: pandas, polars, and whatever else narwhals can read."""

from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from ..base.codes import code_series, ordered_levels
from ..base.names import list_names
from .clock import count_seconds, name_zone
from .column import Column, coded_column, read_periods, read_vector

# Below this, copying a frame of numbers costs less than visiting its columns one by one.
_FEW_ROWS = 10_000
_MOST_LEVELS = 1440  # of an ordered category that can stand for an angle
_POLARS_NUMBERS = {"Float32", "Float64"} | {
    f"{kind}{bits}" for kind in ("Int", "UInt") for bits in (8, 16, 32, 64)
}
_BEYOND_NUMPY = (nw.Decimal, nw.Int128, nw.UInt128)


def read_frame(X: Any) -> NDArray[Any] | list[Column] | None:
    """One matrix, or a list of columns. None if X is not a frame."""
    if nw.dependencies.is_pandas_dataframe(X):
        return _read_pandas(X)
    if nw.dependencies.is_polars_dataframe(X) and _is_small_and_plain(X):
        return X.to_numpy()
    if (arrow := nw.dependencies.get_pyarrow()) and isinstance(X, arrow.RecordBatch):
        X = arrow.table(X)
    frame = nw.from_native(X, pass_through=True, eager_only=True)
    if not isinstance(frame, nw.DataFrame):
        return None
    return [_read_series(series) for series in frame.iter_columns()]


def _is_small_and_plain(frame: Any) -> bool:
    """Whether a polars frame can skip narwhals, which would cost more than predicting a row."""
    kinds = {type(dtype).__name__ for dtype in frame.dtypes}
    return len(frame) <= _FEW_ROWS and bool(kinds) and kinds <= _POLARS_NUMBERS


def _read_pandas(frame: Any) -> NDArray[Any] | list[Column]:
    """Columns that NumPy holds skip narwhals, which would cost more than predicting a row."""
    if not frame.columns.is_unique:
        repeated = frame.columns[frame.columns.duplicated()].unique().tolist()
        raise ValueError(f"X has more than one column named {list_names(repeated)}. Rename them.")
    if len(frame) <= _FEW_ROWS and all(
        isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in set(frame.dtypes.tolist())
    ):
        return np.asarray(frame.to_numpy())
    return [_read_pandas_column(series, name) for name, series in frame.items()]


def _read_pandas_column(series: Any, name: Any) -> Column:
    if isinstance(series.dtype, np.dtype):
        return read_vector(series.to_numpy(), repr(name))
    if type(series.dtype).__name__ == "PeriodDtype" and len(known := series.dropna()):
        return read_periods(series.dt.start_time.to_numpy(), known.iloc[0])
    return _read_series(nw.from_native(series, series_only=True))


def _read_series(series: nw.Series[Any]) -> Column:
    dtype, native, library = series.dtype, series.to_native(), series.implementation
    if dtype in (nw.String, nw.Categorical, nw.Enum):
        column = coded_column("text" if dtype == nw.String else "category", *code_series(native))
        return column._replace(levels=ordered_levels(native, _MOST_LEVELS))
    if library.is_pyarrow() and str(native.type) == "date64[ms]":
        return read_vector(series.to_numpy().astype("M8[D]"), repr(series.name))
    if dtype == nw.Boolean:
        codes = series.cast(nw.Int8).fill_null(-1).to_numpy()
        return Column("category", codes, [False, True])
    if isinstance(dtype, nw.Datetime):
        zone = getattr(getattr(native, "dtype", None), "tz", None) or dtype.time_zone
        seconds = count_seconds(series.to_numpy())
        return Column("timestamp", seconds, zone=name_zone(zone) if zone else None)
    if dtype == nw.Time and library.is_polars():
        return Column("time", series.cast(nw.Int64).to_numpy() / 1e9)
    if dtype.is_nested():
        raise TypeError(f"Column {series.name!r} holds {dtype}. Give each value its own column.")
    if dtype in _BEYOND_NUMPY:
        series = series.cast(nw.Float64)
    return read_vector(series.to_numpy(), repr(series.name))
