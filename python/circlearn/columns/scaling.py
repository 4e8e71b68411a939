"""Linear values between the user's units and a Table's, as cpp/columns/convert.cpp scales them."""

import numpy as np

from ..base import Floats
from .table import State, Table


def scale_linear(state: State, values: Floats, columns: slice = slice(None)) -> Floats:
    offset, scale = state["linear_offset"][columns], state["linear_scale"][columns]
    return np.asarray((values - offset) / scale - state["centre"][columns])


def unknown_row(state: State) -> Table:
    """The row in which every cell is missing."""
    linear = scale_linear(state, np.where(state["linear_category"] < 0, state["linear_mean"], 0.0))
    phases = np.full((1, len(state["phase_name"])), np.nan)
    codes = np.full((1, len(state["code_name"])), -1, np.int32)
    return Table(phases, linear[None], codes, state["code_levels"])
