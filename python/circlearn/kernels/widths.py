"""A width for each column of a kernel, by stochastic steps on the Gaussian-process likelihood."""

from enum import IntEnum
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base import Floats, Ints, Job
from ..base.labels import is_sorted_by_class

# Each step sees a batch of rows, so the cost does not grow with the table.
_BATCH, _STEPS, _RATE = 256, 50, 0.35
_START = (1.0, 0.3, 0.1, 0.003)  # the Variances of cpp/features/widths.hpp
_LONGEST_MEMORY = 0.05  # of the table's span; a slower drift could stand in for the columns
_LEAST_NOISE = 1e-3  # of the signal, which keeps single precision safe

# The mean distance between two rows' inputs of each kind, about, in the order of `Reading`.
_DISTANCES = {
    "matern": (2.0, 1 / 6, 2.0, 1.0, 0.5),
    "gaussian": (2.0, 1 / 6, 2.0, 1.0, 0.5),
    "laplace": (0.25, 1 / 3, 1.1, 1.0, 0.5),
}
_TOTAL_DISTANCES = {"matern": 3.0, "gaussian": 1.0, "laplace": 0.7}


class Reading(IntEnum):
    """As in cpp/features/metric.hpp."""

    PHASE, RANK, VALUE, LEVEL, GAP = range(5)


class Metric(TypedDict):
    shape: str  # "matern", "laplace" or "gaussian"
    inputs: Ints  # a row (column, Reading) for each width
    widths: Floats


def start_metric(shape: str, inputs: list[tuple[int, Reading]]) -> Metric:
    """Every input starts as important as any other."""
    distances = np.array([_DISTANCES[shape][reading] for _, reading in inputs])
    widths = _TOTAL_DISTANCES[shape] / len(inputs) / distances
    return Metric(shape=shape, inputs=np.array(inputs, np.int32), widths=widths)


def learn_widths(
    start: Metric,
    table: NDArray[Any],
    times: NDArray[Any],
    targets: Floats,
    shrinkage: float,
    seed: int,
    job: Job,
) -> Metric:
    """Adam on the logarithms. `shrinkage` pulls them together, as far as the rows are few.

    `table` is in Fortran order, and `times` run from 0 to 1.
    """
    random, rows, inputs = np.random.default_rng(seed), len(targets), len(start["widths"])
    targets = targets - targets.mean(axis=0)
    targets = np.clip(targets / (targets.std() or 1), -5, 5)
    batch, first = min(_BATCH, rows), np.log(np.append(start["widths"], _START))
    logs, mean, square = first.copy(), np.zeros(len(first)), np.zeros(len(first))
    for step in range(1, _STEPS + 1):
        chosen, values = random.choice(rows, batch, replace=False), np.exp(logs)
        _, gradient = _core.smooth.evidence(
            metric={**start, "widths": values[:inputs]},
            variances=values[inputs:] + np.array([0, _LEAST_NOISE * values[inputs], 0, 0]),
            table=table.T.take(chosen, axis=1).T,
            times=times[chosen],
            targets=targets[chosen],
            job=Job(1),
        )
        moved = (logs - first)[:inputs]
        gradient[:inputs] += shrinkage * batch / rows * (moved - np.log(np.exp(moved).mean()))
        mean, square = 0.8 * mean + 0.2 * gradient, 0.95 * square + 0.05 * np.square(gradient)
        direction = mean / (1 - 0.8**step) / (np.sqrt(square / (1 - 0.95**step)) + 1e-8)
        logs -= _RATE * (1 - (step - 1) / _STEPS) * direction
        logs[-1] = min(logs[-1], np.log(_LONGEST_MEMORY))
        if job.report:
            job.report(step / _STEPS)
    return {**start, "widths": np.exp(logs[:inputs])}


def places_in_time(labels: Ints, times: NDArray[Any] | None) -> Floats:
    """From 0 to 1. Rows sorted by class count within it, or a drift would explain every label."""
    order = np.arange(len(labels)) if times is None else np.argsort(times, kind="stable")
    changes, places = np.flatnonzero(np.diff(labels[order])) + 1, np.empty(len(labels))
    for run in np.split(order, changes) if is_sorted_by_class(labels[order]) else [order]:
        places[run] = np.arange(len(run)) / len(run)
    return places
