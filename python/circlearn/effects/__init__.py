"""What each column does to a fitted model's scores, as data. `circlearn.plot` draws it."""

from .additive import Contributions, contributions
from .curves import Curve, Curves
from .dependence import effect_curves
from .surface import Surface, decision_surface

__all__ = [
    "Contributions",
    "Curve",
    "Curves",
    "Surface",
    "contributions",
    "decision_surface",
    "effect_curves",
]
