"""A column of repeated values as its distinct values and each row's position among them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Coded = tuple[list[Any], NDArray[Any]]


GAP_TYPES = ("NoneType", "NAType", "NaTType", "MaskedConstant")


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


def code_series(series: Any) -> Coded:
    """For text or categories in pandas, polars or Arrow, without one Python object per row.

    A missing value has position -1.
    """
    if library_of(series) == "pyarrow":
        coded = series.combine_chunks().dictionary_encode()
        positions = coded.indices.cast("int32").fill_null(-1).to_numpy()
        used = np.flatnonzero(np.bincount(positions + 1)[1:])  # a slice keeps the whole dictionary
        labels = coded.dictionary.to_pylist()
        renumbered = np.where(positions < 0, -1, np.searchsorted(used, positions))
        return [labels[position] for position in used.tolist()], renumbered
    if library_of(series) != "polars":
        codes, distinct = series.factorize()
        return distinct.tolist(), codes
    import polars

    distinct = series.unique().drop_nulls().cast(polars.String)
    codes = series.cast(polars.Enum(distinct)).to_physical().cast(polars.Int32)
    return distinct.to_list(), codes.fill_null(-1).to_numpy()
