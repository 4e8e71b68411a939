"""What the self-tuning estimators share: from a table and its targets to a fitted model."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from ..base import Floats, Ints, Job, count_threads, read_sample_weight, start_job
from ..base.labels import require_label_count
from ..base.warn import warn
from ..columns import Table, TabularEstimator, take_rows
from ..columns.cells import open_table
from ..columns.model import Outputs
from ..columns.repeats import find_cells
from ..folds import Dependence, Rows, read_dependence
from ..kernels.widths import places_in_time
from .coordinates import Coordinates, Scales, learn_scales, list_variables, to_coordinates
from .examples import Examples, Loss
from .fitting import Fit
from .model import Scorer, SmoothModel, list_parts, permutation_relevances, term_deviations
from .newton import Measure, measure_rows
from .splits import Splits, deal_counts, is_auto, read_counts, split_by, split_by_runs
from .terms import Terms, describe, make_design
from .training import SAMPLE_ROWS, Interactions, Task, Trained, Whole, train
from .uncertainty import draw_errors
from .variables import list_keys, list_sources, read_interactions

MAX_COLUMNS = 2000
# With fewer distinct rows nothing can be validated, so the curves keep their usual priors.
_FEWEST_ROWS, _SHORT_TABLE = 20, 200
_WHOLE_TABLE_PASSES = 8
_RELEVANCE_CELLS = 20_000


class Response(NamedTuple):
    """The target as the loss takes it, with the way back to the user's."""

    loss: Loss
    targets: NDArray[Any]  # rows by columns
    encode: Callable[[NDArray[Any]], NDArray[Any]]  # makes the targets of further rows
    intercepts: Floats  # the best constant
    link: str
    offset: float = 0.0
    scale: float = 1.0
    labels: Ints | None = None  # by which the folds are stratified
    limits: Floats | None = None  # the least and the greatest prediction


class Rowset(NamedTuple):
    """The user's training rows."""

    X: Any  # for a splitter
    table: Table
    weights: Floats
    dependence: Dependence
    counts: Floats | None = None  # the weights before those of the classes, which may count rows


class SmoothEstimator(TabularEstimator):
    """Subclasses take `interactions`, `cv`, `n_jobs`, `random_state` and `verbose`."""

    _takes_codes = _keeps_gaps = True
    scale = "standard"
    __metadata_request__fit: ClassVar = {"groups": True}

    def fitted_model(self) -> SmoothModel:
        """The fitted model, for the tables that `read_table` returns."""
        return SmoothModel(self.scorer_, self._outputs())

    def _outputs(self) -> Outputs:
        raise NotImplementedError

    def _decide(self, X: Any) -> Floats:
        table, model = self.read_table(X), self.fitted_model()
        scores = model.decisions(table, Job(count_threads(self.n_jobs)))
        if scores.ndim > 1 and scores.shape[1] != len(model.outputs.labels):
            raise ValueError("Scores are missing: the fitted attributes are damaged. Fit again.")
        return scores

    def _read_rows(self, X: Any, targets: int, sample_weight: Any, groups: Any) -> Rowset:
        """Learn the columns, for a regressor."""
        cells = open_table(X)
        require_label_count(cells.rows, targets)
        weights, dependence = (
            read_sample_weight(sample_weight, cells.rows),
            read_dependence(cells, groups),
        )
        return Rowset(X, self._learn_columns(X, cells, weights), weights, dependence)

    def respond(self, values: NDArray[Any], weights: Floats) -> Response:
        """For some rows' classes as codes, their numbers, or their angles as turns."""
        raise NotImplementedError

    def start_fit(self) -> tuple[Interactions, np.random.Generator]:
        """The first step of any way of fitting, after the columns are set."""
        if (width := len(list_sources(self.columns_))) > MAX_COLUMNS:
            raise ValueError(
                f"X has {width:,} columns, and the limit is {MAX_COLUMNS:,}. Select some, or use "
                "DirectionalSVC."
            )
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        return read_interactions(self.interactions, self.columns_), random

    def fit_rows(self, given: Rowset, values: NDArray[Any]) -> None:
        """Fit a table in memory, after the columns and any classes are set."""
        response, (interactions, random) = self.respond(values, given.weights), self.start_fit()
        with start_job(self.n_jobs, self.verbose, type(self).__name__) as job:
            scales, rows, splits = self._arrange(given, response, random, Job(job.threads))
            sample, whole = rows, None
            if len(rows.weights) > SAMPLE_ROWS:
                sample = rows.sample(SAMPLE_ROWS, random, _rarities(response, rows))
                whole = Whole(partial(pass_over, rows, Job(job.threads)), _WHOLE_TABLE_PASSES)
            variables = list_variables(sample.table, self.columns_)
            has_groups = given.dependence.groups is not None
            task = Task(response.loss, response.intercepts, variables, interactions, has_groups)
            self.set_fit(train(task, sample, splits, whole, random, job), scales, response, rows)

    def set_fit(
        self, trained: Trained, scales: Scales, response: Response, rows: Examples | None = None
    ) -> None:
        """The last step of any way of fitting, after the columns and any classes are set.

        `rows` are all the rows, if they are at hand. They give finer bands.
        """
        fit, (kept, shift, forest) = trained
        weights = kept * fit.design.raw_weights(weights=fit.weights).astype(np.float64)
        weights[0] += shift
        self.scorer_ = Scorer(
            scales=scales,
            terms=describe(fit.basis, fit.terms),
            parts=list_parts(fit.terms),
            weights=weights,
            errors=draw_errors(fit, rows),
            offset=response.offset,
            scale=response.scale,
            link=response.link,
        )
        if forest is not None:
            self.scorer_["forest"] = forest
        if response.limits is not None:
            self.scorer_["limits"] = response.limits
        sources, keys = list_sources(self.columns_), list_keys(self.columns_)
        count = int(np.clip(_RELEVANCE_CELLS // len(sources), 64, 512))
        sample = fit.rows.sample(count, fit.random)
        surfaces = [term for term in fit.terms if term.kind == "surface"]
        order = np.argsort(-term_deviations(fit.basis, surfaces, sample, fit.job), kind="stable")
        pairs = (sorted(surfaces[at].variables, key=sources.__getitem__) for at in order)
        self.interactions_ = [(keys[first], keys[second]) for first, second in pairs]
        angles, numbers = len(self.columns_["phase_source"]), len(self.columns_["linear_source"])
        owners = np.array(sources[: angles + numbers] + sources[angles:])
        self.relevances_ = permutation_relevances(
            self.fitted_model(), fit, count, owners, self.n_features_in_
        )
        self._calibrate(fit)

    def _calibrate(self, fit: Fit) -> None:
        """Learn whatever else the estimator needs from the held-out rows."""

    def _arrange(
        self, given: Rowset, response: Response, random: np.random.Generator, job: Job
    ) -> tuple[Scales, Examples, Splits]:
        """The rows of positive weight as coordinates, part by part."""
        used, table = np.flatnonzero(given.weights), given.table
        weights, distinct = given.weights[used] / given.weights.max(), len(used)
        if len(used) <= _SHORT_TABLE:  # repeating a row is the same as weighting it
            distinct = len(set(find_cells(*take_rows(table, used).parts, response.targets[used])))
        dependence = given.dependence.with_repeats(table, response.targets[:, 0], given.weights)
        dependence = dependence.take(used)
        labels = np.zeros(len(used), np.int32) if response.labels is None else response.labels[used]
        groups, copies = dependence.groups, None
        if response.labels is not None and groups is None and len(used) <= SAMPLE_ROWS:
            counts = given.weights if given.counts is None else given.counts
            groups, copies = read_counts(take_rows(table, used), labels, counts[used])
        if groups is not None:
            dependence = Dependence(dependence.times, groups)
        total = len(used) if copies is None else copies.sum()
        if is_auto(self.cv) and copies is not None and distinct >= _FEWEST_ROWS:
            rows, shares, parts, splits = deal_counts(labels, copies, dependence, random)
            used, weights, labels = used[rows], weights[rows] * shares, labels[rows]
        elif is_auto(self.cv):
            parts, splits = split_by_runs(labels, dependence, random)
            if not len(splits.train) and groups is not None and distinct >= _FEWEST_ROWS:
                warn("No group can be held out without losing a class, so groups is ignored.")
                parts, splits = split_by_runs(labels, Dependence(dependence.times), random)
        else:
            y = response.targets[:, 0] if response.labels is None else response.labels
            stratified, groups = response.labels is not None, given.dependence.groups
            parts, splits = split_by(self.cv, given.X, y, groups, used, stratified=stratified)
        if distinct < _FEWEST_ROWS or not len(splits.train):
            parts, splits = np.zeros(len(used), np.int8), Splits(np.empty((0, 1)), np.empty((0, 1)))
        # Without splits the priors are fixed, and a weight has to mean a number of rows.
        counted = np.clip(
            weights.sum() * given.weights.max(), distinct, max(distinct, _SHORT_TABLE)
        )
        weights *= (total if len(splits.train) else counted) / weights.sum()

        some = (
            slice(None)
            if len(used) <= SAMPLE_ROWS
            else random.integers(len(used), size=SAMPLE_ROWS)
        )
        level_weights = [
            np.bincount(codes[used] + 1, weights, levels + 1)[1:].astype(np.float64)
            for codes, levels in zip(table.codes.T, table.levels.tolist(), strict=True)
        ]
        scales = learn_scales(
            take_rows(table, used[some]), weights[some], level_weights, not len(splits.train)
        )
        order = np.argsort(parts, kind="stable")
        keys = given.dependence.groups if dependence.times is None else given.dependence.times
        examples = make_examples(
            to_coordinates(scales, table, job.threads),
            response.targets,
            rows=used[order],
            weights=weights[order],
            times=places_in_time(labels, None if keys is None else keys[used])[order],
            sizes=np.bincount(parts, minlength=splits.train.shape[1]),
        )
        return scales, examples, splits


def make_examples(
    coordinates: Coordinates,
    targets: NDArray[Any],
    *,
    rows: Rows,
    weights: Floats,
    times: Floats,
    sizes: Rows,
) -> Examples:
    """Of these `rows` of the first two arrays, which come in parts of these `sizes`."""
    if len(rows) > len(coordinates):
        coordinates = np.pad(coordinates, ((0, len(rows) - len(coordinates)), (0, 0)))
    for column in coordinates.T:  # in place, to hold the table only once more
        column[: len(rows)] = column[rows]
    return Examples(
        np.asfortranarray(coordinates[: len(rows)]),
        np.asfortranarray(targets[rows], coordinates.dtype),
        weights.astype(coordinates.dtype),
        times.astype(np.float32),
        [0, *sizes.cumsum().tolist()],
    )


def weigh_rarity(totals: NDArray[Any]) -> Floats:
    """A sample keeps more of a class, the smaller its sum of weights."""
    return np.asarray(np.maximum(totals, 1e-30) ** -0.5)


def _rarities(response: Response, rows: Examples) -> Any:
    if response.labels is None:
        return 1.0
    labels = rows.targets[:, 0].astype(np.intp)
    return weigh_rarity(np.bincount(labels, rows.weights)).astype(np.float32)[labels]


def pass_over(rows: Examples, job: Job, terms: Terms, loss: Loss) -> Measure:
    return partial(
        measure_rows, make_design(terms, rows.table, job, whitened=True), loss, rows, job
    )
