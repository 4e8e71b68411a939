"""Pegasos steps on the harmonics of the angles, from nothing or from earlier steps."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import _core
from ..base import Floats, Job
from ..columns import Table
from .additive import LinearPart
from .problem import Problem
from .training import Trainer


class HarmonicModel(NamedTuple):
    series: Floats  # pairs by angles by harmonics by (cos, sin)
    linear: LinearPart
    is_additive: bool = True

    def scores(self, table: Table, job: Job) -> Floats:
        series = self.series.reshape(len(self.series), -1)
        return _core.primal.fourier_scores(
            phases=table.phases,
            linear=table.linear,
            series=series,
            **self.linear._asdict(),
            job=job,
        )


class PegasosSolution(NamedTuple):
    model: HarmonicModel
    memory: Floats  # what later steps carry on from
    seed: int
    passes: int
    converged: bool
    class_totals: Floats


@dataclass(frozen=True)
class PegasosTrainer(Trainer[PegasosSolution]):
    alpha: float
    harmonics: int
    batch_size: int
    max_epochs: int  # 0 leaves the limit to the core
    tol: float  # 0 never stops early
    seed: int
    memory: Floats | None = None

    def train(self, problem: Problem, job: Job) -> PegasosSolution:
        fitted, memory, passes, converged = _core.primal.fit_pegasos(
            **problem.arguments(),
            memory=np.empty((0, 0)) if self.memory is None else self.memory,
            alpha=self.alpha,
            harmonics=self.harmonics,
            batch_size=self.batch_size,
            max_epochs=self.max_epochs,
            tolerance=self.tol,
            seed=self.seed,
            job=job,
        )
        angles = problem.table.phases.shape[1]
        waves = 2 * self.harmonics * angles
        series = fitted[:, :waves].reshape(len(fitted), angles, self.harmonics, 2)
        linear = LinearPart(fitted[:, waves:-1], fitted[:, -1])
        model = HarmonicModel(np.ascontiguousarray(series), linear)
        return PegasosSolution(
            model, memory, self.seed, int(passes.max()), converged, problem.class_totals()
        )
