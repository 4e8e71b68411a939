"""The kernels by name, each as the formula that the core evaluates."""

import math
from typing import Any, NamedTuple, NotRequired, TypedDict

import numpy as np
from scipy import special

from .. import _core
from ..base import Floats, check_choice, check_integer, check_number
from ..columns import Ranks, Table, apply_ranks, fit_ranks


class Kernel(TypedDict):
    """The fields of cpp/kernels/spec.hpp."""

    name: str
    wave: str
    profile: str
    degree: int
    offset: float
    kappa: float
    mean: float
    harmonics: Floats
    ranked: bool
    ranks: NotRequired[Ranks]  # without them, a ranked kernel takes its table to hold ranks


MAX_DEGREE = 20
# exp(κ) is the kernel's size; beyond this, the optimum cannot always be certified at large C.
MAX_SUMMED_KAPPA = 10.0
MAX_JOINT_KAPPA = 1e15


class _Family(NamedTuple):
    wave: str
    profile: str
    degree: int | None = None  # None takes the user's
    offset: float = 1.0


FAMILIES = {
    "spline": _Family("triangle", "power", degree=2, offset=4 / 3),
    "triangle": _Family("triangle", "power"),
    "cosine": _Family("cosine", "power"),
    "von_mises": _Family("cosine", "exponential"),
    "laplace": _Family("triangle", "exponential"),
    "joint_von_mises": _Family("cosine", "joint"),
    "joint_laplace": _Family("triangle", "joint"),
}
LINEAR_KERNELS = ("dot", "piecewise")


def make_kernel(name: str, *, kappa: float = 1.0, degree: int = 1, ranked: bool = False) -> Kernel:
    """A kernel for a table whose linear columns already hold ranks if `ranked`."""
    family = FAMILIES[name]
    degree = family.degree or degree
    mean, harmonics = _fourier_series(family, kappa, degree)
    return {
        "name": name,
        "wave": family.wave,
        "profile": family.profile,
        "degree": degree,
        "offset": family.offset,
        "kappa": kappa,
        "mean": mean,
        "harmonics": harmonics,
        "ranked": ranked,
    }


def fit_kernel(
    name: str,
    table: Table,
    weights: Floats,
    *,
    kappa: float | str = "scale",
    degree: int = 1,
    linear_kernel: str = "dot",
    threads: int = 1,
) -> Kernel:
    """Check the parameters, and learn κ and ranks."""
    family = FAMILIES[check_choice("kernel", name, FAMILIES)]
    degree = check_integer("degree", degree, high=MAX_DEGREE)
    ranked = check_choice("linear_kernel", linear_kernel, LINEAR_KERNELS) == "piecewise"
    if family.profile == "joint":
        ranked = family.wave == "triangle"
    if isinstance(kappa, str):
        check_choice("kappa", kappa, ["scale"])
        kappa = _natural_kappa(family, table, weights)
    else:
        limit = MAX_SUMMED_KAPPA if family.profile == "exponential" else MAX_JOINT_KAPPA
        kappa = check_number(f"kappa for kernel={name!r}", kappa, high=limit)
    kernel = make_kernel(name, kappa=kappa, degree=degree, ranked=ranked)
    if ranked:
        kernel["ranks"] = fit_ranks(table.linear, weights, threads)
    return kernel


def as_kernel_reads(kernel: Kernel, table: Table, threads: int) -> Table:
    if "ranks" not in kernel:
        return table
    return table._replace(linear=apply_ranks(kernel["ranks"], table.linear, threads))


def has_exact_features(kernel: Kernel) -> bool:
    """Whether the kernel is a linear model in a few harmonics or in piecewise linear curves."""
    if kernel["wave"] == "cosine":
        return bool(kernel["profile"] != "joint")
    return bool(kernel["profile"] == "power" and kernel["degree"] <= 2)


def uses_dot_product(kernel: Kernel) -> bool:
    return kernel["profile"] != "joint" and not kernel["ranked"]


def _natural_kappa(family: _Family, table: Table, weights: Floats) -> float:
    if family.profile != "joint":
        return 1.0
    if family.wave == "triangle":
        return 1.5 / max(table.phases.shape[1] + table.linear.shape[1], 1)
    points = _core.kernels.embed(make_kernel("cosine"), *table)
    variance = _total_variance(points, weights)
    if not math.isfinite(variance):
        raise ValueError("The linear columns' variance overflows. Use scale='standard'.")
    return 2 / variance if variance > 2 / MAX_JOINT_KAPPA else 1.0


def _total_variance(points: Floats, weights: Floats) -> float:
    """Each column's is of its known values. Overwrites `points`."""
    gaps = np.isnan(points)
    totals: Any = weights.sum()
    if gaps.any():
        points[gaps] = 0
        totals = np.einsum("i,ij->j", weights, ~gaps)
        totals[totals == 0] = 1
    with np.errstate(over="ignore", invalid="ignore"):
        points -= np.einsum("i,ij->j", weights, points) / totals
        np.copyto(points, 0, where=gaps)
        return float((np.einsum("i,ij,ij->j", weights, points, points) / totals).sum())


def _fourier_series(family: _Family, kappa: float, degree: int) -> tuple[float, Floats]:
    """One column's mean over the circle and, for a summed cosine wave, its harmonics' strengths."""
    none = np.empty(0)
    if family.wave == "triangle":
        if family.profile == "power":
            return 2**degree / (degree + 1) - family.offset, none
        shifted_mean = -math.expm1(-2 * kappa) / (2 * kappa)
        return shifted_mean * (1.0 if family.profile == "joint" else math.exp(kappa)), none
    if family.profile == "joint":
        return float(special.i0e(kappa)), none
    if family.profile == "power":
        series = np.array(
            [math.comb(2 * degree, degree - m) / 2**degree for m in range(degree + 1)]
        )
        return float(series[0] - family.offset), 2 * series[1:]
    series = special.iv(np.arange(60), max(kappa, 1e-100))
    return float(series[0]), 2 * series[1:][series[1:] > 1e-16 * series[1]]
