"""The second pass, which draws a pilot sample and learns the kernel from the whole table."""

import copy
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_random_state

from .. import _core
from ..base import Floats, Job
from ..columns import Summary, Table, merge, summarise
from ..kernels.landmarks import NO_LANDMARKS, choose_landmarks
from ..kernels.specification import Kernel, as_kernel_reads, fit_kernel, make_kernel
from .grid import Basis
from .partitions import Partition, Passes
from .quantiles import Sketch, join_sketches, learn_ranks, sketch
from .sample import Rows, Sample, draw, join
from .survey import Reader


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
    embedded: Summary | None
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
    kernel = request.kernel
    if found.embedded is not None:
        kernel = _fit_kappa(kernel, found.embedded, found.pilot.rows.table)
    if kernel["ranked"]:
        kernel = {**kernel, "ranks": learn_ranks(found.sketches)}
    landmarks = NO_LANDMARKS
    if found.landmarks is not None:
        rows = found.landmarks.rows
        landmarks = choose_landmarks(kernel, rows.table, rows.weights, request.landmarks, 0, job)
    rows = found.pilot.rows
    basis = Basis(kernel, landmarks, rows.phases.shape[1], rows.linear.shape[1])
    return basis, found.pilot


def for_kernel(kernel: Kernel, rows: Rows) -> Rows:
    return rows._replace(linear=as_kernel_reads(kernel, rows.table, 1).linear)


def _fit_kappa(kernel: Kernel, embedded: Summary, table: Table) -> Kernel:
    if kernel["name"] == "joint_von_mises":
        # κ depends only on the total variance, which two rows at ± one deviation reproduce.
        deviations = np.nan_to_num(embedded.moments[:, 2], posinf=np.inf)
        table = Table.without_codes(np.empty((2, 0)), np.asfortranarray([deviations, -deviations]))
    return fit_kernel(kernel["name"], table, np.ones(len(table.linear)))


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
    landmarks = embedded = None
    if request.landmarks:
        waits = copy.deepcopy(plan.streams[partition.number]).standard_exponential(len(chances))
        landmarks = join(Sample(rows, rows.weights, rows.weights / waits, 0.0, request.landmarks))
    # Like the scaling, κ and ranks follow the sample weights alone.
    weights = rows.weights / plan.reader.class_weight.take(rows.labels)
    if request.learns_kappa:
        embedded = summarise(_core.kernels.embed(make_kernel("cosine"), *rows.table), None, weights)
    ranked = list(rows.linear.T) if request.kernel["ranked"] else []
    return _Findings(pilot, landmarks, embedded, [sketch(column, weights) for column in ranked])


def _combine(first: _Findings, second: _Findings) -> _Findings:
    return _Findings(
        join(first.pilot, second.pilot),
        first.landmarks and second.landmarks and join(first.landmarks, second.landmarks),
        first.embedded and second.embedded and merge(first.embedded, second.embedded),
        list(map(join_sketches, first.sketches, second.sketches)),
    )
