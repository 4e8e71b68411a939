"""One record, given as a dict or a pandas Series, as a table of one row."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..base.codes import as_builtin, library_of
from ..base.names import describe_difference
from .cells import Cells, join_columns, open_table
from .column import read_objects
from .table import State


def open_later(X: Any, state: State) -> Cells:
    """`open_table`, for a model that knows its columns."""
    if type(X) is np.ndarray or (record := as_record(X, state)) is None:
        return open_table(X)
    names = state["names"]
    keys = names or list(range(len(state["turns"])))
    if list(record) != keys:  # fields have no order of their own
        if record.keys() != set(keys):
            raise ValueError(describe_difference(list(record), keys))
        record = {key: record[key] for key in keys}
    cells = list(record.values())
    if set(map(type, cells)) <= {float, np.float64}:
        return Cells(names, 1, len(cells), [np.array([cells])], {})
    return join_columns(names, [read_objects([cell], repr(key)) for key, cell in record.items()])


def as_record(X: Any, state: State) -> dict[Any, Any] | None:
    """None for anything else, such as a dict of columns or a Series that is one column."""
    if library_of(X) == "pandas" and X.ndim == 1:
        if (names := state["names"]) is None:
            return dict(enumerate(X.tolist())) if len(X) == len(state["turns"]) > 1 else None
        keys = X.index.tolist() if len(X) <= 2 * len(names) else []
        is_row = any(isinstance(key, str) and key in names for key in keys) or keys == names
        return dict(zip(keys, X.tolist(), strict=True)) if is_row else None
    if not isinstance(X, Mapping) or not X:
        return None
    if any(
        isinstance(cell, Mapping) or np.ndim(cell)
        for cell in X.values()
        if type(cell) not in (float, int, str)
    ):
        return None
    return {key if type(key) is str else as_builtin(key): cell for key, cell in X.items()}
