"""Surfaces over pairs of variables, and which pairs deserve one."""

import math
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base import Floats, Job
from .examples import Examples
from .terms import Basis, Prior, Term, alone, describe, make_design, new_term

type Pair = tuple[int, int]

MOST_SURFACES = 12
SCREENED_VARIABLES = 32
# A surface has the products whose two frequencies multiply to at most this.
FINE, COARSE = 12, 4
_MOST_LEVELS = 10
_SCREENED_FREQUENCY = 3
_DECAY = 3.0


def _lowest(basis: Basis, variable: int, frequency: float) -> NDArray[np.intp]:
    own = basis.members[variable]
    frequencies = basis.frequencies[own]
    return np.asarray(
        own[(frequencies <= frequency) & (np.cumsum(frequencies == 1) <= _MOST_LEVELS)]
    )


def make_surface(basis: Basis, pair: Pair, detail: int, outputs: int, log_size: float) -> Term:
    first, second = (_lowest(basis, variable, detail) for variable in pair)
    products = np.outer(basis.frequencies[first], basis.frequencies[second])
    rows, columns = np.nonzero(products <= detail)
    pairs = np.column_stack([first[rows], second[columns]])
    return new_term(
        "surface", pair, pairs, products[rows, columns], Prior(log_size, _DECAY), outputs
    )


def rank_pairs(
    basis: Basis, candidates: list[int], sample: Examples, slopes: Floats, job: Job
) -> list[Pair]:
    """The pairs whose products explain the curves' residuals, best first.

    The score test counts only agreement between parts of the rows, which a spell of weather lacks.
    """
    if len(candidates) < 2:
        return []
    chosen = [_lowest(basis, variable, _SCREENED_FREQUENCY) for variable in candidates]
    functions = new_term("curve", (), alone(np.concatenate(chosen)), np.empty(0), Prior(0, 0), 1)
    design = make_design(describe(basis, [functions]), sample.table, job)
    values = design.features(table=sample.table, job=job)
    residuals = (slopes * sample.weights[:, None]).astype(np.float32)
    residuals /= np.abs(residuals).max() or 1

    def product(rows: slice, columns: NDArray[np.float32], by: NDArray[np.float32]) -> Floats:
        left = columns[rows] * by[rows, None]
        return _core.smooth.cross_product(left=left, right=columns[rows], job=job).astype(
            np.float64
        )

    variances = product(slice(None), np.square(values), np.square(residuals).mean(axis=1))
    agreement = np.zeros(variances.shape)
    for output in residuals.T:
        parts = np.array(
            [product(slice(*part), values, output) for part in pairwise(sample.bounds)]
        )
        agreement += np.square(parts.sum(axis=0)) - np.square(parts).sum(axis=0)
    sizes = np.array(list(map(len, chosen)))
    starts = np.cumsum(sizes) - sizes
    scores = np.add.reduceat(np.add.reduceat(agreement / (variances + 1e-30), starts, 0), starts, 1)
    scores /= np.sqrt(2 * np.outer(sizes, sizes) * slopes.shape[1])
    pairs = sorted(combinations(range(len(candidates)), 2), key=lambda pair: -scores[pair])
    by_chance = 2 + 0.7 * math.log(len(pairs))  # about the best of that many scores of noise
    best = [
        (candidates[a], candidates[b]) for a, b in pairs[:MOST_SURFACES] if scores[a, b] > by_chance
    ]
    return [(min(pair), max(pair)) for pair in best]
