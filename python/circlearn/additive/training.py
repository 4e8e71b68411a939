"""The stages of a fit: curves, then surfaces and the kernel, the whole table, and the trees."""

from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from ..base import Floats, Job
from . import surfaces
from .coordinates import Variable
from .curves import count_functions, make_basis, make_curves, make_intercept
from .examples import Derivatives, Examples, Loss, differentiate
from .fitting import Fit, Passes
from .held_out import HeldOut, is_beyond_chance
from .joint import count_inputs, learn_metric, list_inputs, make_joint
from .model import term_deviations
from .refinement import Refinement, refine
from .splits import Splits
from .terms import Term
from .trees import FEWEST_ROWS, MOST_INPUTS

# The terms are chosen on a sample of this many rows.
SAMPLE_ROWS = 50_000
_CENTRING_ROWS, _SCREENING_ROWS, _WIDTH_ROWS = 2000, 10_000, 8000
# Shares of the loss to which the weights are found: between stages, at the end, and without splits.
_ROUGH, _FINE, _EXACT = 2e-3, 2e-4, 1e-24
_MOST_PASSES = 60
_CURVE_TRIALS, _JOINT_TRIALS, _LATER_TRIALS = 6, 6, 4
_SURFACE_SIZE = -4.0  # a surface's first log size, beside the joint kernel's
_FINE_SURFACES = 3
_FACTORS, _FACTORIAL_ROWS = 4, 39.5
# With fewer rows than this for each variable, chosen pairs and free widths only fit the noise.
_ROWS_PER_VARIABLE = 3
# A stage that lowers the loss by this share has moved too far for its first Hessian.
_LARGE_GAIN = 0.05
# In nats. Interactions are chosen on the rows that also test them, which is worth about this.
_LEAST_GAIN = 5.0
# Neighbouring rows err together, so the gain must also be this many standard errors: that of the
# smooth interactions, that of the trees, which never see the rows that test them, and with groups.
_SMOOTH_ERRORS, _TREE_ERRORS, _GROUP_ERRORS = 2.0, 1.0, 3.0
# The quantile loss is rounded over this share of the mean residual.
_CORNER = 0.1

type Interactions = Literal["auto", "pairs"] | list[surfaces.Pair] | None


class Task(NamedTuple):
    loss: Loss
    intercepts: Floats  # the best constant
    variables: list[Variable]
    interactions: Interactions
    has_groups: bool = False


class Whole(NamedTuple):
    """The table that a sample was drawn from."""

    passes: Passes
    most_passes: int  # before its priors are chosen again, and after


class Trained(NamedTuple):
    fit: Fit
    refinement: Refinement


def train(
    task: Task,
    rows: Examples,
    splits: Splits,
    whole: Whole | None,
    random: np.random.Generator,
    job: Job,
) -> Trained:
    """Without any splits, every term keeps its usual prior, and there is no joint term."""
    fit = _fit_terms(task, rows, splits, whole, random, job)
    if not len(splits.train):
        return Trained(fit, Refinement())
    asked: list[int] = []
    if task.interactions == "auto" and len(rows.weights) >= FEWEST_ROWS:
        varied = (at for at, own in enumerate(fit.basis.members) if len(own))
        asked = list(dict.fromkeys([*_rank_variables(fit), *varied]))[:MOST_INPUTS]
    errors = _GROUP_ERRORS if task.has_groups else _TREE_ERRORS
    return Trained(fit, refine(fit, task.intercepts, [task.variables[at] for at in asked], errors))


def _fit_terms(
    task: Task,
    rows: Examples,
    splits: Splits,
    whole: Whole | None,
    random: np.random.Generator,
    job: Job,
) -> Fit:
    report = job.report or (lambda done: None)
    fit, constant = _start(task, rows, splits, random, Job(job.threads))
    if not len(splits.train):
        fit.set_terms(fit.terms + _unvalidated_surfaces(task, fit))
        for _ in range(3):
            fit.update_hessian()
            fit.minimise(_EXACT, _MOST_PASSES)
        return fit
    fit.update_hessian(constant)
    fit.minimise(_ROUGH, _MOST_PASSES)
    _refit(fit, _CURVE_TRIALS + 3 * task.loss.is_quadratic, 1.0)
    if not task.loss.is_quadratic:
        _refit(fit, _LATER_TRIALS, 0.5)
    report(0.15)
    if added := _interactions(task, fit, constant):
        report(0.3)
        curves, before, split_weights = fit.terms, fit.held_out_loss, fit.split_weights
        by_time = HeldOut(fit).present_losses()
        fit.set_terms(fit.pruned() + added)
        _refit(fit, _JOINT_TRIALS + 2 * fit.is_split, 1.0)
        report(0.6)
        gain = (before - fit.held_out_loss) / fit.nat(before)
        is_far = fit.held_out_loss < (1 - _LARGE_GAIN) * before
        errors = _GROUP_ERRORS if task.has_groups else _SMOOTH_ERRORS
        gains = by_time - HeldOut(fit).present_losses()
        is_chance = gain < _LEAST_GAIN or not is_beyond_chance(gains, errors)
        if is_chance and isinstance(task.interactions, str):
            fit.set_terms(curves)
            fit.split_weights = split_weights
            fit.update_hessian()
        elif is_far and whole is None and not (task.loss.is_quadratic or fit.is_split):
            _refit(fit, _LATER_TRIALS, 0.5)
    if whole is not None:
        fit.merge_splits(whole.passes)
        if not task.loss.has_constant_curvature:
            fit.update_hessian()
        fit.minimise(_ROUGH / 4, whole.most_passes)
        report(0.8)
        fit.smooth(_LATER_TRIALS, 0.5)
    fit.merge_splits()
    fit.minimise(_FINE, whole.most_passes if whole else _MOST_PASSES)
    return fit


def _start(
    task: Task, rows: Examples, splits: Splits, random: np.random.Generator, job: Job
) -> tuple[Fit, Derivatives]:
    """Flat curves, and the loss's derivatives there."""
    scores = np.tile(task.intercepts, (len(rows.weights), 1))
    constant = differentiate(task.loss, scores, rows.targets, job)
    chosen, inflations = rows.draw(_CENTRING_ROWS, random)
    sample = rows.take(chosen, inflations)
    counts = count_functions(task.variables, sample, constant.slopes[chosen])
    fit = Fit(rows, splits, task.loss, make_basis(task.variables, counts, sample, job), random, job)
    curves = make_curves(task.variables, fit.basis, len(task.intercepts), task.loss.usual_log_size)
    fit.set_terms([make_intercept(task.intercepts), *curves])
    return fit, constant


def _unvalidated_surfaces(task: Task, fit: Fit) -> list[Term]:
    """Those named, or every pair of a few variables whose values recur, as in a factorial trial."""
    pairs = task.interactions or []
    if isinstance(pairs, str):
        varied = [term.variables[0] for term in fit.terms if term.kind == "curve"]
        is_factorial = len(varied) <= _FACTORS and fit.rows.weights.sum() > _FACTORIAL_ROWS
        pairs = list(combinations(varied, 2)) * bool(is_factorial)
    terms = (
        surfaces.make_surface(fit.basis, pair, surfaces.COARSE, fit.outputs, 0.0) for pair in pairs
    )
    return [term for term in terms if len(term.weights)]


def _refit(fit: Fit, trials: int, stride: float) -> None:
    """Choose the priors at the present weights, and then the weights."""
    if fit.loss.name == "quantile":
        scores = fit.design.scores(table=fit.rows.table, weights=fit.weights, job=fit.job)
        residual = np.average(np.abs(scores - fit.rows.targets)[:, 0], weights=fit.rows.weights)
        fit.set_loss(fit.loss._replace(width=max(_CORNER * float(residual), fit.loss.width / 3)))
    if fit.is_stale:
        fit.update_hessian()
    fit.smooth(trials, stride)
    if not fit.is_split:
        fit.minimise(_ROUGH, _MOST_PASSES)


def _first_log_size(fit: Fit) -> float:
    """The joint kernel's: as large as the curves' log-odds, or as the target beside the noise."""
    if not fit.loss.is_categorical:
        return min(float(-np.log(fit.nat())), 7.0)
    scores = fit.design.scores(table=fit.rows.table, weights=fit.weights, job=fit.job)
    return float(np.log(np.clip(scores.var(axis=0).mean(), 0.4, 50)))


def _rank_variables(fit: Fit) -> list[int]:
    """Those that have a curve, the strongest first."""
    curves = [term for term in fit.terms if term.kind == "curve"]
    sample = fit.rows.sample(_CENTRING_ROWS, fit.random)
    deviations = term_deviations(fit.basis, curves, sample, fit.job)
    return [curves[at].variables[0] for at in np.argsort(-deviations, kind="stable")]


def _interactions(task: Task, fit: Fit, constant: Derivatives) -> list[Term]:
    curves = [term for term in fit.terms if term.kind == "curve"]
    if task.interactions is None or not curves:
        return []
    rows, now, log_size = fit.rows, fit.derivatives(), _first_log_size(fit)
    scarcity = max(_ROWS_PER_VARIABLE * len(curves) / len(rows.weights), 1)
    ranked = _rank_variables(fit)
    # The first harmonics of an angle say most about it.
    outputs = slice(2 if task.loss.is_quadratic else None)

    pairs = task.interactions
    if isinstance(pairs, str):
        chosen, inflations = rows.draw(_SCREENING_ROWS, fit.random, np.sqrt(now.curvatures))
        sample, slopes = rows.take(chosen, inflations), now.slopes[chosen, outputs]
        candidates = ranked[: surfaces.SCREENED_VARIABLES] if scarcity == 1 else []
        pairs = surfaces.rank_pairs(fit.basis, candidates, sample, slopes, fit.job)
    terms = []
    for place, pair in enumerate(pairs):
        is_fine = place < _FINE_SURFACES or task.interactions != "auto"
        detail = surfaces.FINE if is_fine else surfaces.COARSE
        terms.append(
            surfaces.make_surface(fit.basis, pair, detail, fit.outputs, log_size + _SURFACE_SIZE)
        )
    if task.interactions == "auto":
        # The widths see a rare class as often as a common one, and a label says less than a number.
        is_label = task.loss.is_categorical
        importances = np.abs(constant.slopes).sum(axis=1) if is_label else 1.0
        chosen, inflations = rows.draw(_WIDTH_ROWS, fit.random, importances)
        variables = [task.variables[at] for at in sorted(ranked[: 2 * count_inputs(len(chosen))])]
        sample, targets = rows.take(chosen, inflations), constant.slopes[chosen, outputs]
        seed, shrinkage = int(fit.random.integers(2**31)), scarcity * (2.0 if is_label else 0.3)
        if inputs := list_inputs(variables):
            metric = learn_metric(inputs, sample, targets, shrinkage, seed, fit.job)
            terms.append(make_joint(metric, rows, now.slopes, log_size, fit.random, fit.job))
    return [term for term in terms if len(term.weights)]
