"""The axes of a trained model's discriminative space, the most relevant first."""

from typing import NotRequired, TypedDict

import numpy as np
from numpy.linalg import eigh, svd

from .. import _core
from ..base import Floats, Job
from ..series.arrays import Numbers
from ..series.reading import require_finite
from .records import unpack


class Space(TypedDict):
    metric: str
    pairs: int  # with 0, both parts of a complex feature count as real, and so is the space
    prototypes: Floats  # packed, centred and scaled
    axes: NotRequired[Numbers]  # found on first use: that takes longer than many fits


def project(
    rows: Floats, axes: Numbers, pairs: int, scaling: tuple[Floats, Floats] | None, job: Job
) -> Numbers:
    """The coordinates of packed rows, after `scaling` them by (center, factor)."""
    if axes.ndim == 2 and not pairs:
        return _core.layers.apply(rows, [(axes, None)], scaling, job)
    with np.errstate(over="ignore", invalid="ignore"):
        numbers = unpack(rows if scaling is None else (rows - scaling[0]) * scaling[1], pairs)
        if axes.ndim == 2:
            return require_finite(numbers @ axes)
        return require_finite((numbers * axes)[:, np.argsort(-axes, kind="stable")])


def find_axes(space: Space, projection: Floats) -> Numbers:
    """A matrix with an axis in each column, or a factor for each feature."""
    pairs, width = space["pairs"], space["prototypes"].shape[1]
    real_parts = np.r_[0 : 2 * pairs : 2, 2 * pairs : width]
    if space["metric"] == "euclidean":
        axes = _prototype_axes(unpack(space["prototypes"], pairs))
        return np.asarray(axes * projection[0, real_parts, None])
    if space["metric"] == "diagonal":
        return np.asarray(np.abs(projection[0, real_parts]))
    matrices = np.ascontiguousarray(
        projection.reshape(-1, width, projection.shape[1])[:, real_parts]
    )
    return _relevance_axes(matrices.view(np.complex128) if pairs else matrices)


def _relevance_axes(matrices: Numbers) -> Numbers:
    """Eigenvectors of the mean Λ times the roots of their eigenvalues, from a stack of Ωᵀ."""
    joined = np.hstack(list(matrices)) / np.sqrt(len(matrices))
    if joined.shape[1] < len(joined):
        vectors, roots, _ = svd(joined, full_matrices=False)
        return _oriented(vectors * roots)
    values, vectors = eigh(joined @ joined.conj().T)
    return _oriented((vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1])


def _prototype_axes(prototypes: Numbers) -> Numbers:
    """The principal axes of the prototypes: no other direction affects which is nearest."""
    directions = svd(prototypes - prototypes.mean(axis=0), full_matrices=False)[2]
    return _oriented(directions[: len(prototypes) - 1].conj().T)


def _oriented(axes: Numbers) -> Numbers:
    """Makes each axis's largest entry positive, so that equal models give equal pictures."""
    largest = axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])]
    largest[largest == 0] = 1
    return np.ascontiguousarray(axes * (np.abs(largest) / largest))
