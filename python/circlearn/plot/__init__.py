"""Pictures of fitted models. They need matplotlib: `pip install matplotlib`."""

from .column_effects import effects
from .lvq import learning_curves, projection, prototypes
from .lvq_relevances import relevances
from .maps import decision_map, surface

__all__ = [
    "decision_map",
    "effects",
    "learning_curves",
    "projection",
    "prototypes",
    "relevances",
    "surface",
]
