"""The second pass, which draws a pilot sample and learns the kernel from the whole table."""

import copy
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_random_state

from .. import _core
from ..base import Floats, Job
from ..kernels.landmarks import NO_LANDMARKS, choose_landmarks
from ..kernels.specification import (
    Kernel,
    as_kernel_reads,
    embed_numbers,
    with_natural_kappa,
    with_ranks,
)
from .grid import Basis
from .partitions import Partition, Passes
from .quantiles import Sketch, join_sketches, learn_ranks, sketch
from .reader import Reader
from .sample import Rows, Sample, draw, join


class Request(NamedTuple):
    """The kernel that the user asked for."""

    kernel: Kernel  # checked, but not fitted
    learns_kappa: bool
    landmarks: int
    random_state: Any


class _Plan(NamedTuple):
    reader: Reader
    request: Request
    pilot_rows: int
    streams: list[np.random.RandomState]  # for each partition's share of the landmarks' draw


class _Findings(NamedTuple):
    pilot: Sample
    landmarks: Sample | None
    moments: Floats | None  # of the embedded numbers, as cpp/columns/moments.hpp lists them
    sketches: list[Sketch]


def even_chances(reader: Reader, rows: Rows, size: float) -> Floats:
    """For a sample of about `size` rows, in which the classes have equal shares."""
    rates = size / len(reader.classes) / reader.class_totals
    return np.asarray(rows.weights * rates.take(rows.labels))


def prepare(
    passes: Passes, reader: Reader, request: Request, pilot_rows: int, job: Job
) -> tuple[Basis, Sample]:
    streams = _split_stream(request.random_state, reader.sizes) if request.landmarks else []
    found = passes.run(_examine_group, _combine, _Plan(reader, request, pilot_rows, streams))
    kernel, table = request.kernel, found.pilot.rows.table
    if found.moments is not None:
        deviations = np.nan_to_num(found.moments[:, 2], posinf=np.inf).tolist()
        variance = sum(each * each for each in deviations) + reader.category_variances.sum()
        kernel = with_natural_kappa(kernel, table, float(variance))
    if kernel["ranked"]:
        kernel = with_ranks(kernel, learn_ranks(found.sketches), reader.category_variances)
    landmarks = NO_LANDMARKS
    if found.landmarks is not None:
        rows = found.landmarks.rows
        landmarks = choose_landmarks(kernel, rows.table, rows.weights, request.landmarks, 0, job)
    basis = Basis(kernel, landmarks, table.phases.shape[1], table.linear.shape[1], table.levels)
    return basis, found.pilot


def for_kernel(kernel: Kernel, rows: Rows) -> Rows:
    return rows._replace(table=as_kernel_reads(kernel, rows.table, 1))


def _split_stream(random_state: Any, sizes: list[int]) -> list[np.random.RandomState]:
    """Where each partition starts in the draw that `choose_landmarks` makes on a whole table."""
    stream, starts = check_random_state(random_state), []
    for size in sizes:
        starts.append(copy.deepcopy(stream))
        stream.random_sample(size)  # uses up as much as exponential numbers do
    return starts


def _examine_group(plan: _Plan, *partitions: Partition) -> _Findings:
    return reduce(_combine, (_examine(plan, partition) for partition in partitions))


def _examine(plan: _Plan, partition: Partition) -> _Findings:
    rows, request = plan.reader.read(partition, timed=True), plan.request
    chances = even_chances(plan.reader, rows, plan.pilot_rows)
    pilot = draw(rows, chances, (0, partition.number), 2 * plan.pilot_rows)
    landmarks = None
    if request.landmarks:
        waits = copy.deepcopy(plan.streams[partition.number]).standard_exponential(len(chances))
        landmarks = join(Sample(rows, rows.weights, rows.weights / waits, 0.0, request.landmarks))
    # Like the scaling, κ and ranks follow the sample weights alone.
    weights = rows.weights / plan.reader.class_weight.take(rows.labels)
    moments = None
    if request.learns_kappa:
        points = embed_numbers(rows.table)
        no_periods = np.full(points.shape[1], np.nan)
        moments = _core.columns.measure(
            arrays=[points], periods=no_periods, weights=weights, job=Job(1)
        )
    ranked = list(rows.table.linear.T) if request.kernel["ranked"] else []
    return _Findings(pilot, landmarks, moments, [sketch(column, weights) for column in ranked])


def _combine(first: _Findings, second: _Findings) -> _Findings:
    return _Findings(
        join(first.pilot, second.pilot),
        first.landmarks and second.landmarks and join(first.landmarks, second.landmarks),
        None
        if first.moments is None or second.moments is None
        else _core.columns.merge_moments(first.moments, second.moments),
        list(map(join_sketches, first.sketches, second.sketches, strict=True)),
    )
