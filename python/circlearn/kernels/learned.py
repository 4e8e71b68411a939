"""`kappa="learn"`: a joint kernel's κ for each column, from the labels."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_random_state

from ..base import Floats, Ints, Job
from ..columns import Table, take_rows
from .landmarks import draw_rows
from .specification import Kernel, as_kernel_reads, with_widths
from .widths import Reading, learn_widths, places_in_time, start_metric

_MOST_ROWS = 8000
_SHRINKAGE = 2.0
# At C = 1 an SVM does better with a sharper kernel than the Gaussian process takes.
_SHARPENING = 2.0
_LEAST_VARIANCE = 1e-200


class _Translation(NamedTuple):
    """From a wave to the width learner's terms, and back."""

    shape: str
    number: Reading
    kappas: tuple[float, float, float]  # of a unit width, for an angle, a number and a category


_TRANSLATIONS = {
    "triangle": _Translation("laplace", Reading.RANK, (0.25, 0.5, 0.5)),
    "cosine": _Translation("gaussian", Reading.VALUE, (2.0, 2.0, 1.0)),
}


def learn_kappas(
    kernel: Kernel,
    table: Table,
    labels: Ints,
    weights: Floats,
    times: Floats | None,
    random_state: Any,
    job: Job,
) -> Kernel:
    """`kernel` has its ranks already. Without `times`, the rows are taken to be in time order."""
    random, translation = check_random_state(random_state), _TRANSLATIONS[kernel["wave"]]
    # A rare class is seen as often as a common one.
    totals = np.bincount(labels, weights)
    rows = draw_rows(weights / np.where(totals > 0, totals, 1)[labels], _MOST_ROWS, random)
    sample = as_kernel_reads(kernel, take_rows(table, rows), job.threads)
    sizes = [part.shape[1] for part in sample.parts]
    kappas = np.repeat(translation.kappas, sizes)
    if translation.number == Reading.VALUE:  # the learner starts from numbers of unit variance
        variances = np.maximum(sample.linear.var(axis=0), _LEAST_VARIANCE)
        centred = sample.linear - sample.linear.mean(axis=0)
        sample = sample._replace(linear=centred / np.sqrt(variances))
        kappas[sizes[0] : sizes[0] + sizes[1]] /= variances
    coordinates = np.asfortranarray(np.hstack(sample.parts, dtype=np.float32))
    is_varied = np.fmax.reduce(coordinates) > np.fmin.reduce(coordinates)
    kappas[~is_varied] = 0
    if is_varied.any():
        readings = np.repeat([Reading.PHASE, translation.number, Reading.LEVEL], sizes)
        inputs = [(int(at), Reading(readings[at])) for at in np.flatnonzero(is_varied)]
        own = labels[rows]
        metric = learn_widths(
            start_metric(translation.shape, inputs),
            coordinates,
            places_in_time(own, rows if times is None else times[rows]),
            _indicators(own),
            _SHRINKAGE,
            int(random.randint(2**31 - 1)),
            job,
        )
        kappas[is_varied] *= _SHARPENING * metric["widths"]
    return with_widths(kernel, kappas, sizes[0])


def _indicators(labels: Ints) -> Floats:
    """A column for each class, or one for two classes."""
    classes = np.unique(labels)
    return np.asarray(labels[:, None] == (classes[1:] if len(classes) == 2 else classes), float)
