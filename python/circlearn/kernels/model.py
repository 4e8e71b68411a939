"""Fitted kernel models in the forms that predict fastest, held as arrays and builtins."""

from typing import NamedTuple, TypedDict, final

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base import Floats, Ints, Job
from ..columns import Table
from .specification import Kernel, as_kernel_reads

# Fewer support vectors than this cost too little for their precision to matter to speed.
_MANY_POINTS = 500


class CollapsedArrays(TypedDict):
    """Feature weights and one curve a column, laid out as in cpp/additive/collapsed.hpp."""

    feature_weights: Floats
    offsets: NDArray[np.int64]
    positions: NDArray[np.uint32]
    values: Floats
    guide: Ints
    curvatures: Floats


@final
class Collapsed(CollapsedArrays):
    kernel: Kernel
    intercepts: Floats
    landmarks: Floats


@final
class Expansion(TypedDict):
    """A sum over support vectors, laid out as in cpp/kernels/expansion.hpp."""

    kernel: Kernel
    intercepts: Floats
    points: NDArray[np.floating]
    origin: Floats
    gaps: bool
    coefficients: NDArray[np.floating]
    class_sizes: Ints


type Scorer = Collapsed | Expansion


class KernelModel(NamedTuple):
    scorer: Scorer

    @property
    def is_additive(self) -> bool:
        return self.scorer["kernel"]["profile"] != "joint"

    def scores(self, table: Table, job: Job) -> Floats:
        """Rows by outputs, for a table from column handling."""
        scorer = self.scorer
        columns = as_kernel_reads(scorer["kernel"], table, job.threads)._asdict()
        if "points" not in scorer:
            return _core.kernels.score_collapsed(**scorer, **columns, job=job)
        is_single = scorer["points"].dtype == np.float32
        score = _core.kernels.score_expansion_single if is_single else _core.kernels.score_expansion
        return score(**scorer, **columns, job=job)

    def shifted(self, shifts: Floats) -> KernelModel:
        scorer = self.scorer.copy()
        scorer["intercepts"] = scorer["intercepts"] + shifts
        return KernelModel(scorer)


def expand(
    kernel: Kernel,
    support: Table,
    coefficients: Floats,
    sizes: Ints,
    intercepts: Floats,
    tol: float,
) -> Expansion:
    """`support` is as the kernel reads it. Single precision is used if it is within `tol`."""
    points = _core.kernels.embed(kernel, **support._asdict())
    angles, categories = support.phases.shape[1], len(support.levels)
    origin = _core.kernels.origin(kernel, angles=angles, points=points, categories=categories)
    points -= origin
    numbers = points[:, : points.shape[1] - categories]  # codes are exact in either precision
    is_single = (
        len(points) > _MANY_POINTS
        and _single_precision_error(kernel, numbers, coefficients) < tol / 2
    )
    precision = np.float32 if is_single else np.float64
    return Expansion(
        kernel=kernel,
        intercepts=intercepts,
        points=np.asfortranarray(points, precision),
        origin=origin,
        gaps=bool(np.isnan(points).any()),
        coefficients=np.asfortranarray(coefficients, precision),
        class_sizes=sizes,
    )


def _single_precision_error(kernel: Kernel, points: Floats, coefficients: Floats) -> float:
    """The typical error for the bounded kernels, whose terms' rounding errors add like noise."""
    if kernel["profile"] != "joint":
        return np.inf
    sizes = np.abs(np.nan_to_num(points))
    steepness = kernel["kappa"] ** 0.5 / 8 if kernel["wave"] == "cosine" else kernel["kappa"]
    largest = float(np.sqrt(np.square(coefficients).sum(axis=0).max()))
    if sizes.max(initial=0.0) > 1e6 or not 1e-9 < largest < 1e9:
        return np.inf
    reach = np.sqrt(np.square(sizes).mean(axis=0).max(initial=0.0))
    return float(3e-8 * largest * max(steepness * reach, 1.0))
