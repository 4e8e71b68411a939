"""Learn how to read a table, and read it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils import check_array

from ..base import Floats, check_choice, check_number, read_sample_weight
from .table import State, Table

_UNITS = {"degrees": 360.0, "radians": 2 * np.pi}


def _numbers(X: Any) -> Floats:
    return np.asarray(check_array(X, dtype=np.float64, ensure_all_finite="allow-nan"))


def fit_columns(
    X: Any,
    periods: Any,
    scale: Any,
    sample_weight: Any = None,
    *,
    centre: bool = False,
    threads: int = 1,
) -> tuple[State, Table]:
    values = _numbers(X)
    count = values.shape[1]
    names = list(getattr(X, "columns", [f"x{index}" for index in range(count)]))
    if isinstance(periods, Mapping):
        periods = [periods.get(name, periods.get(index)) for index, name in enumerate(names)]
    elif not isinstance(periods, list | tuple | np.ndarray):
        periods = [periods] * count
    angles = [index for index in range(count) if periods[index] is not None]
    others = [index for index in range(count) if periods[index] is None]
    turns = [check_number("periods", _UNITS.get(periods[i], periods[i])) for i in angles]
    weights = read_sample_weight(sample_weight, len(values))
    linear = np.ma.masked_invalid(values[weights > 0][:, others])
    weights = weights[weights > 0]
    mean = np.ma.filled(np.ma.average(linear, 0, weights), 0.0)
    offset, spread = np.zeros(len(others)), np.ones(len(others))
    if check_choice("scale", scale, ("standard", "minmax", None)) == "standard":
        offset = mean
        spread = np.sqrt(np.ma.filled(np.ma.average((linear - mean) ** 2, 0, weights), 0.0))
    elif scale == "minmax":
        offset = linear.min(0).filled(0.0)
        spread = linear.max(0).filled(0.0) - offset
    spread = np.where(spread > 0, spread, 1.0)
    state = {
        "phase_source": np.array(angles, dtype=np.int32),
        "phase_name": [str(names[index]) for index in angles],
        "phase_kind": ["angle"] * len(angles),
        "phase_period": np.array(turns),
        "linear_source": np.array(others, dtype=np.int32),
        "linear_name": [str(names[index]) for index in others],
        "linear_kind": ["linear"] * len(others),
        "linear_mean": mean,
        "linear_offset": offset,
        "linear_scale": spread,
        "centre": (mean - offset) / spread * centre,
    }
    return state, read_columns(state, values, threads)


def read_columns(state: State, X: Any, threads: int = 1) -> Table:
    values = _numbers(X)
    phases = values[:, state["phase_source"]] % state["phase_period"] / state["phase_period"]
    phases[phases >= 1] = 0
    linear = values[:, state["linear_source"]]
    linear = np.where(np.isnan(linear), state["linear_mean"], linear)
    linear = (linear - state["linear_offset"]) / state["linear_scale"] - state["centre"]
    return Table(np.asfortranarray(phases), np.asfortranarray(linear))
