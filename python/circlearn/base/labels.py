"""Class labels of any type as small integers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import column_or_1d

from .arrays import Ints
from .codes import code_objects, code_series, is_gap, library_of, name_bin
from .containers import refuse_dask, without_units
from .parameters import check_row_count

MAX_CLASSES = 1000
_SAMPLE_ROWS = 2000


def encode_labels(y: Any) -> tuple[NDArray[Any], Ints]:
    """The sorted classes, and each row's position among them."""
    y = without_units(y)
    refuse_dask("y", y)
    check_row_count(max(getattr(y, "shape", ()), default=0))
    if isinstance(y, np.ma.MaskedArray) and np.ma.is_masked(y):
        raise ValueError("y has masked labels. Drop those rows.")
    if library_of(y) == "pyarrow" and getattr(y, "num_columns", 0) == 1:
        y = y.column(0)
    if _is_coded_series(y):
        classes, labels = _sort_classes(*code_series(y))
    else:
        if isinstance(y, list | tuple) and len(types := set(map(type, y))) > 1 and str in types:
            y = np.array(y, dtype=object)  # or NaN and numbers would become text
        is_vector = isinstance(y, np.ndarray) and y.ndim == 1
        y = np.asarray(y if is_vector else column_or_1d(y, warn=True))
        is_objects = y.dtype.kind in "OT"
        classes, labels = (
            _sort_classes(*code_objects(y.tolist())) if is_objects else _encode_values(y)
        )
    _check_classes(classes)
    return classes, labels


def as_named(y: Any) -> NDArray[Any]:
    """Each label as `classes_` spells it. Gaps and unknown labels stay."""
    labels = np.ravel(y)
    return np.frompyfunc(name_bin, 1, 1)(labels) if labels.dtype == object else labels


def is_sorted_by_class(labels: Ints) -> bool:
    return bool(np.count_nonzero(np.diff(labels)) < np.count_nonzero(np.bincount(labels)))


def place_classes(names: NDArray[Any], classes: NDArray[Any]) -> Ints:
    """Each name's position in `classes`, or -1."""
    known = {name: position for position, name in enumerate(classes.tolist())}
    return np.array([known.get(name, -1) for name in names.tolist()], dtype=np.int32)


def require_classes(name: str, y: Any, classes: NDArray[Any]) -> Ints:
    """Each label's position in `classes`."""
    present, codes = encode_labels(y)
    positions = place_classes(present, classes)
    if unknown := present[positions < 0].tolist():
        raise ValueError(
            f"{name} holds {unknown[:10]}, which are not among the classes {classes.tolist()}."
        )
    return positions.take(codes)


def require_label_count(rows: int, labels: int, names: str = "X and y") -> None:
    if rows != labels:
        raise ValueError(f"{names} have inconsistent numbers of samples: {rows} and {labels}.")


def _is_coded_series(y: Any) -> bool:
    """Whether the Series' own library can find its classes much faster than NumPy."""
    if library_of(y) == "pyarrow":  # NumPy would give a dictionary's nulls another label
        return hasattr(getattr(y, "type", None), "index_type")
    if library_of(y) == "pandas":
        return bool(y.ndim == 1 and (y.dtype == object or not isinstance(y.dtype, np.dtype)))
    return library_of(y) == "polars" and str(getattr(y, "dtype", "")).startswith(
        ("String", "Categorical", "Enum")
    )


def _encode_values(y: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    # Sorting every label would take longer than some fits, and a sample finds nearly all classes.
    classes = np.unique(y[:: len(y) // _SAMPLE_ROWS + 1])
    _check_classes(classes)
    if len(classes) <= 4:
        labels = np.full(len(y), -1, dtype=np.int8)
        for position, name in enumerate(classes, start=1):
            labels += (y == name) * np.int8(position)
        if labels.min(initial=0) == 0:
            return classes, labels.astype(np.int32)
    positions = np.searchsorted(classes, y)
    unseen = classes.take(positions, mode="clip") != y
    if unseen.any():
        classes = np.union1d(classes, y[unseen])
        positions = np.searchsorted(classes, y)
    return classes, positions.astype(np.int32)


def _sort_classes(distinct: list[Any], codes: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    if any(map(is_gap, distinct)):
        codes = np.where(np.array([*map(is_gap, distinct), True]).take(codes), -1, codes)
    if codes.min(initial=0) < 0:
        raise ValueError(
            f"Input y contains NaN or another missing label, first in row {codes.argmin()}. "
            "Drop the rows without a label."
        )
    distinct = list(map(name_bin, distinct))
    is_text = all(isinstance(value, str) for value in distinct)
    classes = np.array(distinct, dtype=object if is_text else None)
    if not is_text and (classes.dtype.kind not in "biuf" or classes.ndim != 1):
        kinds = sorted({type(value).__name__ for value in distinct})
        raise ValueError(
            f"Unknown label type: y holds {', '.join(kinds)}. Labels must be all text or all "
            "whole numbers: convert them, and drop the rows whose label is missing."
        )
    _check_classes(classes)
    classes, positions = np.unique(classes, return_inverse=True)
    return classes, positions.astype(np.int32).take(codes)


def _check_classes(classes: NDArray[Any]) -> None:
    if classes.dtype.kind in "fc":
        if not np.isfinite(classes).all():
            raise ValueError("Input y contains NaN or infinity. Drop the rows without a label.")
        if classes.dtype.kind == "c" or (classes != np.round(classes)).any():
            raise ValueError(
                "Unknown label type: y is continuous, and a classifier needs classes. "
                "Bin the values, or use a regressor."
            )
    if len(classes) > MAX_CLASSES:
        raise ValueError(
            f"y has more than {MAX_CLASSES} distinct labels, the limit. If it is a continuous "
            "target, bin the values or use a regressor."
        )
