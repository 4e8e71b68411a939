"""Folds that are dealt on a sample, and hold for every row of its table."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..additive.splits import Splits, split_by_runs
from ..base import Floats
from ..folds import Dependence
from .sample import Rows

type Keys = NDArray[np.complex128]


def sort_keys(rows: Rows) -> Keys:
    """Complex numbers sort by their real parts first: so by timestamp, and then by place."""
    keys = np.ascontiguousarray(np.where(np.isnan(rows.times), np.inf, rows.times))
    return keys.view(np.complex128)[:, 0]


class Runs(NamedTuple):
    """For each class: where its second and later runs start, and the part that each run is in."""

    starts: list[Keys]
    parts: list[NDArray[Any]]
    splits: Splits

    def find_parts(self, rows: Rows) -> NDArray[np.int8]:
        keys, found = sort_keys(rows), np.zeros(len(rows.labels), np.int8)
        for label, (starts, parts) in enumerate(zip(self.starts, self.parts, strict=True)):
            if len(parts):
                own = np.flatnonzero(rows.labels == label)
                found[own] = parts[np.searchsorted(starts, keys[own], side="right")]
        return found


def deal_runs(sample: Rows, inflations: Floats, classes: int, random: np.random.Generator) -> Runs:
    """`sample` is in the order of its keys. Any other row joins its class's last one before it."""
    dealt, splits = split_by_runs(sample.labels, Dependence(), random, inflations)
    keys, runs = sort_keys(sample), Runs([], [], splits)
    for label in range(classes):
        own = np.flatnonzero(sample.labels == label)
        firsts = own[np.diff(dealt[own], prepend=-1) != 0]
        runs.starts.append(keys[firsts[1:]])
        runs.parts.append(dealt[firsts])
    return runs
