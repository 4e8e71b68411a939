"""Tall matrices through small ones, in one threaded pass."""

from collections.abc import Iterable

import numpy as np

from .. import _core
from .arrays import Floats
from .jobs import Job

_NONE = np.empty(0)


def apply_layers(
    rows: Floats,
    layers: Iterable[tuple[Floats, Floats]],
    job: Job,
    *,
    center: Floats = _NONE,
    factor: Floats = _NONE,
) -> Floats:
    """((rows − center) × factor) @ weights + bias, for each layer, with ReLUs between."""
    return _core.lvq.apply_layers(rows, center, factor, list(layers), job)
