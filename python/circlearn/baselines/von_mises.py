"""The maximum-likelihood concentration of a von Mises distribution."""

import numpy as np
from scipy.special import i0e, i1e

from ..base import Floats

# Closer to 1 than this, the Bessel ratio is too flat for Newton's method, and a series is exact.
_SERIES_BELOW = 1e-4
_UNIFORM_BELOW = 1e-12
_NEWTON_STEPS = 4


def concentration(spread: Floats) -> Floats:
    """The κ with I₁(κ) / I₀(κ) = 1 - `spread`, where 1 - `spread` is the mean resultant length."""
    length = np.clip(1 - spread, _UNIFORM_BELOW, 1 - _SERIES_BELOW)
    kappa = length * (2 - length**2) / (1 - length**2)  # within 7%
    for _ in range(_NEWTON_STEPS):
        ratio = i1e(kappa) / i0e(kappa)
        kappa -= (ratio - length) / (1 - ratio**2 - ratio / kappa)
    kappa = np.where(spread < _SERIES_BELOW, 1 / (2 * spread) + 1 / 4 + 3 * spread / 8, kappa)
    return np.where(spread > 1 - _UNIFORM_BELOW, 0.0, kappa)
