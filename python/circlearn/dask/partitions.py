"""The user's collections as aligned partitions, and passes over them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import dask.array as da
import dask.dataframe as dd
import distributed  # noqa: F401  (registers the setting that a pass changes)
import numpy as np

import dask


class Partition(NamedTuple):
    number: int
    X: Any
    y: Any
    sample_weight: Any = None


def check_table(X: Any, instead: str, *, channels: bool = False) -> Any:
    """X with whole rows in each partition."""
    if isinstance(X, dd.DataFrame):
        return X
    if not isinstance(X, da.Array):
        raise TypeError(
            f"X must be a Dask data frame or array; got {type(X).__name__}. For a table in "
            f"memory, call the estimator's own {instead}."
        )
    if X.ndim != 2 and not (channels and X.ndim == 3):
        raise ValueError(f"X must have two dimensions, rows and columns; got shape {X.shape}.")
    return X.rechunk(dict.fromkeys(range(1, X.ndim), -1)) if max(X.numblocks[1:]) > 1 else X


class Passes:
    """Runs functions over all partitions. Nothing is kept on the cluster in between."""

    def __init__(self, X: Any, y: Any, sample_weight: Any) -> None:
        vectors = {"y": y} if sample_weight is None else {"y": y, "sample_weight": sample_weight}
        aligned = [_align(name, vector, X) for name, vector in vectors.items()]
        self._partitions = [
            dask.delayed(_number)(number, content)
            for number, content in enumerate(_zip_partitions([X, *aligned]))
        ]
        self._groups = [[partition] for partition in self._partitions]
        self.count = 0

    def regroup(self, sizes: Sequence[int], rows: int) -> None:
        """Give each task neighbouring partitions of up to `rows` rows in all."""
        self._groups, held = [[]], 0
        for partition, size in zip(self._partitions, sizes, strict=True):
            if held and held + size > rows:
                self._groups.append([])
                held = 0
            self._groups[-1].append(partition)
            held += size

    def run[Result, Plan](
        self,
        visit: Callable[..., Result],
        merge: Callable[[Result, Result], Result],
        plan: Plan,
    ) -> Result:
        """Merge `visit(plan, *group)` over all groups, in an order that no schedule can change."""
        self.count += 1
        shared = share(plan)
        results = [dask.delayed(visit)(shared, *group) for group in self._groups]
        while len(results) > 1:
            pairs = zip(results[::2], results[1::2], strict=False)
            merged = [dask.delayed(merge)(*pair) for pair in pairs]
            results = merged + results[2 * len(merged) :]
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            result: Result = results[0].compute(optimize_graph=False)
        return result


def share(value: Any) -> Any:
    """One copy for all tasks. It is in the graph, since scattered data dies with its worker."""
    return dask.delayed(_Sealed(value), traverse=False)()


class _Sealed:
    """Keeps Dask from searching a value for tasks, and from rebuilding its containers."""

    def __init__(self, value: Any) -> None:
        self._value, self.__name__ = value, "shared"

    def __call__(self) -> Any:
        return self._value


def _align(name: str, vector: Any, X: Any) -> Any:
    if not isinstance(vector, dd.Series | da.Array):
        raise TypeError(
            f"{name} must be a Dask series or array with the partitions of X, such as "
            f"frame['label']; got {type(vector).__name__}."
        )
    if vector.ndim != 1:
        raise ValueError(f"{name} must have one dimension; got shape {vector.shape}.")
    are_arrays = isinstance(X, da.Array) and isinstance(vector, da.Array)
    if are_arrays and not np.isnan(X.shape[0] + vector.shape[0]):
        if len(X) != len(vector):
            raise ValueError(f"X has {len(X)} rows, and {name} has {len(vector)}.")
        return vector.rechunk((X.chunks[0],))
    _check_counts(X.npartitions, vector.npartitions, name)
    return vector


def _check_counts(expected: int, found: int, name: str) -> None:
    if found != expected:
        raise ValueError(
            f"X has {expected} partitions, and {name} has {found}. Pass a data frame and its own "
            "series, without .values, which can regroup partitions; or arrays of known chunk sizes."
        )


def _zip_partitions(collections: list[Any]) -> list[Any]:
    if any(isinstance(collection, da.Array) for collection in collections):
        return list(zip(*map(_split, collections), strict=True))
    # As one expression, a frame is read or shuffled once, so its columns' rows stay in step.
    return _split(
        dd.map_partitions(
            _bundle,
            *collections,
            meta=(None, object),
            enforce_metadata=False,
            align_dataframes=False,
        )
    )


def _split(collection: Any) -> list[Any]:
    if isinstance(collection, da.Array):
        return list(collection.to_delayed().ravel())
    # Simplifying skips unused columns. Full optimisation would also join partitions.
    return list(collection.simplify().to_delayed(optimize_graph=False))


def _bundle(*contents: Any) -> tuple[Any, ...]:
    return contents


def _number(number: int, contents: tuple[Any, ...]) -> Partition:
    rows = [len(content) for content in contents]
    if len(set(rows)) > 1:
        raise ValueError(
            f"In partition {number}, X, y and any sample_weight differ in length: {rows}. Take "
            "them from one data frame."
        )
    return Partition(number, *contents)
