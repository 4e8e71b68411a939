"""From a user's table to phases and scaled linear columns: the only code that knows units.

Estimators derive from `TabularEstimator`, and `fit_columns` takes the same steps without one. For a
table in partitions, `summarise` each, `merge` the summaries, then `learn_state`. `read_columns`
reads either.
"""

from .classifier import TabularClassifier, TabularEstimator
from .encoder import embed
from .learning import learn_state
from .model import FittedModel, Outputs
from .ranks import Ranks, apply_ranks, fit_ranks
from .reading import fit_columns, read_columns
from .summary import Summary, merge, summarise
from .table import State, Table, take_rows

__all__ = [
    "FittedModel",
    "Outputs",
    "Ranks",
    "State",
    "Summary",
    "Table",
    "TabularClassifier",
    "TabularEstimator",
    "apply_ranks",
    "embed",
    "fit_columns",
    "fit_ranks",
    "learn_state",
    "merge",
    "read_columns",
    "summarise",
    "take_rows",
]
