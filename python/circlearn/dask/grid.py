"""A model whose curves have evenly spaced knots, so that partitions can add up their rows."""

from typing import NamedTuple

import numpy as np

from .. import _core
from ..base import Floats, Job
from ..base.pairs import count_pairs
from ..kernels.landmarks import Landmarks
from ..kernels.specification import Kernel
from .sample import Rows


class Basis(NamedTuple):
    kernel: Kernel
    landmarks: Landmarks
    angles: int
    linear: int

    def shape(self) -> tuple[int, int]:
        """How many curves and how many plain features each pair of classes has."""
        return _core.partitioned.shape(self)


class Grid(NamedTuple):
    """The layout is that of cpp/partitioned/grid.hpp."""

    bits: int  # each curve has 2^bits knots
    weights: Floats  # a column for each pair of classes


class Tally(NamedTuple):
    rows: Rows  # with their shortfalls
    moves: Floats  # what the step adds to y f, laid out as the shortfalls are
    losses: Floats
    tied_losses: Floats  # the part of each pair's loss that the loads leave out


class Problem(NamedTuple):
    basis: Basis
    class_totals: Floats  # each class's sum of sample weight times class weight
    C: float
    balance: Floats | None = None  # as in the in-memory problem

    @property
    def classes(self) -> int:
        return len(self.class_totals)

    @property
    def pairs(self) -> int:
        return count_pairs(self.classes)

    def factors(self) -> Floats:
        """What multiplies each class's weights against each of its rivals."""
        balance = np.ones((self.classes,) * 2) if self.balance is None else self.balance
        return balance[~np.eye(self.classes, dtype=np.bool_)].reshape(self.classes, -1)

    def zeros(self, bits: int) -> Grid:
        curves, features = self.basis.shape()
        return Grid(bits, np.zeros((curves * (2**bits + 1) + features + 1, self.pairs), order="F"))

    def resample(self, model: Grid, bits: int, job: Job) -> Grid:
        return Grid(bits, _core.partitioned.resample(self.basis, *model, bits, job))

    def penalties(self, model: Grid, job: Job) -> Floats:
        """½‖w‖² of each pair."""
        return _core.partitioned.penalties(self.basis, *model, job)

    def tally(self, model: Grid, step: Grid, rows: Rows, ties: Floats, loads: Floats) -> Tally:
        """Add the rows whose shortfall is above their pair's tie to `loads`."""
        shortfalls, *others = _core.partitioned.tally(
            basis=self.basis,
            bits=model.bits,
            weights=model.weights,
            step_bits=step.bits,
            steps=step.weights,
            ties=ties,
            phases=rows.phases,
            linear=rows.linear,
            labels=rows.labels,
            costs=self.C * rows.weights,
            classes=self.classes,
            balance=self.balance,
            loads=loads,
            job=Job(1),
        )
        return Tally(rows._replace(shortfalls=shortfalls), *others)

    def score(self, model: Grid, step: Grid, rows: Rows) -> Tally:
        """`tally` without the loads."""
        return self.tally(model, step, rows, np.zeros(self.pairs), model.weights[:, :0])
