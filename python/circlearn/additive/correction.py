"""What follows the smooth terms' fit: trees for what they leave, and doubt of a slight gain."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..base import Floats
from .coordinates import Variable
from .fitting import Fit
from .held_out import HeldOut
from .trees import Forest, grow_forest

# In nats. Priors that are chosen on the rows that also test them gain up to about this on noise.
_CHANCE_GAIN = 4.0


class Correction(NamedTuple):
    """The scores become `kept` × the terms' + (1 − `kept`) × the constant + the forest's."""

    kept: float = 1.0
    forest: Forest | None = None


def correct(
    fit: Fit, constant: Floats, variables: list[Variable], least_errors: float
) -> Correction:
    """The trees may ask about `variables`, which come strongest first."""
    smooth, held_out = fit.split_scores(), HeldOut(fit)
    kept, forest, loss = 1.0, None, float(held_out.losses(held_out.select(smooth)).sum())
    if variables and (grown := grow_forest(fit, variables, smooth, constant, least_errors)):
        kept, forest, loss = grown.kept, grown.forest, loss - grown.gain
    if not fit.splits.test.any(axis=0).all():
        return Correction(kept, forest)  # the signal may be in the rows that nothing tested
    flat = [
        np.broadcast_to(np.average(scores, 0, weights), scores.shape)
        for scores, weights in zip(smooth, fit.split_row_weights(), strict=True)
    ]
    gain = (held_out.losses(held_out.select(flat)).sum() - loss) / fit.nat(loss)
    # The chance that there is any signal, from even odds. It keeps the rows' order.
    belief = float(expit(max(gain, 0) - _CHANCE_GAIN))
    if forest is not None:
        forest["values"] *= np.float32(belief)
    return Correction(belief * kept, forest)
