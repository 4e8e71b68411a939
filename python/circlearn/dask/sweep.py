"""A pass that sums the whole table at a model, and collects the rows near the margin."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..base import Floats
from .grid import GridModel, PartitionedProblem
from .importance import Importance
from .partitions import Partition
from .preparation import for_kernel
from .reader import Reader
from .sample import Rows, Sample, draw, join

_BLOCK_SCORES = 2**19


class Sweep(NamedTuple):
    problem: PartitionedProblem
    reader: Reader
    model: GridModel
    last_step: GridModel  # on a coarse grid
    importance: Importance
    number: int


class PassResult(NamedTuple):
    sums: Floats  # Φᵀβ over the rows inside the margin: minus the loss's gradient
    losses: Floats
    tied_losses: Floats
    sample: Sample


def sweep_group(sweep: Sweep, *partitions: Partition) -> PassResult:
    problem, importance = sweep.problem, sweep.importance
    sums, samples = np.zeros(sweep.model.weights.shape, order="F"), []
    losses, tied_losses = np.zeros(problem.pairs), np.zeros(problem.pairs)
    for partition in partitions:
        for number, block in enumerate(_blocks(sweep, partition)):
            scored = problem.sum_rows(sweep.model, sweep.last_step, block, importance.ties, sums)
            losses += scored.losses
            tied_losses += scored.tied_losses
            chances = importance.chances(problem, sweep.reader, scored.rows, scored.moves)
            samples.append(
                draw(
                    scored.rows, chances, (sweep.number, partition.number, number), importance.size
                )
            )
    return PassResult(sums, losses, tied_losses, join(*samples))


def add_results(first: PassResult, second: PassResult) -> PassResult:
    return PassResult(
        first.sums + second.sums,
        first.losses + second.losses,
        first.tied_losses + second.tied_losses,
        join(first.sample, second.sample),
    )


def _blocks(sweep: Sweep, partition: Partition) -> Iterator[Rows]:
    rows = for_kernel(sweep.problem.basis.kernel, sweep.reader.read(partition))
    length = _BLOCK_SCORES // min(sweep.problem.classes - 1, 16)
    for start in range(0, max(len(rows.labels), 1), length):
        yield rows.take(slice(start, start + length))
