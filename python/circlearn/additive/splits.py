"""From folds or a splitter to the parts of the rows, which every split keeps whole."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold, check_cv
from sklearn.utils import indexable

from ..base import Floats, Ints, check_choice
from ..columns import Table
from ..folds import FOLDS, NEVER, Dependence, Rows, assign_runs, count_copies, find_cells, fold_of

# Each part has a Hessian of its own.
MAX_SPLITS, MAX_PARTS = 10, 32


class Splits(NamedTuple):
    """Splits by parts: how often each split trains on each part, and tests on it."""

    train: Floats
    test: Floats


def split_by_runs(
    labels: Ints, dependence: Dependence, random: np.random.Generator, sizes: Floats | None = None
) -> tuple[NDArray[Any], Splits]:
    """Each row's part, and the splits. In a sample, `sizes` are the rows that each stands for."""
    folds = fold_of(assign_runs(labels, dependence, random, sizes))
    parts = np.where(folds == NEVER, np.int8(FOLDS), folds)
    counts = np.bincount(parts)
    is_tested = (counts[:FOLDS] > 0) & (counts[:FOLDS] < len(parts))
    test = np.eye(len(counts))[np.flatnonzero(is_tested)]
    return parts, Splits(1 - test, test)


def read_counts(table: Table, labels: Ints, weights: Floats) -> tuple[Ints | None, int]:
    """For a table of counts: groups that keep each cell whole, and how many rows it stands for.

    Otherwise a held-out row would be predicted from its twin of another class.
    """
    copies = count_copies(table, labels, weights)
    if (copies == 1).all():
        return None, len(labels)
    cells = find_cells(table)
    groups = np.where(np.isin(cells, cells[copies > 1]), cells, -1 - np.arange(len(cells)))
    return groups.astype(np.int32), len(labels) if (weights % 1).any() else int(copies.sum())


def is_auto(cv: Any) -> bool:
    return isinstance(cv, str) and bool(
        check_choice("cv, if not a number or a splitter,", cv, ["auto"])
    )


def split_by(
    cv: Any, X: Any, y: NDArray[Any], groups: Any, used: Rows, *, stratified: bool
) -> tuple[NDArray[Any], Splits]:
    """The same for the `used` rows, by any of scikit-learn's forms of `cv`."""
    splitter = check_cv(cv, y, classifier=stratified)
    if groups is not None and (cv is None or isinstance(cv, int | np.integer)):
        splitter = GroupKFold(splitter.get_n_splits())
    sides, positions = [], np.arange(len(y))
    for number, split in enumerate(splitter.split(indexable(X)[0], y, groups)):
        if number == MAX_SPLITS:
            raise ValueError(f"cv gives more than {MAX_SPLITS} splits, the limit. Use fewer.")
        sides += [np.bincount(positions[side], minlength=len(y))[used] > 0 for side in split]
    signatures = np.einsum(
        "s,sr->r", 2 ** np.arange(len(sides)), np.reshape(sides, (-1, len(used)))
    )
    kinds, parts = np.unique(signatures, return_inverse=True)
    if len(kinds) > MAX_PARTS:
        raise ValueError(
            f"The splits of cv overlap in {len(kinds)} ways, and the limit is {MAX_PARTS}. Use "
            "folds that do not overlap, or fewer splits."
        )
    members = (kinds.astype(np.int64) >> np.arange(len(sides))[:, None] & 1).astype(np.float64)
    is_usable = members[::2].any(axis=1) & members[1::2].any(axis=1)
    if not is_usable.any():
        raise ValueError(f"cv gave {len(sides) // 2} splits, and none has rows on both sides.")
    return parts, Splits(members[::2][is_usable], members[1::2][is_usable])
