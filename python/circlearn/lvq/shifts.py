"""Distances that are the least over circular shifts, and over a global phase for complex series.

Advancing a series by s steps multiplies its coefficient at frequency f by exp(2πi f s / length).
The distance to a prototype is then a trigonometric polynomial in s, and one inverse FFT gives it.
"""

from typing import NamedTuple

import numpy as np

from .. import _core
from ..base import Floats, Ints, Job
from ..series.arrays import BATCH_VALUES, Numbers, as_doubles, in_batches
from ..series.spectrum import sum_waves
from .records import Predictor, Samples, each_alone, pull, split_fields

_ALIGNING_ROUNDS = 4
_BATCH_VALUES = BATCH_VALUES // 8


class Matches(NamedTuple):
    """For each row and prototype, the least distance and the move of the row that gives it."""

    distances: Floats
    steps: Floats
    phases: Floats


class Shifts(NamedTuple):
    """The complex features of a packed row are these frequencies of one channel after another."""

    length: int
    channels: int
    frequencies: Ints
    free_phase: bool

    @property
    def pairs(self) -> int:
        return self.channels * len(self.frequencies)

    def move(self, rows: Floats, steps: Floats, phases: Floats) -> Floats:
        """The packed rows of the series advanced by `steps` and turned by `phases`."""
        angles = np.outer(steps, 2 * np.pi * self.frequencies / self.length) + phases[:, None]
        with np.errstate(over="ignore", invalid="ignore"):
            turned = self._coefficients(rows) * np.exp(1j * angles)[:, None]
        moved = as_doubles(turned.reshape(len(rows), self.pairs))
        return np.hstack([moved, rows[:, 2 * self.pairs :]])

    def match(self, predictor: Predictor, rows: Floats, job: Job) -> Matches:
        prototypes = len(predictor["offsets"])
        size = max(prototypes * max(self.length, self.pairs), len(self.frequencies) * self.pairs)
        with np.errstate(over="ignore", invalid="ignore"):
            found = in_batches(
                lambda batch: self._match_batch(predictor, batch, job),
                rows,
                _BATCH_VALUES // size + 1,
            )
        return Matches(*found.transpose(1, 0, 2))

    def class_distances(self, predictor: Predictor, rows: Floats, job: Job) -> Floats:
        counts = predictor["counts"]
        distances = self.match(predictor, rows, job).distances
        distances[~np.isfinite(distances.sum(axis=1))] = np.nan
        return np.asarray(np.minimum.reduceat(distances, np.cumsum(counts) - counts, axis=1))

    def nearest_classes(self, predictor: Predictor, rows: Floats, job: Job) -> Ints:
        distances = self.class_distances(predictor, rows, job)
        return np.where(np.isnan(distances[:, 0]), -1, distances.argmin(axis=1))

    def best_moves(self, predictor: Predictor, rows: Floats, job: Job) -> tuple[Floats, Floats]:
        """The steps and phase that take each row to its nearest prototype."""
        distances, steps, phases = self.match(predictor, rows, job)
        nearest = np.arange(len(rows)), distances.argmin(axis=1)
        return steps[nearest], phases[nearest]

    def align(
        self, samples: Samples, validation: Samples | None, start: Floats | None, counts: Ints
    ) -> tuple[Samples, Samples | None, Floats | None]:
        """Turns each row to the nearest class's mean, and those means to one another.

        Turned to its own class, a row's noise would come to look like that class, and training
        would rely on a likeness that new rows have to every class.
        """
        rows, labels, weights = samples
        coefficients = self._coefficients(rows)
        # As under scale="sqrt", weak frequencies count for more than their power.
        sizes = np.sqrt(np.einsum("i,icf->cf", weights, np.abs(coefficients) ** 2))
        floor = 1e-4 * sizes.max(axis=1, keepdims=True, initial=0) + 1e-150
        sizes = np.maximum(sizes, floor)
        factor = 1 / np.sqrt(sizes) / np.sqrt(sizes.sum(axis=1, keepdims=True))
        coefficients = coefficients * factor
        classes = [labels == label for label in range(len(counts))]
        means = np.array([self._aligned_mean(coefficients[own], weights[own]) for own in classes])
        common = self._aligned_mean(means, np.array([weights[own].sum() for own in classes]))
        # Its peak goes to the middle, so that the model is the same however the rows were shifted.
        pulse = np.exp(-2j * np.pi * self.frequencies * (self.length // 2) / self.length)
        means = self._turned(means, self._turned(common[None], pulse))

        def aligned(rows: Floats, labels: Numbers | None = None) -> Floats:
            with np.errstate(over="ignore", invalid="ignore"):
                own = self._coefficients(rows) * factor
                labels = self._nearest_means(own, means) if labels is None else labels
                return self.move(rows, *self._moves(own, means[labels]))

        if validation is not None:
            validation = validation._replace(rows=aligned(validation.rows))
        if start is not None:
            start = aligned(start, np.repeat(np.arange(len(counts)), counts))
        return samples._replace(rows=aligned(rows)), validation, start

    def _nearest_means(self, coefficients: Numbers, means: Numbers) -> Numbers:
        halves = np.square(np.abs(means)).sum(axis=(1, 2))[:, None] / 2

        def find(batch: Numbers) -> Numbers:
            cross = -np.einsum("icf,pcf->ipf", batch, means.conj())
            return np.asarray(self._least(cross, halves)[:, 0].argmin(axis=1))

        return in_batches(find, coefficients, _BATCH_VALUES // (len(means) * self.length) + 1)

    def _aligned_mean(self, coefficients: Numbers, weights: Floats) -> Numbers:
        """Starts from the row of the most typical magnitudes, which no shift or order changes."""
        magnitudes = np.abs(coefficients).reshape(len(weights), self.pairs)
        shares = weights / weights.sum()
        mean = coefficients[((magnitudes - shares @ magnitudes) ** 2).sum(axis=1).argmin()]
        for _ in range(_ALIGNING_ROUNDS):
            mean = np.einsum("i,icf->cf", shares, self._turned(coefficients, mean))
        return np.asarray(mean)

    def _turned(self, coefficients: Numbers, targets: Numbers) -> Numbers:
        rows = as_doubles(coefficients.reshape(len(coefficients), self.pairs))
        return self._coefficients(self.move(rows, *self._moves(coefficients, targets)))

    def _moves(self, coefficients: Numbers, targets: Numbers) -> tuple[Floats, Floats]:
        cross = -(coefficients * targets.conj()).sum(axis=1, keepdims=True)
        step = _BATCH_VALUES // self.length + 1
        found = in_batches(lambda batch: self._least(batch, 0.0), cross, step)
        return found[:, 1, 0], found[:, 2, 0]

    def _coefficients(self, rows: Floats) -> Numbers:
        shape = len(rows), self.channels, len(self.frequencies)
        return split_fields(rows, self.pairs)[0].reshape(shape)

    def _match_batch(self, predictor: Predictor, rows: Floats, job: Job) -> Floats:
        """With v the scaled coefficients, a distance is that at v = 0, plus Re(gᴴv), plus vᴴΛv."""
        split, factor, projection = 2 * self.pairs, predictor["factor"], predictor["projection"]
        still = rows.copy()
        still[:, :split] = 0
        at_zero = _core.lvq.class_distances(each_alone(predictor), still, job)
        moving = self._coefficients(rows[:, :split] * factor[:split])
        still = (still - predictor["center"]) * factor
        still[~np.isfinite(at_zero).all(axis=1)] = 0  # such a row's distances stay not finite
        if len(projection) < len(factor):
            squares = projection[0, :split] ** 2
            pulls = (still[:, :split] * squares)[:, None]
            own = (as_doubles(moving).reshape(len(rows), split) ** 2 @ squares)[:, None, None]
        else:
            matrices = projection.reshape(-1, len(factor), projection.shape[1])
            pulls = np.stack([pull(still, matrix, job, split) for matrix in matrices], axis=1)
            own = np.stack([self._own_squares(moving, matrix) for matrix in matrices], axis=1)
        parts = np.ascontiguousarray(2 * pulls + predictor["slopes"][:split].T)
        gradients = parts.view(np.complex128).reshape(*at_zero.shape, *moving.shape[1:])
        found = self._least(np.einsum("ipcf,icf->ipf", gradients.conj(), moving), own)
        found[:, 0] = np.maximum(found[:, 0] + at_zero, 0)
        return found

    def _own_squares(self, moving: Numbers, matrix: Floats) -> Floats:
        """vᴴΛv at each shift: the terms of two frequencies turn with their difference."""
        count = len(self.frequencies)
        if not count:
            return np.zeros((len(moving), self.length))
        omega = np.ascontiguousarray(matrix[: 2 * self.pairs : 2]).view(np.complex128)
        relevance = (omega.conj() @ omega.T).reshape(self.channels, count, self.channels, count)
        by_lag = np.zeros((len(moving), count), dtype=np.complex128)
        conjugates = moving.conj()
        for first in range(count):
            weighed = np.einsum(
                "ic,cdf->idf", conjugates[:, :, first], relevance[:, first, :, first:]
            )
            by_lag[:, : count - first] += (weighed * moving[:, :, first:]).sum(axis=1)
        by_lag[:, 1:] *= 2
        return np.asarray(sum_waves(by_lag, np.arange(count), self.length, real=True))

    def _least(self, cross: Numbers, own: Floats | float) -> Floats:
        """(rows, 3, prototypes): the least own + Re(phase Σ cross · wave), its step and phase."""
        waves = sum_waves(cross, self.frequencies, self.length, real=not self.free_phase)
        values = own - np.abs(waves) if self.free_phase else own + waves
        steps = values.argmin(axis=-1, keepdims=True)
        phases = np.zeros(steps.shape)
        if self.free_phase:
            phases = -np.angle(-np.take_along_axis(waves, steps, axis=-1))
        return np.stack([np.take_along_axis(values, steps, axis=-1), steps, phases], axis=1)[..., 0]
