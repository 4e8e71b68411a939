"""The candidates of a search, each as parameters of `DirectionalSVC`."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, TypedDict

import numpy as np

from ..base import Floats, check_choice, check_integer, check_number
from ..columns import Table, take_rows
from ..kernels.landmarks import check_landmark_count
from ..kernels.specification import (
    FAMILIES,
    LINEAR_KERNELS,
    MAX_SUMMED_KAPPA,
    can_learn,
    check_kernel,
    fit_kernel,
    has_exact_features,
    make_kernel,
)

# SMO's time grows with the square of the rows. Past this many, landmarks take over.
MAX_EXACT_ROWS = 50_000
AUTO_LANDMARKS = 500
MAX_CANDIDATES = 10_000

_KAPPA_STEPS = (0.25, 1.0, 4.0, 16.0)
# Learning both joint kernels' widths would double the cost, and this one's are usually the better.
_LEARNED_BY_DEFAULT = "joint_laplace"
_ROWS_FOR_KAPPA = 5000
# C × the table's weight. The smoothest model that a table wants depends on this, not on C.
_LEAST_TOTAL_COST = 100.0


class Parameters(TypedDict, total=False):
    """Some of those of `DirectionalSVC`."""

    periods: Any
    kernel: str
    C: float
    kappa: float | str
    linear_kernel: str
    scale: str | None
    n_landmarks: int | None
    probability: bool
    class_weight: Any
    tol: float
    random_state: Any


class Grid(NamedTuple):
    """Every path is tried at every C. Candidates are numbered path by path."""

    paths: list[Parameters]  # all parameters but C; κ rises within a kernel, up to "learn"
    Cs: list[float]  # rising

    @property
    def size(self) -> int:
        return len(self.paths) * len(self.Cs)

    def params(self, candidate: int) -> Parameters:
        path, step = divmod(candidate, len(self.Cs))
        return {**self.paths[path], "C": self.Cs[step]}

    def neighbour(self, candidate: int, *, kappa: int = 0, C: int = 0) -> int:
        """The same kernel, one step up or down in κ or C where the grid has such a step."""
        path, step = divmod(candidate, len(self.Cs))
        other = min(max(path + kappa, 0), len(self.paths) - 1)
        here, there = self.paths[path], self.paths[other]
        is_step = "learn" not in (here.get("kappa"), there.get("kappa"))
        if is_step and there | {"kappa": 1.0} == here | {"kappa": 1.0}:
            path = other
        return path * len(self.Cs) + min(max(step + C, 0), len(self.Cs) - 1)


def make_grid(search: Any, table: Table, weights: Floats) -> Grid:
    """The candidates of a `DirectionalSVCCV`, without those that would repeat another's model."""
    kernels = [
        check_choice("Each of kernels", name, FAMILIES) for name in _listed(search, "kernels")
    ]
    linear_kernels = [
        check_choice("Each of linear_kernels", name, LINEAR_KERNELS)
        for name in _listed(search, "linear_kernels")
    ]
    Cs = sorted({C for given in _listed(search, "Cs") for C in _costs(given, weights)})
    given_kappas = _listed(search, "kappas")
    landmarks = _count_landmarks(search.n_landmarks, int(np.count_nonzero(weights)))
    rows = np.flatnonzero(weights)
    rows = rows[:: len(rows) // _ROWS_FOR_KAPPA + 1]
    sample = take_rows(table, rows), weights[rows]

    paths: list[Parameters] = []
    for name in dict.fromkeys(kernels):
        path: Parameters = {"kernel": name}
        if landmarks and not has_exact_features(make_kernel(name)):
            path["n_landmarks"] = landmarks
        variants: list[Parameters] = [path]
        if FAMILIES[name].profile != "joint" and table.width > table.phases.shape[1]:
            variants = [{**path, "linear_kernel": each} for each in dict.fromkeys(linear_kernels)]
        if FAMILIES[name].profile != "power":
            kappas = _kappas(name, given_kappas, *sample)
            if not kappas:
                raise ValueError(
                    f"kappas holds only 'learn', which kernel={name!r} cannot use. Add a number or "
                    "'scale' to kappas, or take that kernel out of kernels."
                )
            variants = [{**each, "kappa": kappa} for each in variants for kappa in kappas]
        paths += variants
    grid = Grid(paths, Cs)
    check_integer("The number of candidates", grid.size, high=MAX_CANDIDATES)
    return grid


def _listed(search: Any, name: str) -> list[Any]:
    given = getattr(search, name)
    if isinstance(given, np.ndarray):
        given = given.tolist()
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not values:
        raise ValueError(f"{name} needs at least one value; got {given!r}.")
    return values


def _costs(given: Any, weights: Floats) -> list[float]:
    if not isinstance(given, str):
        return [check_number("Each of Cs", given)]
    check_choice("A word in Cs", given, ["auto"])
    lowest = math.floor(math.log10(_LEAST_TOTAL_COST / weights.sum()))
    return [10.0**power for power in range(min(max(lowest, -12), -2), 3)]


def _count_landmarks(n_landmarks: Any, rows: int) -> int | None:
    if isinstance(n_landmarks, str):
        check_choice("n_landmarks, if it is not a number or None,", n_landmarks, ["auto"])
        return AUTO_LANDMARKS if rows > MAX_EXACT_ROWS else None
    if n_landmarks is None:
        return None
    return check_landmark_count(n_landmarks)


def _kappas(name: str, given: list[Any], table: Table, weights: Floats) -> list[float | str]:
    natural = fit_kernel(name, table, weights)["kappa"]
    kappas: list[float | str] = []
    for kappa in given:
        if not isinstance(kappa, str):
            # The kernel knows its own limit.
            kappas.append(check_kernel(name, kappa=kappa)["kappa"])
        elif check_choice("A word in kappas", kappa, ["auto", "scale", "learn"]) != "auto":
            kappas.append(kappa)
        else:
            # A summed kernel grows as exp(κ), so its last step stays well inside the limit.
            most = np.inf if FAMILIES[name].profile == "joint" else MAX_SUMMED_KAPPA / 2
            kappas += [float(f"{min(natural * step, most):.2g}") for step in _KAPPA_STEPS]
            kappas += ["learn"] * (name == _LEARNED_BY_DEFAULT)
    places: dict[float | str, float] = {"scale": natural, "learn": math.inf}
    usable = [kappa for kappa in dict.fromkeys(kappas) if kappa != "learn" or can_learn(name)]
    return sorted(usable, key=lambda kappa: places.get(kappa, kappa))
