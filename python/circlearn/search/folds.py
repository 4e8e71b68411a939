"""The folds of a search: which rows each one uses, read by what its training rows teach."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedGroupKFold, check_cv
from sklearn.utils import indexable

from ..base import Floats, Ints, Targets, read_targets
from ..base.codes import library_of
from ..base.warn import warn
from ..columns import State, Table, take_rows
from ..columns.cells import Cells
from ..columns.reading import fit_cells

Rows: TypeAlias = NDArray[np.intp]

# Even the smallest sample of a fold has this many rows of each class, if the fold has them.
_ROWS_OF_EVERY_CLASS = 3


class Data(NamedTuple):
    """The whole training table, opened once."""

    X: Any
    cells: Cells
    columns: State  # as learned from every row
    classes: NDArray[Any]
    labels: Ints  # positions in `classes`
    sample_weight: Floats | None
    used: NDArray[np.bool_]  # the rows whose sample and class weights are positive


class Split(NamedTuple):
    """Ordered so that any first part is a stratified random sample."""

    train: Rows
    test: Rows


class Fold(NamedTuple):
    columns: State
    train: Table
    targets: Targets
    test: Table
    X_test: Any  # the user's own rows, if a scorer is to see them
    y_test: NDArray[Any]
    test_weight: Floats | None


def make_splits(
    cv: Any, data: Data, groups: Any, random: np.random.RandomState
) -> list[Split | None]:
    """None stands for a split that cannot be used."""
    y = data.classes.take(data.labels)
    splitter = check_cv(cv, data.labels, classifier=True)
    if groups is not None and (cv is None or isinstance(cv, int | np.integer)):
        splitter = StratifiedGroupKFold(splitter.get_n_splits())
    # scikit-learn's splitters only tell classes apart, which is far faster on codes than on text.
    is_builtin = type(splitter).__module__.startswith("sklearn.")
    X = indexable(data.X)[0]
    draws, positions = random.random_sample(len(y)), np.arange(len(y))
    splits: list[Split | None] = []
    for parts in splitter.split(X, data.labels if is_builtin else y, groups):
        train, test = (_in_sampling_order(positions[part], data, draws) for part in parts)
        is_usable = len(test) and len(train) and np.ptp(data.labels[train])
        splits.append(Split(train, test) if is_usable else None)

    unusable = [number for number, split in enumerate(splits) if split is None]
    need = "A split needs two classes to train on and a row to test on, with positive weights."
    if len(unusable) == len(splits):
        raise ValueError(f"cv gave {len(splits)} splits, and none can be used. {need}")
    if unusable:
        warn(
            f"The search skips splits {unusable}. {need}",
        )
    return splits


def _in_sampling_order(rows: Rows, data: Data, draws: Floats) -> Rows:
    rows = rows[data.used[rows]]
    labels = data.labels[rows]
    by_class = np.argsort(labels + draws[rows])
    sizes = np.bincount(labels)
    places = np.arange(len(rows)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    turns = (places - _ROWS_OF_EVERY_CLASS + 0.5) / np.repeat(sizes, sizes)
    return np.asarray(rows[by_class[np.argsort(turns, kind="stable")]])


def read_fold(data: Data, split: Split, model: Any, keep_rows: bool) -> Fold:
    """Learn scaling and categories from the training rows alone, as `model.fit` would."""
    train, test = np.sort(split.train), np.sort(split.test)
    weights = data.sample_weight
    targets = read_targets(
        data.classes.take(data.labels[train]),
        None if weights is None else weights[train],
        model.class_weight,
    )
    # Rows of weight 0 are read, but leave no trace in what is learned.
    learning = np.concatenate([targets.kept_sample_weight(), np.zeros(len(test))])
    cells = _take_cells(data.cells, np.concatenate([train, test]))
    columns, table = fit_cells(
        cells, model.periods, model.scale, learning, True, 1, whole=data.columns
    )
    return Fold(
        columns,
        take_rows(table, slice(len(train))),
        targets,
        take_rows(table, slice(len(train), None)),
        _user_rows(data.X, test) if keep_rows else None,
        data.classes.take(data.labels[test]),
        None if weights is None else weights[test],
    )


def _user_rows(X: Any, rows: Rows) -> Any:
    if isinstance(X, list | tuple):
        return [X[row] for row in rows.tolist()]
    if library_of(X) in ("pandas", "pyarrow"):
        return X.take(rows)
    return (X if library_of(X) == "polars" else np.asanyarray(X))[rows]


def _take_cells(cells: Cells, rows: Rows) -> Cells:
    arrays = [array[rows] for array in cells.arrays]
    special = {at: column._replace(values=arrays[at]) for at, column in cells.special.items()}
    return cells._replace(rows=len(rows), arrays=arrays, special=special)
