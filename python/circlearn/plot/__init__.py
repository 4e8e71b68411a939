"""Pictures of fitted models. They need matplotlib: `pip install 'circlearn[plot]'`."""

from .lvq import learning_curves, projection, prototypes, relevances

__all__ = ["learning_curves", "projection", "prototypes", "relevances"]
