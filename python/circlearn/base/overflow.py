"""Turns scores that overflowed into an error, so that no model gives NaN."""

import numpy as np

from .arrays import Floats

SCORE_OVERFLOWED = (
    "A score is not finite: X holds values too large for this model, or the fitted attributes are "
    "damaged. Rescale the linear columns, or fit again."
)


def check_scores(scores: Floats) -> Floats:
    if not np.isfinite(scores).all():
        raise ValueError(SCORE_OVERFLOWED)
    return scores
