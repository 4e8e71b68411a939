"""Class labels of any type as small integers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Ints

MAX_CLASSES = 1000
_SAMPLE_ROWS = 2000


def encode_labels(y: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """The sorted classes, and each row's position among them."""
    if np.ma.is_masked(y):
        raise ValueError("y has masked labels. Drop those rows.")
    y = np.asarray(y)
    classes, labels = _encode_objects(y) if y.dtype == object else _encode_values(y)
    _check_classes(classes)
    return classes, labels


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


def _encode_objects(y: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    values = y.tolist()
    distinct = set(values)
    if not all(isinstance(value, str) for value in distinct):
        typed = np.array(list(distinct))
        if typed.dtype.kind not in "biuf":
            kinds = sorted({type(value).__name__ for value in distinct})
            raise ValueError(
                f"Unknown label type: y holds {', '.join(kinds)}. Labels must be all text or all "
                "whole numbers; drop the rows whose label is missing."
            )
        return _encode_values(y.astype(typed.dtype))
    names = sorted(distinct)
    positions = {name: position for position, name in enumerate(names)}
    labels = np.fromiter(map(positions.__getitem__, values), np.int32, len(values))
    return np.array(names, dtype=object), labels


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
