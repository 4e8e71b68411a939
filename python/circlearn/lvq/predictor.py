"""A trained model in the form that the core classifies with; see cpp/lvq/predictor.hpp."""

from typing import Any

import numpy as np

from .. import _core
from ..base import Floats, Ints, Job
from .records import Numbers, as_doubles, per_double


def make_predictor(
    center: Floats,
    divisor: Floats,
    prototypes: Floats,
    omega: Numbers,
    pairs: int,
    counts: Ints,
    job: Job,
) -> dict[str, Any]:
    """`prototypes` are packed, centred and scaled; `omega` is the diagonal or a stack of Ωᵀ."""
    if omega.ndim == 1:
        projection = per_double(omega, pairs)[None]
        pulled = prototypes * projection**2
    else:
        projection = _real_form(omega, pairs)
        grouped = prototypes.reshape(len(omega), -1, prototypes.shape[1])
        pulled = np.vstack([_pull(*pair, job) for pair in zip(grouped, projection, strict=True)])
    return {
        "center": center,
        "factor": 1 / per_double(divisor, pairs),
        "projection": projection.reshape(-1, projection.shape[-1]),
        "slopes": np.ascontiguousarray(-2 * pulled.T),
        "offsets": (pulled * prototypes).sum(axis=1),
        "counts": counts,
    }


def _pull(prototypes: Floats, projection: Floats, job: Job) -> Floats:
    """Λ times each prototype. BLAS would leave its threads spinning, in the way of the core's."""
    images = _core.layers.apply(prototypes, [(projection, None)], None, job)
    return _core.layers.apply(projection, [(images.T, None)], None, job).T


def _real_form(omega: Numbers, pairs: int) -> Floats:
    """The real matrices that map a packed row to the interleaved parts of Ωx."""
    if not pairs:
        return np.array(omega)
    matrices, features, rank = omega.shape
    rows = np.empty((matrices, features + pairs, rank), dtype=np.complex128)
    rows[:, : 2 * pairs : 2] = omega[:, :pairs]
    rows[:, 1 : 2 * pairs : 2] = 1j * omega[:, :pairs]
    rows[:, 2 * pairs :] = omega[:, pairs:]
    return as_doubles(rows)
