"""The user's table, whatever holds it, as arrays that the core can read."""

from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base.containers import has_units, refuse_other_tables, without_units
from ..base.names import column_names
from .column import PLAIN_TYPES, Column, as_plain_numbers, read_vector

_CONTAGIOUS_TYPES = {str, bytes, bool, np.str_, np.bytes_, np.bool_, np.timedelta64}


class Cells(NamedTuple):
    names: list[Any] | None  # None for an array
    rows: int
    width: int
    arrays: list[NDArray[Any]]  # one matrix of numbers, or one vector for each column
    special: dict[int, Column]  # the columns that are not plain numbers

    def column(self, position: int) -> Column:
        if position in self.special:
            return self.special[position]
        is_matrix = self.arrays[0].ndim == 2
        return Column("number", self.arrays[0][:, position] if is_matrix else self.arrays[position])

    def replace(self, columns: dict[int, Column]) -> Cells:
        if not columns:
            return self
        return join_columns(
            self.names, [columns.get(at) or self.column(at) for at in range(self.width)]
        )


def quote(names: list[Any] | None, position: int) -> str:
    """How messages refer to a column."""
    return repr(int(position) if names is None else names[position])


def open_table(X: Any) -> Cells:
    if type(X) is np.ndarray and X.ndim == 2 and X.dtype in PLAIN_TYPES and X.shape[1]:
        return Cells(None, X.shape[0], X.shape[1], [X], {})
    X = without_units(X)
    refuse_other_tables(X)
    if not isinstance(X, np.ndarray | list | tuple):
        from .frames import read_frame  # narwhals is slow to import

        if (content := read_frame(X)) is not None:
            names = column_names(X)
            if isinstance(content, list) and content:
                return join_columns(names, content)
            return _open_array(
                names, np.empty((len(X), 0)) if isinstance(content, list) else content
            )
    return _open_array(None, _as_array(X))


def _as_array(X: Any) -> NDArray[Any]:
    if isinstance(X, np.ma.MaskedArray) and np.ma.is_masked(X):
        if X.dtype.kind in "mM":
            return np.where(X.mask, np.array("NaT", X.dtype), np.asarray(X.data))
        gap: Any = np.nan if X.dtype.kind in "fiu" else None
        return np.where(X.mask, gap, np.asarray(X.data))
    if isinstance(X, list | tuple) and X and all(isinstance(row, list | tuple) for row in X):
        # NumPy would turn numbers into the text or durations beside them, and booleans to numbers.
        types = set(map(type, chain.from_iterable(X)))
        if any(map(has_units, types)):
            return np.array([np.fromiter(row, object) for row in X])
        if len(types) > 1 and not types.isdisjoint(_CONTAGIOUS_TYPES):
            return np.array(X, dtype=object)
    if isinstance(X, list | tuple) and X and has_units(type(X[0])):
        return np.array([without_units(row) for row in X])
    return np.asarray(X)


def _open_array(names: list[Any] | None, array: NDArray[Any]) -> Cells:
    if array.dtype.names:
        refuse_other_tables(array)
    if array.ndim > 2:
        raise ValueError(
            f"Expected a 2D table for X, got {array.ndim}D with shape {array.shape}. Reshape your "
            "data with X.reshape(len(X), -1), which gives each value of a row its own column."
        )
    if array.ndim != 2:
        raise ValueError(
            f"Expected a 2D table for X, got {array.ndim}D with shape {array.shape}. Reshape your "
            "data with X.reshape(-1, 1) for one column or X.reshape(1, -1) for one row."
        )
    rows, width = array.shape
    if width == 0:
        raise ValueError(
            f"X has 0 feature(s) (shape={array.shape}) while a minimum of 1 is required."
        )
    if array.dtype.kind in "fiu":
        return Cells(names, rows, width, [as_plain_numbers(array)], {})
    return join_columns(names, [read_vector(array[:, at], quote(names, at)) for at in range(width)])


def join_columns(names: list[Any] | None, columns: list[Column]) -> Cells:
    special = {at: column for at, column in enumerate(columns) if column.kind != "number"}
    arrays = [column.values for column in columns]
    return Cells(names, len(arrays[0]), len(arrays), arrays, special)
