"""A column of repeated values as its distinct values and each row's position among them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Coded = tuple[list[Any], NDArray[Any]]


GAP_TYPES = ("NoneType", "NAType", "NaTType", "MaskedConstant")


def name_bin(value: Any) -> Any:
    """The bins of pandas.cut become their text, which a saved model can hold."""
    return str(value) if type(value).__name__ == "Interval" else value


def is_gap(value: Any) -> bool:
    return type(value).__name__ in GAP_TYPES or bool(value != value)


def as_builtin(label: Any) -> Any:
    """A label that a saved model can hold: text, a number, a boolean, or None for a gap."""
    if is_gap(label):
        return None
    if isinstance(label, np.number | np.bool_ | np.str_):
        label = label.item()
    return label if type(label) in (str, bool, int, float) else str(label)


def library_of(data: Any) -> str:
    """The package that defines the type of `data`, found without importing any."""
    return type(data).__module__.partition(".")[0]


def code_objects(values: list[Any]) -> Coded:
    positions = {value: position for position, value in enumerate(set(values))}
    return list(positions), np.fromiter(map(positions.__getitem__, values), np.int32, len(values))


def _as_arrow_dictionary(series: Any) -> Any:
    """pandas cannot factorize an Arrow dictionary that has nulls and unsigned indices."""
    arrow_type = getattr(getattr(series, "dtype", None), "pyarrow_dtype", None)
    return series.array.__arrow_array__() if hasattr(arrow_type, "index_type") else series


def ordered_levels(series: Any, most: int) -> list[Any]:
    """The levels of an ordered category or a polars Enum, unless there are more than `most`."""
    series = _as_arrow_dictionary(series)
    levels: Any = []
    if library_of(series) == "pyarrow":
        if getattr(series.type, "ordered", False):
            levels = series.combine_chunks().dictionary
        return list(map(as_builtin, levels.to_pylist())) if 0 < len(levels) <= most else []
    if getattr(series.dtype, "ordered", False) or type(series.dtype).__name__ == "Enum":
        levels = series.dtype.categories
    return list(map(as_builtin, levels.to_list())) if 0 < len(levels) <= most else []


def code_series(series: Any) -> Coded:
    """For text or categories in pandas, polars or Arrow, without one Python object per row.

    A missing value has position -1.
    """
    series = _as_arrow_dictionary(series)
    if library_of(series) == "pyarrow":
        whole = series.combine_chunks() if hasattr(series, "chunks") else series
        coded = whole.dictionary_encode()
        positions = coded.indices.cast("int32").fill_null(-1).to_numpy()
        used = np.flatnonzero(np.bincount(positions + 1)[1:])  # a slice keeps the whole dictionary
        renumbered = np.full(len(coded.dictionary) + 1, -1, dtype=np.int32)
        renumbered[used] = np.arange(len(used))
        labels = [coded.dictionary[position].as_py() for position in used.tolist()]
        return labels, renumbered.take(positions)
    if library_of(series) != "polars":
        codes, distinct = series.factorize()
        return distinct.tolist(), codes
    import polars

    distinct = series.unique().drop_nulls().cast(polars.String)
    codes = series.cast(polars.Enum(distinct)).to_physical().cast(polars.Int32)
    return distinct.to_list(), codes.fill_null(-1).to_numpy()
