"""A model whose curves have evenly spaced knots, so that partitions can add up their rows."""

from typing import NamedTuple

import numpy as np

from .. import _core
from ..base import Floats, Ints, Job
from ..base.pairs import against_rivals, count_pairs
from ..kernels.landmarks import Landmarks
from ..kernels.specification import Kernel
from .sample import Rows


class Basis(NamedTuple):
    kernel: Kernel
    landmarks: Landmarks
    angles: int
    linear: int
    levels: Ints

    def shape(self) -> tuple[int, int]:
        """How many curves and how many other weights each pair of classes has."""
        return _core.partitioned.shape(self, levels=self.levels)


class GridModel(NamedTuple):
    """The layout is that of cpp/partitioned/grid.hpp."""

    bits: int  # each curve has 2^bits knots
    weights: Floats  # a column for each pair of classes


class ScoredRows(NamedTuple):
    rows: Rows  # with their residuals
    moves: Floats  # what the step adds to y f, laid out as the residuals are
    losses: Floats
    tied_losses: Floats  # the part of each pair's loss that the sums leave out


class PartitionedProblem(NamedTuple):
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
        balance = self.balance
        return against_rivals(np.ones((self.classes,) * 2) if balance is None else balance)

    def zeros(self, bits: int) -> GridModel:
        curves, features = self.basis.shape()
        return GridModel(
            bits, np.zeros((curves * (2**bits + 1) + features + 1, self.pairs), order="F")
        )

    def resample(self, model: GridModel, bits: int, job: Job) -> GridModel:
        weights = _core.partitioned.resample(
            self.basis, **model._asdict(), new_bits=bits, levels=self.basis.levels, job=job
        )
        return GridModel(bits, weights)

    def penalties(self, model: GridModel, job: Job) -> Floats:
        """½‖w‖² of each pair."""
        return _core.partitioned.penalties(
            self.basis, **model._asdict(), levels=self.basis.levels, job=job
        )

    def sum_rows(
        self, model: GridModel, step: GridModel, rows: Rows, ties: Floats, sums: Floats
    ) -> ScoredRows:
        """Add the rows whose residual is above their pair's tie to `sums`, which is Φᵀβ."""
        residuals, *others = _core.partitioned.sum_rows(
            basis=self.basis,
            bits=model.bits,
            weights=model.weights,
            step_bits=step.bits,
            steps=step.weights,
            ties=ties,
            **rows.table._asdict(),
            labels=rows.labels,
            costs=self.C * rows.weights,
            classes=self.classes,
            balance=self.balance,
            sums=sums,
            job=Job(1),
        )
        return ScoredRows(rows._replace(residuals=residuals), *others)

    def score(self, model: GridModel, step: GridModel, rows: Rows) -> ScoredRows:
        """`sum_rows` without the sums."""
        return self.sum_rows(model, step, rows, np.zeros(self.pairs), model.weights[:, :0])
