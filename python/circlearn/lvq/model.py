"""From packed rows to a trained model, in the units of those rows."""

from typing import NamedTuple

import numpy as np

from .. import _core
from ..base import Floats, Ints, Job
from ..series.arrays import Numbers, as_doubles
from .recipe import Recipe
from .records import Predictor, Samples, per_double, pull
from .scaling import Packing, Scaling, absorb, find_scaling
from .subspace import Subspace
from .training import Solution, train


class Task(NamedTuple):
    samples: Samples  # not scaled
    total_weight: float
    class_weight: Floats  # already within the weights
    packing: Packing
    counts: Ints  # prototypes of each class
    recipe: Recipe
    start: Floats | None  # the user's packed prototypes

    @property
    def uses_subspace(self) -> bool:
        return bool(self.packing.blocks) and self.recipe.metric != "diagonal"

    def class_distances(self, predictor: Predictor, rows: Floats, job: Job) -> Floats:
        return (self.packing.shifts or _core.lvq).class_distances(predictor, rows, job)


class Model(NamedTuple):
    predictor: Predictor
    offsets: Floats  # the packed prototypes, less the centre
    divisor: Floats
    omega: Numbers  # the diagonal, or a stack of Ωᵀ
    history: dict[str, Floats]
    converged: bool


class Learner:
    """A task's rows as training sees them, from which models of any penalty can be learned."""

    def __init__(self, task: Task, job: Job) -> None:
        self._task = task
        samples, packing, recipe = task.samples, task.packing, task.recipe
        self.scaling, rows = find_scaling(
            samples, packing, recipe.scale, task.total_weight, task.class_weight
        )
        self._samples, self._subspace = samples._replace(rows=rows), None
        self.pairs = packing.pairs
        if task.uses_subspace:
            count = min(max(task.total_weight, len(rows)), 1e6)
            self._subspace = Subspace(self._samples, self.pairs, count, recipe.rank, job)
            self._samples = samples._replace(rows=self._subspace.enter(rows))
            self.pairs = self._subspace.pairs

    def learn(self, recipe: Recipe, validation: Samples | None, job: Job) -> Model:
        """Raises OverflowError if the validation rows are not finite once scaled."""
        task, subspace = self._task, self._subspace
        if validation is not None:
            validation = validation._replace(rows=self._entered(validation.rows))
        solution = self._train(recipe, validation, job)
        if subspace is not None:
            prototypes = subspace.leave(solution.prototypes)
            if task.start is not None:  # what lies outside the subspace stays as it was
                prototypes += self._scaled(task.start) - subspace.leave(self._entered(task.start))
            omega = subspace.leave_matrices(solution.omega)
            solution = solution._replace(prototypes=prototypes, omega=omega)
        return _in_units_of_rows(solution, self.scaling, task.packing.pairs, task.counts, job)

    def trial_distances(self, recipe: Recipe, rows: Floats, job: Job) -> Floats:
        """From each row to each class, up to one factor, under a model that is then dropped."""
        task = self._task
        if self._subspace is None or task.packing.shifts:
            return task.class_distances(self.learn(recipe, None, job).predictor, rows, job)
        # Leaving the subspace would take longer than the training.
        rows = self._entered(rows)
        ones = np.ones(rows.shape[1])
        unscaled = Scaling(0 * ones, ones[self.pairs :], ones[self.pairs :], ones)
        solution = self._train(recipe, None, job)
        model = _in_units_of_rows(solution, unscaled, self.pairs, task.counts, job)
        return task.class_distances(model.predictor, rows, job)

    def _train(self, recipe: Recipe, validation: Samples | None, job: Job) -> Solution:
        task = self._task
        start = None if task.start is None else self._entered(task.start)
        return train(
            self._samples,
            validation,
            self.pairs,
            task.counts,
            task.total_weight,
            recipe,
            start,
            job,
        )

    def _scaled(self, rows: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            rows = (rows - self.scaling.center) * self.scaling.factor
            if not np.isfinite(np.einsum("ij,ij->", rows, rows)):
                raise OverflowError
        return rows

    def _entered(self, rows: Floats) -> Floats:
        rows = self._scaled(rows)
        return rows if self._subspace is None else self._subspace.enter(rows)


def _in_units_of_rows(
    solution: Solution, scaling: Scaling, pairs: int, counts: Ints, job: Job
) -> Model:
    offsets, omega, history, converged = solution
    center, factor = scaling.center, scaling.factor
    omega, divisor = absorb(scaling, omega)
    offsets = offsets / np.where(factor > 0, factor, np.inf)
    prototypes = offsets / per_double(divisor, pairs)
    if omega.ndim == 1:
        projection = per_double(omega, pairs)[None]
        pulled = prototypes * projection**2
    else:
        projection = _real_form(omega, pairs)
        grouped = zip(np.split(prototypes, len(omega)), projection, strict=True)
        pulled = np.vstack([pull(*pair, Job(job.threads)) for pair in grouped])
    predictor = Predictor(
        center=center,
        factor=1 / per_double(divisor, pairs),
        projection=projection.reshape(-1, projection.shape[-1]),
        slopes=np.ascontiguousarray(-2 * pulled.T),
        offsets=(pulled * prototypes).sum(axis=1),
        counts=counts,
    )
    return Model(predictor, offsets, divisor, omega, history, converged)


def _real_form(omega: Numbers, pairs: int) -> Floats:
    """The real matrices that map a packed row to the interleaved parts of Ωx."""
    if not pairs:
        return np.array(omega)
    matrices, features, rank = omega.shape
    rows = np.empty((matrices, features + pairs, rank), dtype=np.complex128)
    rows[:, : 2 * pairs : 2] = omega[:, :pairs]
    rows[:, 1 : 2 * pairs : 2] = 1j * omega[:, :pairs]
    rows[:, 2 * pairs :] = omega[:, pairs:]
    return as_doubles(rows)
