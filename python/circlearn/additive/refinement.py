"""What follows the smooth terms' fit: trees for what they leave, and doubt of a slight gain."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..base import Floats
from .coordinates import Variable
from .examples import differentiate
from .fitting import Fit
from .held_out import HeldOut
from .trees import Forest, grow_forest, score_forest

# In nats, about the most that noise gains: on the held-out rows, which chose the priors, and
# further on the training rows.
_CHANCE_GAIN, _MEMORISED_GAIN = 4.0, 60.0
_LEAST_BELIEF = 0.25  # a short table cannot prove a real signal either
_LEVELLING_STEPS = 3
_TINY = 1e-30  # one row may have all the weight that single precision can see


class Refinement(NamedTuple):
    """The scores become `kept` × the terms' + `shift` + the forest's."""

    kept: float = 1.0
    shift: Floats | float = 0.0
    forest: Forest | None = None


def refine(
    fit: Fit, constant: Floats, variables: list[Variable], least_errors: float
) -> Refinement:
    """The trees may ask about `variables`, which come strongest first."""
    smooth = fit.split_scores()
    boosted = grow_forest(fit, variables, smooth, constant, least_errors) if variables else None
    belief = _believe(fit, smooth, boosted.gain if boosted else 0.0)
    if boosted is None:
        return Refinement(belief, (1 - belief) * constant)
    kept = belief * boosted.kept
    boosted.forest["values"] *= np.float32(belief)
    shift = _level(fit, kept, (1 - kept) * constant, boosted.forest)
    return Refinement(kept, shift, boosted.forest)


def _believe(fit: Fit, smooth: list[Floats], tree_gain: float) -> float:
    """The chance that there is any signal, by the splits' gain over their own mean scores."""
    if not fit.splits.test.any(axis=0).all():
        return 1.0  # it may be in the rows that nothing tested
    flat = [
        np.broadcast_to(np.average(scores, 0, weights + _TINY), scores.shape)
        for scores, weights in zip(smooth, fit.split_row_weights(), strict=True)
    ]
    held_out = HeldOut(fit)

    def gain(model: list[Floats], further: float = 0.0) -> float:
        loss = float(held_out.losses(held_out.select(model)).sum()) - further
        return float(held_out.losses(held_out.select(flat)).sum() - loss) / fit.nat(loss)

    # The splits' mean has seen the rows. It shows a signal that does not carry between groups.
    seen = [np.mean(smooth, axis=0)] * len(smooth)
    evidence = max(gain(smooth, tree_gain), gain(seen) - _MEMORISED_GAIN)
    return _LEAST_BELIEF + (1 - _LEAST_BELIEF) * float(expit(evidence - _CHANCE_GAIN))


def _level(fit: Fit, kept: float, shift: Floats, forest: Forest) -> Floats:
    """The shift to the terms' mean prediction, which averaging trees under a link does not keep."""
    if fit.loss.name in ("squared_error", "quantile"):
        return shift
    rows, job = fit.rows, fit.job
    scores = fit.design.scores(table=rows.table, weights=fit.weights, job=job)
    wanted = np.average(differentiate(fit.loss, scores, rows.targets, job).slopes, 0, rows.weights)
    scores = kept * scores + score_forest(forest, rows.table, job)
    for _ in range(_LEVELLING_STEPS):
        _, slopes, curvatures = differentiate(fit.loss, scores + shift, rows.targets, job)
        excess = np.average(slopes, 0, rows.weights) - wanted
        shift = shift - (excess / (np.average(curvatures, 0, rows.weights) + 1e-12)).clip(-1, 1)
    return shift
