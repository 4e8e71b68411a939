"""How much each block of features counts, judged by leaving out one training row at a time."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..base import Floats
from .records import Samples

MOST_JUDGED_ROWS = 400
# Few steps keep the weights near their defaults, which few rows could not improve on.
_STEPS, _RATE = 5, 2.0
_STEEPNESS = 5.0
# The evidence of this many rows is needed for half a step.
_DOUBT = 5.0


def weigh_blocks(
    samples: Samples, blocks: Sequence[NDArray[np.intp]], total_weight: float
) -> Floats:
    """A factor on each block's squared distances. Blocks list their columns of the rows.

    It lowers the sigmoid cost of classifying each row by its nearest other rows: with d⁺ to that of
    its class and d⁻ to that of any other, a block gains if it has more of d⁻ than of d⁺.
    """
    rows, labels, weights = samples
    distances = np.array([_squared_distances(rows[:, columns]) for columns in blocks])
    sizes = distances @ weights @ weights
    total = distances.sum(axis=0)
    # A copy of a row is no evidence, just as the row itself is none.
    apart = total > 1e-9 * sizes.sum()
    same = labels[:, None] == labels
    sides = [same & apart, ~same & apart]
    judged = np.flatnonzero(sides[0].any(axis=1) & sides[1].any(axis=1))
    barred = [np.where(side[judged], 0, np.inf) for side in sides]
    factors = np.ones(len(blocks))
    for _ in range(_STEPS if len(judged) else 0):
        total = np.einsum("b,bij->ij", factors, distances)[judged]
        own, other = (
            distances[:, judged, (total + bar).argmin(axis=1)].T * factors for bar in barred
        )
        near, far = own.sum(axis=1), other.sum(axis=1)
        margins = (near - far) / (near + far)
        pulls = total_weight * weights[judged] / np.cosh(_STEEPNESS * margins) ** 2
        gains = other / far[:, None] - own / near[:, None]
        slopes = (pulls * (1 - margins**2)) @ gains / (pulls.sum() + _DOUBT)
        shares = factors * sizes / (factors @ sizes)
        factors *= np.exp(np.clip(_RATE * slopes / np.sqrt(shares + 1e-12), -1, 1))
    return factors


def _squared_distances(rows: Floats) -> Floats:
    products = rows @ rows.T
    squares = products.diagonal()
    return np.asarray(np.maximum(squares[:, None] + squares - 2 * products, 0))
