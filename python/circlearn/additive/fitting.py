"""The terms of a model in training, with the rows that train them."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..base import Floats, Job
from .coordinates import Coordinates
from .examples import Derivatives, Examples, Loss, differentiate
from .newton import Grams, Measure, Point, descend, expansion, factor_hessians, measure_rows
from .smoothing import CrossValidation, choose_priors
from .splits import Splits
from .terms import Basis, Term, Terms, describe, in_order, make_design, stack_weights, with_weights

if TYPE_CHECKING:
    from .._core.smooth import Hessian

# Makes passes over a whole table, of which `Fit.rows` are a sample.
type Passes = Callable[[Terms, Loss], Measure]

# Up to this many rows, each split's own fit is found by passes over them. A quadratic expansion
# around the fit to all rows would flatter a model that nearly separates them.
_MEASURED_ROWS = 13_000
# Rows for each dense weight in a Hessian that only steers the steps, and in one that stands for
# the loss itself.
_STEERING_ROWS, _EXPANDED_ROWS, _FEWEST_ROWS = 3, 6, 3000
_SPLIT_TOLERANCE, _SPLIT_PASSES, _SHOCK = 3e-4, 3, 0.1
_LEAST_FREEDOM = 0.1  # a feature's degrees of freedom, about, below which it is dropped
_FEW_TERMS = 50


class Fit:
    def __init__(
        self,
        rows: Examples,
        splits: Splits,
        loss: Loss,
        basis: Basis,
        random: np.random.Generator,
        job: Job,
    ) -> None:
        self.rows, self.splits, self.loss, self.basis = rows, splits, loss, basis
        self.random, self.job = random, job
        self.terms: list[Term] = []
        # Whether the terms hold a model for each split, or one for all rows.
        self.is_split = (
            not loss.is_quadratic and len(rows.weights) <= _MEASURED_ROWS and len(splits.train) > 0
        )
        self.split_weights: Floats | None = None  # from the last choice of priors
        self.held_out_loss = np.inf
        self._passes: Passes | None = None
        self._grams: Grams = []
        self._point: Point | None = None

    @property
    def weights(self) -> Floats:
        return np.asarray(stack_weights(self.terms).mean(axis=1))

    @property
    def is_stale(self) -> bool:
        """Whether the Hessian needs an update."""
        return not (self._grams and self.loss.has_constant_curvature)

    @property
    def outputs(self) -> int:
        return int(self.terms[0].weights.shape[2])

    def set_terms(self, terms: list[Term]) -> None:
        models = len(self.splits.train) if self.is_split else 1
        self.terms = [
            term._replace(weights=term.weights.repeat(models // term.weights.shape[1], axis=1))
            for term in in_order(terms)
        ]
        described, self._grams = describe(self.basis, self.terms), []
        self.design = make_design(described, self.rows.table, self.job, whitened=True)
        self.set_loss(self.loss)

    def set_loss(self, loss: Loss) -> None:
        self.loss, self._point = loss, None
        self._measure: Measure = partial(measure_rows, self.design, loss, self.rows, self.job)
        if self._passes is not None:
            self._measure = self._passes(describe(self.basis, self.terms), loss)

    def merge_splits(self, passes: Passes | None = None) -> None:
        """Go on with one model, of all the rows or of the table that they were drawn from."""
        if self.is_split or passes is not None:
            self.terms = with_weights(self.terms, self.weights[:, None])
            self.is_split, self._passes = False, passes
            self.set_loss(self.loss)

    def derivatives(self) -> Derivatives:
        scores = self.design.scores(table=self.rows.table, weights=self.weights, job=self.job)
        return differentiate(self.loss, scores, self.rows.targets, self.job)

    def split_scores(self) -> list[Floats]:
        """Of all the rows, by each split's fit from the last choice of priors."""
        assert self.split_weights is not None
        weights = self.split_weights.reshape(len(self.split_weights), -1)
        scores = self.design.scores(table=self.rows.table, weights=weights, job=self.job)
        return np.hsplit(scores, len(self.splits.test))

    def split_row_weights(self) -> list[Coordinates]:
        """For each split, with zeros at the rows that it does not train on."""
        sizes = np.diff(self.rows.bounds)
        return [self.rows.weights * (parts > 0).repeat(sizes) for parts in self.splits.train]

    def nat(self, loss: float | None = None) -> float:
        """The loss that is worth one nat, given the total loss."""
        if loss is None:
            loss = float(self._here().sums.losses.sum(axis=0).mean())
        return self.loss.dispersion(
            loss / float(self.rows.weights.sum(dtype=np.float64)), self.outputs
        )

    def update_hessian(self, derivatives: Derivatives | None = None) -> None:
        """From a sample that favours the rows of high curvature."""
        curvatures = np.ones(len(self.rows.weights))
        if not self.loss.has_constant_curvature:
            curvatures = (derivatives or self.derivatives()).curvatures
            curvatures = curvatures + self.loss.damping * np.average(
                curvatures, weights=self.rows.weights
            )
        size = sum(len(term.weights) for term in self.terms if term.kind != "levels")
        count = max(size * _STEERING_ROWS, _FEWEST_ROWS)
        count = count if self.is_split else count * _EXPANDED_ROWS // _STEERING_ROWS
        chosen, inflations = self.rows.draw(count, self.random, curvatures)
        sample, self._grams = self.rows.take(chosen, inflations), []
        self._grams = self.design.grams(
            table=sample.table,
            curvatures=curvatures[chosen] * sample.weights,
            bounds=sample.bounds,
            job=self.job,
        )

    def smooth(self, trials: int, stride: float = 1.0) -> None:
        """Choose the terms' priors."""
        start, measure = self._here(), self._measure
        tolerance = _SPLIT_TOLERANCE * float(start.sums.losses.sum(axis=0).mean())
        if not self.is_split:
            measure, tolerance = expansion(start, self._grams, self.job), tolerance / 10
            start = start.repeated(len(self.splits.train))
        # Classes that nearly separate do better with the few passes, which temper them.
        shock = np.inf if self.loss.is_categorical else _SHOCK
        validation = CrossValidation(
            measure, self._grams, self.splits, tolerance, _SPLIT_PASSES, shock, self.nat, self.job
        )
        self.terms, point, self.held_out_loss = choose_priors(
            self.terms, validation, start, len(self.rows.weights), trials, stride
        )
        self.split_weights = point.weights
        if self.is_split:
            self._move_to(point)

    def minimise(self, tolerance: float, most_passes: int) -> None:
        """To within this share of the loss."""
        start, precisions = self._here(), np.concatenate([term.precisions() for term in self.terms])
        shares = self.splits.train if self.is_split else np.ones((1, len(self._grams)))
        hessians = factor_hessians(self._grams, start.sums, shares, precisions, self.job)
        tolerance *= float(start.sums.losses.sum(axis=0).mean())
        self._move_to(
            descend(self._measure, start, shares, hessians, precisions, tolerance, most_passes)[0]
        )

    def hessian(self, share: float) -> Hessian:
        """Of this share of the loss, plus the penalty."""
        precisions = np.concatenate([term.precisions() for term in self.terms])
        shares = np.full((1, len(self._grams)), share)
        return factor_hessians(self._grams, self._here().sums, shares, precisions, self.job)[0]

    def part_gradients(self) -> Floats:
        """Of the loss: parts by weights by outputs."""
        return np.asarray(self._here().sums.gradients.mean(axis=2))

    def curvatures(self) -> Floats:
        """The diagonal of the loss's Hessian."""
        dense = np.sum([gram.diagonal() for gram in self._grams], axis=0)
        return np.concatenate([dense, self._here().sums.level_curvatures.sum(axis=0)])

    def pruned(self) -> list[Term]:
        """The terms, without the features that their priors all but fix at zero."""
        diagonal, terms = self.curvatures(), []
        for term in self.terms:
            own, diagonal = diagonal[: len(term.weights)], diagonal[len(term.weights) :]
            if term.kind == "curve":
                kept = own > _LEAST_FREEDOM * term.precisions()
                kept |= (term.frequencies <= 1) & (len(self.terms) < _FEW_TERMS)
                term = term._replace(
                    features=term.features[kept],
                    frequencies=term.frequencies[kept],
                    weights=term.weights[kept],
                )
            terms += [term] * bool(len(term.weights))
        return terms

    def _here(self) -> Point:
        if self._point is None:
            weights = stack_weights(self.terms)
            self._point = Point(weights, self._measure(weights))
        return self._point

    def _move_to(self, point: Point) -> None:
        self.terms, self._point = with_weights(self.terms, point.weights), point
