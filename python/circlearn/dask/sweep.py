"""A pass that sums the whole table at a model, and collects the rows in focus."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..base import Floats
from .focus import Focus
from .grid import Grid, Problem
from .partitions import Partition
from .preparation import for_kernel
from .sample import Rows, Sample, draw, join
from .survey import Reader

_BLOCK_SCORES = 2**19


class Sweep(NamedTuple):
    problem: Problem
    reader: Reader
    model: Grid
    last_step: Grid  # on a coarse grid
    focus: Focus
    number: int


class Sums(NamedTuple):
    loads: Floats
    losses: Floats
    tied_losses: Floats
    sample: Sample


def sweep_group(sweep: Sweep, *partitions: Partition) -> Sums:
    problem, focus = sweep.problem, sweep.focus
    loads, samples = np.zeros(sweep.model.weights.shape, order="F"), []
    losses, tied_losses = np.zeros(problem.pairs), np.zeros(problem.pairs)
    for partition in partitions:
        for number, block in enumerate(_blocks(sweep, partition)):
            tally = problem.tally(sweep.model, sweep.last_step, block, focus.ties, loads)
            losses += tally.losses
            tied_losses += tally.tied_losses
            chances = focus.chances(problem, sweep.reader, tally.rows, tally.moves)
            samples.append(
                draw(tally.rows, chances, (sweep.number, partition.number, number), focus.size)
            )
    return Sums(loads, losses, tied_losses, join(*samples))


def add_sums(first: Sums, second: Sums) -> Sums:
    return Sums(
        first.loads + second.loads,
        first.losses + second.losses,
        first.tied_losses + second.tied_losses,
        join(first.sample, second.sample),
    )


def _blocks(sweep: Sweep, partition: Partition) -> Iterator[Rows]:
    rows = for_kernel(sweep.problem.basis.kernel, sweep.reader.read(partition))
    length = _BLOCK_SCORES // min(sweep.problem.classes - 1, 16)
    for start in range(0, max(len(rows.labels), 1), length):
        yield rows.take(slice(start, start + length))
