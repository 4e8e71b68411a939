"""Labels and weights as solvers want them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Ints
from .codes import name_bin
from .containers import refuse_dask, without_units
from .labels import encode_labels
from .parameters import check_number


class Targets(NamedTuple):
    classes: NDArray[Any]  # sorted; a class whose rows all have weight 0 is left out
    labels: Ints  # positions in `classes`; 0 for the rows of a class that was left out
    sample_weight: Floats
    class_weight: Floats  # one for each class
    weights: Floats  # sample weight times class weight

    def kept_sample_weight(self) -> Floats:
        """The sample weights, with 0 for the rows of a class that was left out."""
        if self.weights is self.sample_weight:
            return self.sample_weight
        return self.sample_weight * (self.weights > 0)


def read_sample_weight(sample_weight: Any, rows: int, *, allow_all_zero: bool = False) -> Floats:
    if sample_weight is None:
        return np.ones(rows)
    refuse_dask("sample_weight", sample_weight)
    weights = np.asarray(without_units(sample_weight), dtype=np.float64)
    if weights.ndim == 0:
        weights = np.full(rows, weights)
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}; expected ({rows},).")
    valid = np.isfinite(weights) & (weights >= 0)
    if not valid.all():
        row = int(np.argmin(valid))
        raise ValueError(
            f"sample_weight must be finite and not negative; row {row} has {weights[row]}."
        )
    if rows and not allow_all_zero and not weights.any():
        raise ValueError("Every sample weight is zero; at least one must be positive.")
    return np.ascontiguousarray(weights)


def weigh_classes(class_weight: Any, classes: NDArray[Any], totals: Floats) -> Floats:
    """One weight for each class, given the classes' summed sample weights."""
    if class_weight is None:
        return np.ones(len(classes))
    if isinstance(class_weight, str) and class_weight == "balanced":
        present = totals > 0
        return np.asarray(totals.sum() / present.sum() / np.where(present, totals, np.inf))
    if not isinstance(class_weight, Mapping):
        raise ValueError(f"class_weight must be None, 'balanced' or a dict; got {class_weight!r}.")
    names, class_weight = classes.tolist(), {name_bin(k): v for k, v in class_weight.items()}
    unknown = [name for name in class_weight if name not in names]
    # A fold may lack a class, so spare keys are a mistake only when some class has no key.
    if unknown and any(name not in class_weight for name in names):
        raise ValueError(f"class_weight names {unknown}, but the classes are {names}.")
    return np.array(
        [
            check_number(f"class_weight[{name!r}]", class_weight.get(name, 1.0), allow_zero=True)
            for name in names
        ]
    )


def read_targets(y: Any, sample_weight: Any = None, class_weight: Any = None) -> Targets:
    if y is None:
        raise ValueError("This classifier requires y to be passed, but the target y is None.")
    classes, labels = encode_labels(y)
    row_weights = read_sample_weight(sample_weight, len(labels))
    totals = np.bincount(labels, row_weights, len(classes)).astype(np.float64)
    class_weights = weigh_classes(class_weight, classes, totals)
    weights = row_weights if class_weight is None else row_weights * class_weights[labels]

    kept = totals * class_weights > 0
    if kept.sum() < 2:
        found = f"one class, {classes[kept].tolist()[0]!r}" if kept.any() else "no rows"
        raise ValueError(f"Training needs at least two classes with positive weight; got {found}.")
    if not kept.all():
        labels = np.where(kept, np.cumsum(kept) - 1, 0).astype(np.int32)[labels]
    return Targets(classes[kept], labels, row_weights, class_weights[kept], weights)
