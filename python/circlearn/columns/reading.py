"""Learn how to read a table, and read it."""

import math
from typing import Any

import numpy as np

from .._core import columns as core
from ..base import Floats, Job, read_sample_weight
from ..base.names import require_same_names
from .cells import Cells, open_table, quote
from .decoding import conform, decode_text
from .faults import infinite_value, missing_code, too_large
from .learning import learn_state
from .periods import resolve_periods
from .summary import summarise_cells
from .table import State, Table


def fit_columns(
    X: Any,
    periods: Any,
    scale: Any,
    sample_weight: Any = None,
    *,
    centre: bool = False,
    threads: int = 1,
) -> tuple[State, Table]:
    """Learn the scaling, categories and time zones of X, and read it.

    `centre` subtracts each linear column's weighted mean, whatever `scale` is.
    """
    cells = open_table(X)
    weights = read_sample_weight(sample_weight, cells.rows)
    return fit_cells(cells, periods, scale, weights, centre, threads)


def read_columns(state: State, X: Any, threads: int = 1) -> Table:
    """Read a table, which may have no rows, as the training table was read."""
    return read_cells(state, open_table(X), threads)


def fit_cells(
    cells: Cells, periods: Any, scale: Any, weights: Floats, centre: bool, threads: int
) -> tuple[State, Table]:
    require_rows(cells)
    resolved = resolve_periods(periods, cells.names, cells.width)
    cells = decode_text(cells, resolved.turns)
    state = learn_state(summarise_cells(cells, resolved, weights, threads), scale, centre=centre)
    # Missing-value codes were looked for in the summary, which skips rows of weight zero.
    anywhere = np.full(len(state["phase_source"]), np.inf)
    lenient = state | {"phase_low": -anywhere, "phase_high": anywhere}
    return state, read_cells(lenient, cells, threads)


def read_cells(state: State, cells: Cells, threads: int) -> Table:
    if cells.names != state["names"] or cells.width != len(state["turns"]):
        _check_columns(state, cells)
    if cells.special or state["kinds"]:
        cells = conform(cells, state)
    phases, linear, fault = core.convert(
        cells.arrays,
        state["phase_source"],
        state["phase_turn"],
        state["phase_low"],
        state["phase_high"],
        state["linear_source"],
        state["linear_category"],
        state["linear_mean"],
        state["linear_offset"],
        state["linear_scale"],
        state["centre"],
        Job(threads),
    )
    if fault is not None:
        row, position, value = fault
        column = f"{quote(cells.names or state['names'], position)} (row {row})"
        if math.isinf(value):
            raise infinite_value(column)
        raise (too_large if math.isnan(state["turns"][position]) else missing_code)(column, value)
    return Table(phases, linear)


def require_rows(cells: Cells) -> None:
    if cells.rows == 0:
        raise ValueError(
            f"X has no rows: found 0 sample(s) (shape=(0, {cells.width})) while a minimum of 1 is "
            "required."
        )


def _check_columns(state: State, cells: Cells) -> None:
    require_same_names(cells.names, state["names"])
    if cells.width != len(state["turns"]):
        raise ValueError(f"X has {cells.width} columns, but {len(state['turns'])} in training.")
