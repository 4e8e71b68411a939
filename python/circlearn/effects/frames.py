"""Results as data frames, of whichever library the user names."""

from collections.abc import Iterable, Sequence
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from ..base import check_choice

type Columns = list[tuple[str, NDArray[Any]]]


def to_frame(columns: Columns, backend: Any) -> Any:
    """A name that is taken gains an underscore."""
    check_choice("backend", backend, ["pandas", "polars", "pyarrow"])
    named: dict[str, NDArray[Any]] = {}
    for name, values in columns:
        while name in named:
            name += "_"
        named[name] = values
    return nw.from_dict(named, backend=backend).to_native()


def stack_frames(frames: Sequence[Any]) -> Any:
    stacked = nw.concat([nw.from_native(frame) for frame in frames], how="diagonal")
    return nw.maybe_reset_index(stacked).to_native()


def plain(values: NDArray[Any]) -> NDArray[Any]:
    """Labels of any type as text, which every library can hold."""
    return np.array([str(value) for value in values]) if values.dtype == object else values


def value_columns(sides: Iterable[tuple[str, NDArray[Any]]]) -> Columns:
    """From one or two kinds and their values. Numbers and categories cannot share a column."""
    return [
        (f"category{end}", plain(values))
        if kind == "category"
        else (f"value{end}", values.astype(float))
        for (kind, values), end in zip(sides, ("", "_2"), strict=False)
    ]
