"""Folds for rows that are not independent.

Neighbouring rows of a time series share their weather, so a model scored on random rows is rewarded
for memorising the calendar. Here whole runs of consecutive rows are held out together. Shuffled
rows make these ordinary random folds, and rows sorted by a column give every fold its whole range.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .base import Floats, Ints
from .base.codes import code_objects
from .base.containers import refuse_dask
from .base.labels import is_sorted_by_class
from .columns import Table
from .columns.cells import Cells
from .columns.repeats import find_cells, find_repeats, first_of_each

type Rows = NDArray[np.intp]

FOLDS = 4
RUNS = 24
NEVER = -1  # the run and fold of a row that is never held out
# A fold that holds more of a class than this leaves too little of it to train on.
_LARGEST_SHARE = 2 / 3
_COUNTLESS = 10**6
_LARGE_TIME = 1e9  # in seconds, which would swamp the columns in a hash


class Dependence(NamedTuple):
    """What says which rows are alike, beside their order."""

    times: Floats | None = None
    groups: Ints | None = None
    repeats: Rows | None = None  # a number that each row shares only with its repeats

    def take(self, rows: Rows) -> Dependence:
        return Dependence._make(None if part is None else part[rows] for part in self)

    def with_repeats(self, table: Table, targets: NDArray[Any], weights: Floats) -> Dependence:
        """Groups keep a row's repeats together already. Times do not, where many rows share one."""
        if self.groups is not None or self.repeats is not None:
            return self
        times = () if self.times is None else (self.times[:, None] / _LARGE_TIME,)
        return self._replace(repeats=find_repeats((*table.parts, *times), targets, weights))


class Holdout(NamedTuple):
    rows: Rows
    shares: Floats  # of each row's weight


def read_dependence(cells: Cells, groups: Any = None) -> Dependence:
    """The table's first timestamp or date, and the user's groups as codes."""
    dated = (c.values for _, c in sorted(cells.special.items()) if c.kind in ("timestamp", "date"))
    times = next(dated, None)
    if groups is None:
        return Dependence(times)
    refuse_dask("groups", groups)
    groups = np.asarray(groups)
    if groups.shape != (cells.rows,):
        raise ValueError(f"groups has shape {groups.shape}; expected ({cells.rows},).")
    if groups.dtype == object:
        return Dependence(times, code_objects(groups.tolist())[1])
    return Dependence(times, np.unique(groups, return_inverse=True)[1].astype(np.int32))


def assign_runs(
    labels: Ints,
    dependence: Dependence,
    random: np.random.Generator,
    sizes: Floats | None = None,
    copies: NDArray[np.int64] | None = None,
    least_rows: int = FOLDS,
) -> NDArray[np.int8]:
    """Each row's run, whose fold is `fold_of` it, or NEVER for a class of under `least_rows` rows.

    Every class keeps rows outside every fold. In a sample, `sizes` are the rows each stands for.
    `copies` are those of `count_copies`.
    """
    times, groups, repeats = dependence
    if repeats is not None:
        firsts, members = first_of_each(repeats)
        own_sizes = None if sizes is None else sizes[firsts]
        own_copies = None if copies is None else copies[firsts]
        distinct = Dependence(times).take(firsts)
        runs = assign_runs(labels[firsts], distinct, random, own_sizes, own_copies, least_rows)
        if (runs != NEVER).any():
            return runs[members]
    if groups is not None and (groups == groups[0]).all():
        groups = None
    order = np.arange(len(labels)) if times is None else np.argsort(times, kind="stable")
    is_kept = np.bincount(labels, copies) < least_rows
    labels = labels[order]
    sizes = np.ones(len(labels)) if sizes is None else sizes[order]
    counts = np.bincount(labels)
    if groups is None:
        runs = _deal(_cut_runs(sizes), random)
    else:
        runs = _deal(_cut_between_groups(groups[order], sizes), random)
    spread = np.bincount(labels * FOLDS + runs % FOLDS, minlength=len(counts) * FOLDS).reshape(
        -1, FOLDS
    )
    if groups is None:
        is_sorted = is_sorted_by_class(labels)
        is_lumped = (spread.min(axis=1) == 0) | (spread.max(axis=1) > _LARGEST_SHARE * counts)
        apart = np.flatnonzero((is_sorted | is_lumped) & (counts > 0)).tolist()
        # In order of appearance, so that the draws do not depend on the classes' names.
        for label in sorted(apart, key=lambda each: int(np.argmax(labels == each))):
            own = labels == label
            # A class that comes in a few episodes is cut as seldom as it can be.
            runs[own] = _deal(_cut_runs(sizes[own], RUNS if is_sorted else FOLDS), random)
    else:
        is_kept |= spread.max(axis=1) == counts
    runs[is_kept[labels]] = NEVER
    assigned = np.empty_like(runs)
    assigned[order] = runs
    return assigned


def fold_of(runs: NDArray[np.int8], count: int = FOLDS) -> NDArray[np.int8]:
    """Of `count` folds, which is four or two."""
    return np.where(runs == NEVER, runs, runs % count)


def _cut_runs(sizes: NDArray[Any], runs: int = RUNS) -> Rows:
    starts = np.cumsum(sizes) - sizes
    return np.asarray(np.minimum(starts * (runs / sizes.sum()), runs - 1), np.intp)


def _cut_between_groups(groups: Ints, sizes: Floats) -> Rows:
    firsts, members = first_of_each(groups)
    return members if len(firsts) <= RUNS else _cut_runs(np.bincount(members, sizes))[members]


def _deal(runs: Rows, random: np.random.Generator) -> NDArray[np.int8]:
    """Number the runs so that each round of four goes to the four folds, in an order of its own.

    In a fixed order, six years of rows would give one fold all the winters.
    """
    rounds = np.arange(RUNS, dtype=np.int8).reshape(-1, FOLDS)
    turns = np.cumsum(np.bincount(runs, minlength=RUNS) > 0) - 1
    return np.asarray(random.permuted(rounds, axis=1).ravel()[turns][runs])


def count_copies(table: Table, labels: Ints, weights: Floats) -> NDArray[np.int64]:
    """How many parts each row is dealt in: 1, or its weight if it is a cell's count.

    In a table of counts, holding out a whole row would leave only its twin of another class to say
    what happens at its values, and held-out scores would point the wrong way.
    """
    typical = np.zeros(labels.max() + 1)
    typical[labels] = weights
    if np.array_equal(typical[labels], weights):
        return np.ones(len(labels), np.int64)
    cells = find_cells(*table.parts)
    _, alike, repeats = np.unique(cells * len(typical) + labels, False, True, True)
    is_count = (np.bincount(cells)[cells] > 1) & (repeats[alike] == 1)
    counts = np.minimum(weights, _COUNTLESS)
    if (weights % 1).any():  # shares of cells, or else importances, under which rows recur
        counts = np.full(len(labels), _COUNTLESS if repeats.max() == 1 else 1)
    return np.where(is_count, counts, 1).astype(np.int64)


def hold_out(
    folds: NDArray[np.int8], copies: NDArray[np.int64], count: int, random: np.random.Generator
) -> list[Holdout]:
    """What each of `count` folds holds out, if anything. A first copy stays in its row's fold."""
    spread = np.flatnonzero((copies > 1) & (folds != NEVER))
    counts = np.eye(count)[folds[spread]]
    counts += random.multinomial(copies[spread] - 1, [1 / count] * count)
    holdouts = []
    for fold in range(count):
        shares = (folds == fold).astype(np.float64)
        shares[spread] = counts[:, fold] / copies[spread]
        if len(rows := np.flatnonzero(shares)):
            holdouts.append(Holdout(rows, shares[rows]))
    return holdouts
