"""The arrays that cross to and from the core."""

import math

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.int32]


SCORE_OVERFLOWED = (
    "A score is not finite: X holds values too large for this model, or the fitted attributes are "
    "damaged. Rescale the linear columns, or fit again."
)


def check_scores(scores: Floats) -> Floats:
    """Turns scores that overflowed into an error, so that no model gives NaN."""
    # A reduction would take a tenth of the time of predicting one row.
    if not (math.isfinite(scores.item()) if scores.size == 1 else np.isfinite(scores).all()):
        raise ValueError(SCORE_OVERFLOWED)
    return scores
