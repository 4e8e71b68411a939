"""Learn how to read a table, and read it."""

import math
from typing import Any

import numpy as np

from .._core import columns as core
from ..base import Floats, Job, read_sample_weight
from ..base.names import require_same_names
from .cells import Cells, open_table, quote
from .checks import check_later, infinite_value, too_large
from .decoding import conform, decode_text
from .learning import learn_state
from .periods import resolve_periods
from .records import open_later
from .summary import summarise_cells
from .table import State, Table


def fit_columns(
    X: Any,
    periods: Any,
    scale: Any,
    sample_weight: Any = None,
    *,
    centre: bool = False,
    codes: bool = False,
    gaps: bool = False,
    threads: int = 1,
) -> tuple[State, Table]:
    """Learn the scaling, categories and time zones of X, and read it.

    `centre` subtracts each linear column's weighted mean, whatever `scale` is. `codes` and `gaps`
    are as in `learn_state`.
    """
    cells = open_table(X)
    weights = read_sample_weight(sample_weight, cells.rows)
    return fit_cells(cells, periods, scale, weights, centre, threads, codes=codes, gaps=gaps)


def read_columns(state: State, X: Any, threads: int = 1, *, check: bool = True) -> Table:
    """Read a table, which may have no rows, as the training table was read.

    Part of the training table needs no `check` for missing-value codes and changed units.
    """
    return read_cells(state, open_later(X, state), threads, check=check)


def fit_cells(
    cells: Cells,
    periods: Any,
    scale: Any,
    weights: Floats,
    centre: bool,
    threads: int,
    *,
    whole: State | None = None,
    stream: bool = False,
    codes: bool = False,
    gaps: bool = False,
) -> tuple[State, Table]:
    """The keywords are those of `learn_state`."""
    require_rows(cells)
    resolved = resolve_periods(periods, cells.names, cells.width)
    cells = decode_text(cells, resolved)
    summary = summarise_cells(cells, resolved, weights, threads)
    state = learn_state(
        summary, scale, centre=centre, whole=whole, stream=stream, codes=codes, gaps=gaps
    )
    # The values were checked in the summary, which skips rows of weight zero.
    return state, read_cells(state, cells, threads, check=False)


def read_cells(state: State, cells: Cells, threads: int, *, check: bool = True) -> Table:
    if cells.names != state["names"] or cells.width != len(state["turns"]):
        _check_columns(state, cells)
    if cells.special or state["kinds"]:
        cells = conform(cells, state)
    phases, linear, fault, out_of_bounds = core.convert(
        arrays=cells.arrays,
        phase_source=state["phase_source"],
        turn=state["phase_turn"],
        linear_source=state["linear_source"],
        category=state["linear_category"],
        mean=state["linear_mean"],
        offset=state["linear_offset"],
        scale=state["linear_scale"],
        centre=state["centre"],
        low=state["low"],
        high=state["high"],
        job=Job(threads),
    )
    if fault is not None:
        row, position, value = fault
        column = f"{quote(cells.names or state['names'], position)} (row {row})"
        raise infinite_value(column) if math.isinf(value) else too_large(column, value)
    if check:
        check_later(state, cells, phases, out_of_bounds)
    codes = np.empty((cells.rows, len(state["code_source"])), np.int32, order="F")
    for at, source in enumerate(state["code_source"].tolist()):
        codes[:, at] = cells.arrays[source]
    return Table(phases, linear, codes, state["code_levels"])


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
