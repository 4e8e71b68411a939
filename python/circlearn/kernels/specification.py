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
    constant_categories: NotRequired[list[int]]
    widths: NotRequired[Floats]  # a joint kernel's κ for each column of a `Table`
    means: NotRequired[Floats]  # with them, `mean` for each angle


MAX_DEGREE = 20
# exp(κ) is the kernel's size; beyond this, the optimum cannot always be certified at large C.
MAX_SUMMED_KAPPA = 10.0
MAX_JOINT_KAPPA = 1e15
_ROUNDING = 1e-12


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


def can_learn(name: str) -> bool:
    """Whether the kernel takes `kappa="learn"`."""
    return FAMILIES[name].profile == "joint"


def check_kernel(
    name: str, *, kappa: float | str = "scale", degree: int = 1, linear_kernel: str = "dot"
) -> Kernel:
    """The kernel that these parameters ask for, before it learns anything. A word gives κ = 1."""
    family = FAMILIES[check_choice("kernel", name, FAMILIES)]
    degree = check_integer("degree", degree, high=MAX_DEGREE)
    ranked = check_choice("linear_kernel", linear_kernel, LINEAR_KERNELS) == "piecewise"
    if family.profile == "joint":
        ranked = family.wave == "triangle"
    if isinstance(kappa, str):
        if check_choice("kappa", kappa, ["scale", "learn"]) == "learn" and not can_learn(name):
            raise ValueError(
                f"kappa='learn' needs kernel='joint_laplace' or 'joint_von_mises'; got "
                f"kernel={name!r}."
            )
        kappa = 1.0
    limit = MAX_SUMMED_KAPPA if family.profile == "exponential" else MAX_JOINT_KAPPA
    kappa = check_number(f"kappa for kernel={name!r}", kappa, high=limit)
    return make_kernel(name, kappa=kappa, degree=degree, ranked=ranked)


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
    """Check the parameters, and learn κ and ranks. "learn" is "scale" until `learn_kappas`."""
    kernel = check_kernel(name, kappa=kappa, degree=degree, linear_kernel=linear_kernel)
    if kernel["profile"] == "joint" and isinstance(kappa, str):
        variance = 0.0
        if kernel["wave"] == "cosine":
            variance = _total_variance(embed_numbers(table), weights)
            variance += float(_category_variances(table, weights).sum())
        kernel = with_natural_kappa(kernel, table, variance)
    if kernel["ranked"]:
        ranks = fit_ranks(table.linear, weights, threads)
        kernel = with_ranks(kernel, ranks, _category_variances(table, weights))
    return kernel


def with_natural_kappa(kernel: Kernel, table: Table, variance: float) -> Kernel:
    """A joint kernel at `kappa="scale"`. The cosine wave needs the table's total `variance`."""
    if kernel["wave"] == "triangle":
        # Two rows differ in at most two of a category's one-hot columns.
        kappa = 1.5 / max(table.width + int((table.levels > 1).sum()), 1)
    elif math.isfinite(variance):
        kappa = 2 / variance if variance > 2 / MAX_JOINT_KAPPA else 1.0
    else:
        raise ValueError("The linear columns' variance overflows. Use scale='standard'.")
    return make_kernel(kernel["name"], kappa=kappa, ranked=kernel["ranked"])


def with_widths(kernel: Kernel, widths: Floats, angles: int) -> Kernel:
    """A joint kernel with a κ for each column. The first `angles` are periodic."""
    family, periodic = FAMILIES[kernel["name"]], widths[:angles].tolist()
    means = np.array([_fourier_series(family, own, 1)[0] if own else 1.0 for own in periodic])
    # The numbers take their widths as they are embedded, so the angles set the kernel's steepness.
    return {**kernel, "kappa": max([1.0, *periodic]), "widths": widths, "means": means}


def with_ranks(kernel: Kernel, ranks: Ranks, category_variances: Floats) -> Kernel:
    constant = np.flatnonzero(category_variances < _ROUNDING).tolist()
    return {**kernel, "ranks": ranks, "constant_categories": constant}


def one_hot_variance(shares: Floats) -> float:
    """The total over the columns of levels that have these shares of the weight."""
    return float((shares * (1 - shares)).sum())


def embed_numbers(table: Table) -> Floats:
    """The cosine and sine of each angle, NaN if it is unknown, and then the linear columns."""
    return _core.kernels.embed(make_kernel("cosine"), phases=table.phases, linear=table.linear)


def as_kernel_reads(kernel: Kernel, table: Table, threads: int) -> Table:
    if "ranks" not in kernel:
        return table
    codes = table.codes
    if constant := kernel.get("constant_categories"):  # like any constant, it has only one rank
        codes = codes.copy("F")
        codes[:, constant] = 0
    linear = apply_ranks(kernel["ranks"], table.linear, threads)
    return Table(table.phases, linear, codes, table.levels)


def has_exact_features(kernel: Kernel) -> bool:
    """Whether the kernel is a linear model in a few harmonics or in piecewise linear curves."""
    if kernel["wave"] == "cosine":
        return bool(kernel["profile"] != "joint")
    return bool(kernel["profile"] == "power" and kernel["degree"] <= 2)


def uses_dot_product(kernel: Kernel) -> bool:
    return kernel["profile"] != "joint" and not kernel["ranked"]


def _category_variances(table: Table, weights: Floats) -> Floats:
    totals = (np.bincount(codes + 1, weights) for codes in table.codes.T)
    return np.array([one_hot_variance(own[1:] / own.sum()) for own in totals])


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
