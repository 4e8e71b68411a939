"""The folds of a search: which rows each one uses, read by what its training rows teach."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedGroupKFold, check_cv
from sklearn.utils import indexable

from ..base import Floats, Ints, Targets, check_choice, read_targets
from ..base.codes import library_of
from ..base.warn import warn
from ..columns import State, Table
from ..columns.cells import Cells
from ..columns.reading import fit_cells, read_cells
from ..folds import FOLDS, Dependence, Rows, assign_runs, fold_of
from ..svm.problem import Problem
from ..svm.rare_classes import fixed_class_weight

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
    dependence: Dependence


class Split(NamedTuple):
    """Ordered so that any first part is a stratified random sample."""

    train: Rows
    test: Rows


class Fold(NamedTuple):
    columns: State
    train: Problem
    targets: Targets
    dependence: Dependence
    inflation: float  # the split's training rows over those that `train` has
    test: Table
    X_test: Any  # the user's own rows, if a scorer is to see them
    classes: NDArray[Any]  # of the whole table
    test_labels: Ints
    test_weight: Floats | None

    @property
    def y_test(self) -> NDArray[Any]:
        return np.asarray(self.classes.take(self.test_labels))


def make_splits(
    cv: Any, data: Data, groups: Any, random: np.random.RandomState
) -> list[Split | None]:
    """None stands for a split that cannot be used."""
    draws, positions = random.random_sample(len(data.labels)), np.arange(len(data.labels))
    splits: list[Split | None] = []
    for parts in _runs(cv, data, random) if isinstance(cv, str) else _splits_of(cv, data, groups):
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


def _runs(cv: str, data: Data, random: np.random.RandomState) -> Iterator[tuple[Rows, Rows]]:
    check_choice("cv, if it is not a number or a splitter,", cv, ["auto"])
    rows = np.flatnonzero(data.used)
    dependence, generator = data.dependence.take(rows), np.random.default_rng(random.randint(2**31))
    if dependence.groups is not None and not np.ptp(dependence.groups):
        raise ValueError("groups holds only one group, so none can be held out.")
    folds = fold_of(assign_runs(data.labels[rows], dependence, generator, least_rows=2))
    for fold in range(FOLDS):
        if (is_held := folds == fold).any():
            yield rows[~is_held], rows[is_held]


def _splits_of(cv: Any, data: Data, groups: Any) -> Iterator[tuple[Any, Any]]:
    splitter = check_cv(cv, data.labels, classifier=True)
    if groups is not None and (cv is None or isinstance(cv, int | np.integer)):
        splitter = StratifiedGroupKFold(splitter.get_n_splits())
    # scikit-learn's splitters only tell classes apart, which is far faster on codes than on text.
    is_builtin = type(splitter).__module__.startswith("sklearn.")
    y = data.labels if is_builtin else data.classes.take(data.labels)
    yield from splitter.split(indexable(data.X)[0], y, groups)


def _in_sampling_order(rows: Rows, data: Data, draws: Floats) -> Rows:
    rows = rows[data.used[rows]]
    labels = data.labels[rows]
    by_class = np.argsort(labels + draws[rows])
    sizes = np.bincount(labels)
    places = np.arange(len(rows)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    turns = (places - _ROWS_OF_EVERY_CLASS + 0.5) / np.repeat(sizes, sizes)
    order = by_class[np.argsort(turns, kind="stable")]
    return np.asarray(rows[order])


def read_fold(data: Data, split: Split, model: Any, inflation: float, keep_rows: bool) -> Fold:
    """Learn scaling and categories from the training rows alone, as `model.fit` would."""
    train, test = np.sort(split.train), np.sort(split.test)
    weights = data.sample_weight
    targets = read_targets(
        data.classes.take(data.labels[train]),
        None if weights is None else weights[train],
        fixed_class_weight(model.class_weight),
    )
    learning, cells = targets.kept_sample_weight(), _take_cells(data.cells, train)
    columns, table = fit_cells(
        cells, model.periods, model.scale, learning, True, 1, whole=data.columns, codes=True
    )
    try:
        held_out = read_cells(columns, _take_cells(data.cells, test), 1, check=False)
    except ValueError:
        read_cells(columns, data.cells, 1, check=False)  # names the fault by the caller's row
        raise
    dependence = data.dependence.take(train)
    return Fold(
        columns,
        Problem(
            table,
            targets.labels,
            targets.weights,
            len(targets.classes),
            times=dependence.times,
        ),
        targets,
        dependence,
        inflation,
        held_out,
        _user_rows(data.X, test) if keep_rows else None,
        data.classes,
        data.labels[test],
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
