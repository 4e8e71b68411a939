"""A column of repeated values as its distinct values and each row's position among them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Coded = tuple[list[Any], NDArray[Any]]


def library_of(data: Any) -> str:
    """The package that defines the type of `data`, found without importing any."""
    return type(data).__module__.partition(".")[0]


def code_objects(values: list[Any]) -> Coded:
    positions = {value: position for position, value in enumerate(set(values))}
    return list(positions), np.fromiter(map(positions.__getitem__, values), np.int32, len(values))


def code_series(series: Any) -> Coded:
    """For a pandas or polars Series of text or categories, without one Python object per row.

    A missing value has position -1.
    """
    if library_of(series) != "polars":
        codes, distinct = series.factorize()
        return distinct.tolist(), codes
    import polars

    distinct = series.unique().drop_nulls().cast(polars.String)
    codes = series.cast(polars.Enum(distinct)).to_physical().cast(polars.Int32)
    return distinct.to_list(), codes.fill_null(-1).to_numpy()
