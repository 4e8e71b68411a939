"""How many prototypes there are, and where they and Ω start."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base import Floats, Ints, Job, check_integer
from ..series.arrays import Numbers
from .records import Samples, unpack
from .scaling import class_means

MAX_PROTOTYPES = 10_000
_AUTO_MOST, _AUTO_ROWS_EACH = 8, 8
_JITTER = 0.01
_SPREAD_ROWS, _SPREAD_WEIGHT = 200, 0.1


def count_prototypes(wanted: Any, classes: NDArray[Any], labels: Ints, given: int | None) -> Ints:
    """`given` is the number of starting prototypes, if the user has some."""
    name = "prototypes_per_class"
    if isinstance(wanted, str) and wanted == "auto":
        counts = np.clip(np.bincount(labels) // _AUTO_ROWS_EACH, 1, _AUTO_MOST).tolist()
        if given is not None:
            counts = [max(given // len(classes), 1)] * len(classes)
    elif isinstance(wanted, Mapping):
        if missing := [label for label in classes.tolist() if label not in wanted]:
            raise ValueError(f"{name} has no entry for the classes {missing}.")
        counts = [check_integer(f"{name}[{key!r}]", wanted[key]) for key in classes.tolist()]
    elif np.iterable(wanted) and not isinstance(wanted, str):
        counts = [check_integer(f"each entry of {name}", count) for count in wanted]
        if len(counts) != len(classes):
            raise ValueError(f"{name} has {len(counts)} entries for {len(classes)} classes.")
    else:
        counts = [check_integer(name, wanted)] * len(classes)
    if given not in (None, sum(counts)):
        raise ValueError(
            f"init has {given} prototypes, but {name}={wanted!r} makes {sum(counts)} for "
            f"{len(classes)} classes. Give each class's number, and sort init by class."
        )
    if sum(counts) > MAX_PROTOTYPES:
        raise ValueError(
            f"{name} asks for {sum(counts):,} in all; the limit is {MAX_PROTOTYPES:,}."
        )
    return np.array(counts, dtype=np.int32)


def start_prototypes(samples: Samples, counts: Ints, init: str, seed: int, job: Job) -> Floats:
    if init == "kmeans":
        return _core.lvq.cluster_classes(samples, counts, job)
    prototypes = np.repeat(class_means(samples, len(counts), job), counts, axis=0)
    # Equal prototypes could never part, so each leans towards a row of its class.
    random = np.random.default_rng(seed)
    for label in np.flatnonzero(counts > 1):
        members = np.flatnonzero(samples.labels == label)
        chosen = random.choice(members, counts[label], replace=counts[label] > len(members))
        own = prototypes[counts[:label].sum() :][: counts[label]]
        own += _JITTER * (samples.rows[chosen] - own)
    return prototypes


def start_low_rank(samples: Samples, pairs: int, classes: int, rank: int, job: Job) -> Numbers:
    """Ωᵀ on the axes along which class means differ, and then those along which rows do."""
    count = min(len(samples.rows), max(_SPREAD_ROWS, rank))
    some = samples.rows[np.linspace(0, len(samples.rows) - 1, count).astype(int)]
    means = class_means(samples, classes, job)
    stacked = np.zeros((max(classes + count, rank), some.shape[1]))
    stacked[:classes] = means / np.sqrt(classes)
    stacked[classes : classes + count] = some * (_SPREAD_WEIGHT / np.sqrt(count))
    axes = np.linalg.svd(unpack(stacked, pairs), full_matrices=False)[2][:rank]
    return np.asarray(axes.conj().T / np.sqrt(rank))
