"""From folds or a splitter to the parts of the rows, which every split keeps whole."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold, check_cv
from sklearn.utils import indexable

from ..base import Floats, Ints, check_choice
from ..columns import Table
from ..columns.repeats import find_cells
from ..folds import (
    FOLDS,
    NEVER,
    Dependence,
    Holdout,
    Rows,
    assign_runs,
    count_copies,
    fold_of,
    hold_out,
)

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
    return _split_folds(fold_of(assign_runs(labels, dependence, random, sizes)))


def _split_folds(folds: NDArray[np.int8]) -> tuple[NDArray[Any], Splits]:
    parts = np.where(folds == NEVER, np.int8(FOLDS), folds)
    counts = np.bincount(parts)
    is_tested = (counts[:FOLDS] > 0) & (counts[:FOLDS] < len(parts))
    test = np.eye(len(counts))[np.flatnonzero(is_tested)]
    return parts, Splits(1 - test, test)


def read_counts(
    table: Table, labels: Ints, weights: Floats
) -> tuple[Ints | None, NDArray[np.int64] | None]:
    """For a table of cells' shares, groups that keep each cell whole; for one of counts, those.

    Otherwise a held-out row would be predicted from its twin of another class.
    """
    copies = count_copies(table, labels, weights)
    if (copies == 1).all():
        return None, None
    if not (weights % 1).any():
        return None, copies
    cells = find_cells(*table.parts)
    groups = np.where(np.isin(cells, cells[copies > 1]), cells, -1 - np.arange(len(cells)))
    return groups.astype(np.int32), None


def deal_counts(
    labels: Ints, copies: NDArray[np.int64], dependence: Dependence, random: np.random.Generator
) -> tuple[Rows, Floats, NDArray[Any], Splits]:
    """A row recurs in each fold that gets some of its count: the rows, their shares and parts."""
    folds = fold_of(assign_runs(labels, dependence, random, copies=copies))
    never = np.flatnonzero(folds == NEVER)
    pieces = [*hold_out(folds, copies, FOLDS, random), Holdout(never, np.ones(len(never)))]
    rows, shares = map(np.concatenate, zip(*pieces, strict=True))
    numbers = np.array([*range(len(pieces) - 1), NEVER], np.int8)
    return rows, shares, *_split_folds(numbers.repeat([len(piece.rows) for piece in pieces]))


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
