"""Each term's prior, chosen by the loss of fits to some parts of the rows on the others."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..base import Floats, Job
from .newton import Grams, Measure, Point, descend, factor_hessians
from .splits import Splits
from .terms import KINDS, Prior, Term

if TYPE_CHECKING:
    from .._core.smooth import Hessian

# For a term's log size and its decay: the deviations of their own weak priors, their limits, and
# the first steps towards better ones.
_DOUBTS = np.array([3.0, 1.0])
_LIMITS = np.array([[-16.0, -1.0], [12.0, 6.0]])
_FIRST_STEPS = np.array([1.0, 0.3])
_GROWTH, _SHARED_STEP = 1.2, 0.5
# With fewer rows than this for each, terms are held closer to the others of their kind.
_ROWS_PER_TERM = 100
# Hessians of more weights than this serve for two trials.
_CHEAP_FACTOR = 500
_PASSES_AFTER_SHOCK = 12
# A last trial whose held-out loss exceeds the least by this share has gone astray.
_ASTRAY = 0.02


class CrossValidation(NamedTuple):
    measure: Measure
    grams: Grams
    splits: Splits
    tolerance: float
    most_passes: int
    shock: float  # a rise in the penalty, over the loss, that needs a new Hessian and more passes
    nat: Callable[[float], float]  # the loss that is worth a nat, from the total held-out loss
    job: Job

    def factor(self, terms: Sequence[Term], start: Point) -> list[Hessian]:
        precisions = np.concatenate([term.precisions() for term in terms])
        return factor_hessians(self.grams, start.sums, self.splits.train, precisions, self.job)

    def evaluate(
        self, terms: Sequence[Term], start: Point, hessians: list[Hessian]
    ) -> tuple[Point, float, Floats]:
        """Each split's fit, their held-out loss, and its gradient in each term's `Prior`."""
        precisions, (train, test) = (
            np.concatenate([term.precisions() for term in terms]),
            self.splits,
        )
        point, solvers = descend(
            self.measure, start, train, hessians, precisions, self.tolerance, self.most_passes
        )
        # A precision moves the weights by −H⁻¹ w, and the held-out loss with them.
        loss, slopes = 0.0, np.zeros(len(precisions))
        for split, solver in enumerate(solvers):
            own, gradient = point.sums.total(split, test[split])
            loss += own
            slopes -= precisions * (solver.divide(gradient) * point.weights[:, split]).sum(axis=1)
        owners = np.arange(len(terms)).repeat([len(term.weights) for term in terms])
        logs = np.log(np.concatenate([term.frequencies for term in terms]))
        return (
            point,
            loss,
            np.column_stack([-np.bincount(owners, slopes), np.bincount(owners, slopes * logs)]),
        )


def choose_priors(
    terms: list[Term],
    validation: CrossValidation,
    point: Point,
    rows: int,
    trials: int,
    stride: float,
) -> tuple[list[Term], Point, float]:
    """By resilient propagation, which moves every term at once, however little it matters.

    A prior is its usual one, plus an offset that its kind of term shares, plus one of its own. The
    first term is the intercept, whose prior stays flat. Also returns the last trial's fits and
    their held-out loss.
    """
    usual = np.array([term.usual_prior for term in terms])
    moved = np.array([term.prior for term in terms]) - usual
    kinds = np.array([KINDS.index(term.kind) for term in terms])
    members = kinds == np.arange(len(KINDS))[:, None]
    shared = members @ moved / np.maximum(members.sum(axis=1, keepdims=True), 1)
    offsets = np.vstack([moved - shared[kinds], shared])
    is_shared = np.arange(len(offsets))[:, None] >= len(terms)
    freedom = min(1.0, (rows / len(terms) / _ROWS_PER_TERM) ** 0.5)
    variances = np.square(np.where(is_shared, 1.0, freedom) * _DOUBTS)
    steps, last = np.where(is_shared, _SHARED_STEP, freedom) * _FIRST_STEPS * stride, 0 * offsets
    hessians: list[Hessian] = []
    best, penalty = (terms, point, np.inf), np.inf
    for trial in range(trials):
        rise = _penalty(terms, point) - penalty
        is_shock = rise > validation.shock * float(point.sums.losses.sum(axis=0).mean())
        if trial % 2 == 0 or len(validation.grams[0]) < _CHEAP_FACTOR or is_shock:
            hessians.clear()  # before the next are made
            hessians = validation.factor(terms, point)
        patient = validation._replace(most_passes=_PASSES_AFTER_SHOCK) if is_shock else validation
        point, loss, gradient = patient.evaluate(terms, point, hessians)
        penalty = _penalty(terms, point)
        if loss < best[2]:
            best = terms, point, loss
        gradient /= validation.nat(loss)
        gradient = np.vstack([gradient, members @ gradient]) + offsets / variances
        agreement = gradient * last
        secants = np.abs(gradient) / (np.abs(gradient - last) + 1e-300)
        steps *= np.where(
            agreement < 0, secants.clip(0.1, 0.7), np.where(agreement > 0, _GROWTH, 1)
        )
        # The last step is not tried, so it is a cautious one.
        lengths = np.minimum(steps / (1 + (trial + 1 == trials)), np.abs(gradient) * variances)
        offsets, last = offsets - np.sign(gradient) * lengths, gradient
        priors = (usual + offsets[: len(terms)] + offsets[len(terms) :][kinds]).clip(*_LIMITS)
        changed = zip(terms[1:], priors[1:].tolist(), strict=True)
        terms = [terms[0], *(term._replace(prior=Prior(*prior)) for term, prior in changed)]
    return best if loss > (1 + _ASTRAY) * best[2] else (terms, point, loss)


def _penalty(terms: Sequence[Term], point: Point) -> float:
    """The mean over the models."""
    precisions = np.concatenate([term.precisions() for term in terms])
    return float(np.einsum("w,wmo->m", precisions, point.weights**2).mean()) / 2
