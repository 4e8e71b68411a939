"""Refuses what NumPy would misread, or compute whole though it may not fit in memory."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.sparse import issparse


def has_units(kind: type) -> bool:
    """Whether this is a quantity, as in pint or astropy."""
    return hasattr(kind, "magnitude") or (hasattr(kind, "unit") and hasattr(kind, "to_value"))


def without_units(data: Any) -> Any:
    """A quantity's numbers, in the units that it has. Anything else is returned as it is."""
    if not has_units(type(data)):
        return data
    if hasattr(type(data), "magnitude"):
        return data.magnitude
    if hasattr(data, "unmasked"):
        return np.ma.array(np.asarray(data.unmasked), mask=data.mask)
    return np.asarray(data)


def refuse_dask(name: str, data: Any) -> None:
    # Looked up on the type: a data frame would search its columns for the name.
    if hasattr(type(data), "__dask_graph__") and data.__dask_graph__() is not None:
        raise TypeError(
            f"{name} is a Dask collection, which this call would pull into memory. Use "
            "circlearn.dask.fit and circlearn.dask.predict, or call .compute() on it first."
        )


def refuse_other_tables(X: Any) -> None:
    refuse_dask("X", X)
    if issparse(X):
        raise TypeError(
            "X is sparse, and circlearn needs dense data: 0 is a value like any other. "
            "Pass X.toarray()."
        )
    if type(X).__name__ == "LazyFrame":
        raise TypeError("X is a lazy frame. Call .collect() on it first.")
    first = X[0] if isinstance(X, list | tuple) and X else X
    if isinstance(first, Mapping) or (isinstance(X, np.ndarray) and X.dtype.names):
        raise TypeError(
            "X holds named fields. Make a data frame of it, as pandas.DataFrame(X) does."
        )
