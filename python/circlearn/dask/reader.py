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
from .sample import Rows


class Reader(NamedTuple):
    """All that a worker needs to turn a partition into rows."""

    columns: State
    classes: NDArray[Any]
    class_weight: Floats
    class_totals: Floats  # each class's sum of sample weight times class weight
    category_variances: Floats
    sizes: list[int]  # each partition's rows of positive weight
    lengths: list[int]  # and all its rows

    def read(self, partition: Partition, *, timed: bool = False) -> Rows:
        X = partition.X
        names, labels, weights = _read_labels(partition)
        labels = place_classes(names, self.classes).take(labels)
        weights = weights * np.append(self.class_weight, 0.0).take(labels)
        if not weights.all():
            kept = weights > 0
            X, labels, weights = X[kept], labels[kept], weights[kept]
        if len(labels) != self.sizes[partition.number]:
            raise ValueError(
                f"Partition {partition.number} had {self.sizes[partition.number]} rows in one pass "
                f"and {len(labels)} in the next. Write the table to files, and fit from those."
            )
        times = np.full((len(labels), int(timed)), np.nan)
        if timed and (found := read_dependence(open_table(X)).times) is not None:
            times[:, 0] = found
        table = read_columns(self.columns, X, check=False)
        return Rows(table, labels, weights, times[:, :0], times)


class _Counts(NamedTuple):
    summary: Summary
    classes: NDArray[Any]
    totals: Floats  # of sample weights
    sizes: list[int]
    lengths: list[int]


def learn_reader(passes: Passes, periods: Any, scale: Any, class_weight: Any) -> Reader:
    counts = passes.run(_count, _add, (periods, class_weight))
    if not len(counts.classes):
        raise ValueError("X has no rows: every partition is empty.")
    # Each class as one row that carries its total weight.
    targets = read_targets(counts.classes, counts.totals, class_weight)
    summary = counts.summary
    columns = learn_state(summary, scale, centre=True, codes=True)
    levels = (summary.categories[source].values() for source in columns["code_source"].tolist())
    return Reader(
        columns,
        targets.classes,
        targets.class_weight,
        np.bincount(targets.labels, targets.weights).astype(np.float64),
        np.array([one_hot_variance(np.fromiter(own, float) / summary.weight) for own in levels]),
        counts.sizes,
        counts.lengths,
    )


def _read_labels(partition: Partition) -> tuple[NDArray[Any], NDArray[Any], Floats]:
    rows = len(partition.y)
    names, labels = encode_labels(partition.y) if rows else (np.empty(0), np.empty(0, np.int32))
    return names, labels, read_sample_weight(partition.sample_weight, rows, allow_all_zero=True)


def _count(plan: tuple[Any, Any], partition: Partition) -> _Counts:
    periods, class_weight = plan
    classes, labels, weights = _read_labels(partition)
    totals = np.bincount(labels, weights, len(classes)).astype(np.float64)
    if isinstance(class_weight, Mapping):
        is_used = np.array([class_weight.get(name) != 0 for name in classes.tolist()])
        weights = weights * is_used.take(labels)
    summary = summarise(partition.X, periods, weights)
    return _Counts(summary, classes, totals, [int(np.count_nonzero(weights))], [len(weights)])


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
    )
