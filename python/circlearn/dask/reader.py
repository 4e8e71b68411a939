"""The first pass, which learns the classes and how to read the columns."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base import Floats, read_sample_weight, read_targets
from ..base.labels import encode_labels, place_classes
from ..columns import State, Summary, learn_state, merge, read_columns, summarise
from ..columns.cells import open_table
from ..folds import read_dependence
from ..kernels.specification import one_hot_variance
from .partitions import Partition, Passes
from .sample import Rows, Sample, join
from .targets import Target


class Reader(NamedTuple):
    """All that a worker needs to turn a partition into rows."""

    columns: State
    classes: NDArray[Any]
    class_weight: Floats
    class_totals: Floats  # each class's sum of sample weight times class weight
    level_shares: list[Floats]  # of the sample weight, for each code of each category
    sizes: list[int]  # each partition's rows of positive weight
    lengths: list[int]  # and all its rows
    target: Target | None  # a regressor's, whose rows are all of one class

    @property
    def category_variances(self) -> Floats:
        return np.array([one_hot_variance(shares) for shares in self.level_shares])

    def read(self, partition: Partition, *, timed: bool = False) -> Rows:
        X = partition.X
        names, labels, weights = _read_labels(partition, self.target)
        values = np.empty((len(labels), 0))
        if self.target is not None:
            values = self.target.read(partition.y)[:, None]
        labels = place_classes(names, self.classes).take(labels)
        weights = weights * np.append(self.class_weight, 0.0).take(labels)
        if not weights.all():
            kept = weights > 0
            X, labels, weights, values = X[kept], labels[kept], weights[kept], values[kept]
        if len(labels) != self.sizes[partition.number]:
            raise ValueError(
                f"Partition {partition.number} had {self.sizes[partition.number]} rows in one pass "
                f"and {len(labels)} in the next. Write the table to files, and fit from those."
            )
        times = np.full((len(labels), 2 * timed), np.nan)
        if timed:
            times[:, 1] = sum(self.sizes[: partition.number]) + np.arange(len(labels))
            if (found := read_dependence(open_table(X)).times) is not None:
                times[:, 0] = found
        table = read_columns(self.columns, X, check=False)
        return Rows(table, labels, weights, times[:, :0], times, values)

    def collect(self, passes: Passes) -> Rows:
        """A pass that brings every row to this process."""
        return passes.run(_read_group, join, self).rows


def _read_group(reader: Reader, *partitions: Partition) -> Sample:
    whole = (reader.read(partition, timed=True) for partition in partitions)
    return join(
        *(Sample(rows, rows.weights, rows.weights, 0.0, sum(reader.sizes)) for rows in whole)
    )


class _Counts(NamedTuple):
    summary: Summary
    classes: NDArray[Any]
    totals: Floats  # of sample weights
    sizes: list[int]
    lengths: list[int]
    angles: Summary | None  # of the target


def learn_reader(
    passes: Passes,
    periods: Any,
    scale: Any,
    class_weight: Any,
    *,
    gaps: bool = False,
    target: Target | None = None,
) -> Reader:
    """With `gaps`, missing numbers are read as NaN."""
    counts = passes.run(_count, _add, (periods, class_weight, target))
    if not len(counts.classes):
        raise ValueError("X has no rows: every partition is empty.")
    classes, factors, totals, summary = counts.classes, np.ones(1), counts.totals, counts.summary
    if target is None:
        # Each class as one row that carries its total weight.
        targets = read_targets(classes, totals, class_weight)
        classes, factors = targets.classes, targets.class_weight
        totals = np.bincount(targets.labels, targets.weights).astype(np.float64)
    columns = learn_state(summary, scale, centre=not gaps, codes=True, gaps=gaps)
    shares = [
        np.array([summary.categories[at][level] for level in columns["categories"][at]])
        / summary.weight
        for at in columns["code_source"].tolist()
    ]
    target = None if target is None else target.learn(counts.angles)
    return Reader(columns, classes, factors, totals, shares, counts.sizes, counts.lengths, target)


def _read_labels(
    partition: Partition, target: Target | None
) -> tuple[NDArray[Any], NDArray[Any], Floats]:
    rows = len(partition.y)
    if rows and target is None:
        names, labels = encode_labels(partition.y)
    else:
        names, labels = np.zeros(min(rows, 1), int), np.zeros(rows, np.int32)
    return names, labels, read_sample_weight(partition.sample_weight, rows, allow_all_zero=True)


def _count(plan: tuple[Any, Any, Target | None], partition: Partition) -> _Counts:
    periods, class_weight, target = plan
    classes, labels, weights = _read_labels(partition, target)
    totals = np.bincount(labels, weights, len(classes)).astype(np.float64)
    if isinstance(class_weight, Mapping):
        is_used = np.array([class_weight.get(name) != 0 for name in classes.tolist()])
        weights = weights * is_used.take(labels)
    summary = summarise(partition.X, periods, weights)
    angles = None if target is None else target.examine(partition, weights)
    sizes = [int(np.count_nonzero(weights))]
    return _Counts(summary, classes, totals, sizes, [len(weights)], angles)


def _add(first: _Counts, second: _Counts) -> _Counts:
    classes = first.classes
    totals: NDArray[Any] = first.totals
    if filled := [counts for counts in (first, second) if len(counts.classes)]:
        classes, labels = encode_labels(np.concatenate([counts.classes for counts in filled]))
        totals = np.bincount(labels, np.concatenate([counts.totals for counts in filled]))
    return _Counts(
        merge(first.summary, second.summary),
        classes,
        totals,
        first.sizes + second.sizes,
        first.lengths + second.lengths,
        first.angles and second.angles and merge(first.angles, second.angles),
    )
