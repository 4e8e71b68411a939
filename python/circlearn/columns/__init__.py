"""From a user's table to phases and scaled linear columns: the only code that knows units."""

from .classifier import TabularClassifier
from .ranks import apply_ranks, fit_ranks
from .reading import fit_columns, read_columns
from .table import State, Table

__all__ = [
    "State",
    "Table",
    "TabularClassifier",
    "apply_ranks",
    "fit_columns",
    "fit_ranks",
    "read_columns",
]
