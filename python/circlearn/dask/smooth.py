"""Training a self-tuning model: its terms on a sample, and its weights in passes over all rows."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..additive.angle_regressor import AngleRegressor
from ..additive.classifier import DirectionalClassifier
from ..additive.coordinates import Scales, learn_scales, list_variables, to_coordinates
from ..additive.estimator import Rowset, SmoothEstimator, make_examples, pass_over, weigh_rarity
from ..additive.examples import Examples, Loss
from ..additive.newton import Measure, Sums
from ..additive.regressor import DirectionalRegressor
from ..additive.splits import is_auto
from ..additive.terms import Terms
from ..additive.training import SAMPLE_ROWS, Task, Whole, train
from ..base import Floats, Job, all_or_nothing, count_threads, start_job
from .budget import usual_rows
from .partitions import Partition, Passes
from .reader import Reader, learn_reader
from .runs import Runs, deal_runs, sort_keys
from .sample import Rows, Sample, draw, join
from .targets import Angles, Numbers, Target

# Before the priors are chosen again, and after. Three more passes read, sample and measure.
_NEWTON_STEPS = 2


class _Encoder(NamedTuple):
    """From a partition's rows to the examples that the solver reads."""

    scales: Scales
    encode: Callable[[NDArray[Any]], NDArray[Any]]
    runs: Runs
    mean_weight: float

    def __call__(self, rows: Rows) -> Examples:
        parts = self.runs.find_parts(rows)
        order = np.argsort(parts, kind="stable")
        return make_examples(
            to_coordinates(self.scales, rows.table),
            self.encode(_values(rows)),
            rows=order,
            weights=rows.weights[order] / self.mean_weight,
            times=order / max(len(order), 1),  # read only in the sample, which is sorted
            sizes=np.bincount(parts, minlength=self.runs.splits.train.shape[1]),
        )


class _Plan(NamedTuple):
    reader: Reader
    encoder: _Encoder
    terms: Terms
    loss: Loss
    weights: Floats


@all_or_nothing
def fit_smooth(
    model: SmoothEstimator, X: Any, y: Any, sample_weight: Any, max_rows: int | None
) -> SmoothEstimator:
    if not is_auto(model.cv):
        raise ValueError(
            f"circlearn.dask.fit holds out runs of rows, and cannot use cv={model.cv!r}. Use "
            "cv='auto'."
        )
    count_threads(model.n_jobs)
    target, passes = _choose_target(model), Passes(X, y, sample_weight)
    class_weight = getattr(model, "class_weight", None)
    reader = learn_reader(
        passes, model.periods, model.scale, class_weight, gaps=True, target=target
    )
    if isinstance(model, DirectionalClassifier):
        model.set_schema(reader.columns, reader.classes, reader.class_weight)
    else:
        model.set_columns(reader.columns)
    if isinstance(model, AngleRegressor) and isinstance(reader.target, Angles):
        model.period_ = reader.target.turn
    limit = max_rows or usual_rows(reader)
    passes.regroup(reader.lengths, min(limit, usual_rows(reader)))
    if sum(reader.sizes) <= limit:
        rows = reader.collect(passes)
        model.fit_rows(Rowset(None, rows.table, rows.weights, rows.dependence()), _values(rows))
    else:
        _fit_in_passes(model, passes, reader, min(limit, SAMPLE_ROWS))
    model.n_passes_ = passes.count
    return model


def _choose_target(model: SmoothEstimator) -> Target | None:
    if isinstance(model, DirectionalRegressor):
        return Numbers(model.read_loss().name)
    return Angles(model.target_period) if isinstance(model, AngleRegressor) else None


def _values(rows: Rows) -> NDArray[Any]:
    return rows.values[:, 0] if rows.values.shape[1] else rows.labels


def _fit_in_passes(model: SmoothEstimator, passes: Passes, reader: Reader, size: int) -> None:
    interactions, random = model.start_fit()
    with start_job(model.n_jobs, model.verbose, type(model).__name__) as job:
        sample = passes.run(_draw_group, join, (reader, size, int(random.integers(2**31))))
        order = np.argsort(sort_keys(sample.rows))
        rows, inflations = sample.rows.take(order), sample.inflations()[order]
        weights = rows.weights * sample.calibrated_inflations(reader.class_totals)[order]

        response = model.respond(_values(rows), weights)
        runs = deal_runs(rows, inflations, len(reader.classes), random)
        scales = learn_scales(rows.table, weights, reader.level_shares, is_double=False)
        mean_weight = float(reader.class_totals.sum() / sum(reader.sizes))
        encoder = _Encoder(scales, response.encode, runs, mean_weight)
        examples = encoder(rows._replace(weights=weights))

        variables = list_variables(examples.table, reader.columns)
        task = Task(response.loss, response.intercepts, variables, interactions)
        whole = Whole(partial(_measure_table, passes, reader, encoder), _NEWTON_STEPS)
        model.set_fit(train(task, examples, runs.splits, whole, random, job), scales, response)


def _draw_group(plan: tuple[Reader, int, int], *partitions: Partition) -> Sample:
    reader, size, seed = plan
    rarities = weigh_rarity(reader.class_totals / reader.class_totals.max())

    def draw_from(partition: Partition) -> Sample:
        rows = reader.read(partition, timed=True)
        importances = rows.weights * rarities.take(rows.labels)
        return draw(rows, importances, (seed, partition.number), size, threshold=0.0)

    return reduce(join, map(draw_from, partitions))


def _measure_table(
    passes: Passes, reader: Reader, encoder: _Encoder, terms: Terms, loss: Loss
) -> Measure:
    return lambda weights: passes.run(
        _sum_group, _add, _Plan(reader, encoder, terms, loss, weights)
    )


def _sum_group(plan: _Plan, *partitions: Partition) -> Sums:
    def sum_over(partition: Partition) -> Sums:
        examples = plan.encoder(plan.reader.read(partition, timed=True))
        return pass_over(examples, Job(1), plan.terms, plan.loss)(plan.weights)

    return reduce(_add, map(sum_over, partitions))


def _add(first: Sums, second: Sums) -> Sums:
    return Sums(*map(np.add, first, second, strict=True))
