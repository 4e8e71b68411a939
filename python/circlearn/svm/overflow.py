"""Refuses a model whose training overflowed, in the core's own words."""

import numpy as np

from .. import _core
from ..base import Floats


def check_trained(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise ValueError(_core.dual.OVERFLOWED)
    return values
