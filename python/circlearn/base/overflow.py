"""Turns arithmetic that overflowed into an error, so that no model gives NaN."""

import numpy as np

from .. import _core
from .arrays import Floats


def check_trained(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise ValueError(_core.dual.OVERFLOWED)
    return values


def check_scores(scores: Floats) -> Floats:
    if not np.isfinite(scores).all():
        raise ValueError(
            "A score is not finite: X holds values too large for this model, or the fitted "
            "attributes are damaged. Rescale the linear columns, or fit again."
        )
    return scores
