"""Pictures of fitted models. They need matplotlib: `pip install matplotlib`."""

from .column_effects import effects
from .lvq import learning_curves, projection, prototypes
from .lvq_relevances import relevances
from .torus import decision_map

__all__ = ["decision_map", "effects", "learning_curves", "projection", "prototypes", "relevances"]
