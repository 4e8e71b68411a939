"""Keeps a collection that may not fit in memory from being computed by accident."""

from typing import Any


def refuse_dask(name: str, data: Any) -> None:
    # Looked up on the type: a data frame would search its columns for the name.
    if hasattr(type(data), "__dask_graph__") and data.__dask_graph__() is not None:
        raise TypeError(
            f"{name} is a Dask collection, which this call would pull into memory. Use "
            "circlearn.dask.fit and circlearn.dask.predict, or call .compute() on it first."
        )
