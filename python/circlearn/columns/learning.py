"""From a table's summary to the rules for reading it."""

import math
from typing import Any

import numpy as np

from .._core import columns as core
from ..base import Floats, check_choice
from ..base.warn import warn
from .cells import quote
from .clock import CYCLES, CYCLES_OF_KIND
from .decoding import describe
from .faults import infinite_value, missing_code, too_large
from .summary import Summary
from .table import State

SCALES = ("standard", "minmax", None)
# A spread this small beside the mean is rounding noise, which scaling would blow up.
_NOISE = 4 * np.finfo(np.float64).eps


def learn_state(summary: Summary, scale: Any, *, centre: bool = False) -> State:
    """The state for `read_columns`, from the summary of all training rows."""
    scale = check_choice("scale", scale, SCALES)
    if not 0 < summary.weight < math.inf:
        raise ValueError(
            f"Training needs rows whose weights have a positive, finite sum; got {summary.weight}."
        )
    _refuse_infinity(summary)
    cycles = _choose_cycles(summary)
    categories = {
        position: sorted(weights, key=lambda label: (isinstance(label, str), label))
        for position, weights in summary.categories.items()
    }
    state = {
        "names": summary.names,
        "turns": summary.periods.turns,
        "kinds": summary.kinds,
        "zones": summary.zones,
        "categories": categories,
        **_phase_rules(summary, cycles),
        **_linear_rules(summary, cycles, categories, scale, centre),
    }
    if not state["phase_name"] and not state["linear_name"]:
        raise ValueError("X has nothing to learn from: every cell is a missing category.")
    return state


def _refuse_infinity(summary: Summary) -> None:
    weight, _, _, low, high, _ = summary.moments.T
    for position in np.flatnonzero((weight > 0) & (np.isinf(low) | np.isinf(high))).tolist():
        raise infinite_value(quote(summary.names, position))


def _choose_cycles(summary: Summary) -> dict[int, tuple[str, ...]]:
    """The cycles of each column of times. A duration without any is a number of seconds."""
    chosen = {}
    for position in sorted(summary.kinds.keys() | summary.periods.cycles.keys()):
        kind, name = summary.kinds.get(position, "number"), quote(summary.names, position)
        offered, asked = CYCLES_OF_KIND.get(kind, ()), summary.periods.cycles.get(position)
        turn = float(summary.periods.turns[position])
        if asked and not offered:
            raise ValueError(
                f"Column {name} holds {describe(kind)}, and the period {asked[0]!r} is for times. "
                "Parse the column as timestamps, or give a number, such as 24 for hours."
            )
        if offered and not (math.isnan(turn) and set(asked or ()) <= set(offered)):
            raise ValueError(
                f"Column {name} holds {describe(kind)}, so its period must be among "
                f"{list(offered)}; got {list(asked) if asked else turn}."
            )
        if asked or (offered and kind != "duration"):
            chosen[position] = asked or offered
    return chosen


def rename_outputs(state: State, names: list[str]) -> State:
    """The state with its output names built on other names for the user's columns."""
    renamed = dict(state)
    for group in ("phase", "linear"):
        sources = state[f"{group}_source"]
        stems = _output_names(state["names"], sources)
        renamed[f"{group}_name"] = [
            names[source] + name.removeprefix(stem)
            for source, stem, name in zip(sources, stems, state[f"{group}_name"], strict=True)
        ]
    return renamed


def _output_names(names: list[Any] | None, sources: Any) -> list[str]:
    if names is None or not isinstance(names[0], str):
        return [f"x{position}" for position in sources.tolist()]
    return [str(names[position]) for position in sources.tolist()]


def _phase_rules(summary: Summary, cycles: dict[int, tuple[str, ...]]) -> State:
    turns = summary.periods.turns
    outputs = (~np.isnan(turns)).astype(np.intp)
    outputs[list(cycles)] = [len(chosen) for chosen in cycles.values()]
    source = np.repeat(np.arange(len(turns), dtype=np.int32), outputs)
    names, kinds = _output_names(summary.names, source), ["angle"] * len(source)
    period, turn = turns[source], turns[source]
    low, high = (bound[source] for bound in _plausible_range(summary))
    for position, kind in summary.kinds.items():
        first = int(np.searchsorted(source, position))
        if kind == "compass":
            kinds[first] = kind
        for output, cycle in enumerate(cycles.get(position, ()), first):
            names[output], kinds[output] = f"{names[output]}_{cycle}", cycle
            turn[output], period[output] = CYCLES[cycle]
            low[output], high[output] = -np.inf, np.inf
    return {
        "phase_source": source,
        "phase_name": names,
        "phase_kind": kinds,
        "phase_period": period,
        "phase_turn": turn,
        "phase_low": low,
        "phase_high": high,
    }


def _plausible_range(summary: Summary) -> tuple[Floats, Floats]:
    """One period beyond each column's values. Checks the training values against it."""
    turns = summary.periods.turns
    weight, _, _, low, high, codes = summary.moments.T
    seen = weight > 0
    lowest, highest = np.where(seen, low, 0) - turns, np.where(seen, high, turns) + turns
    for position in np.flatnonzero(codes).tolist():
        for bit, code in enumerate(core.MISSING_CODES):
            if (
                int(codes[position]) >> bit & 1
                and not lowest[position] <= code <= highest[position]
            ):
                raise missing_code(quote(summary.names, position), code)

    is_small = seen & (turns == 360) & (low >= -math.tau - 1e-6) & (high <= math.tau + 1e-6)
    small = [
        quote(summary.names, at)
        for at in np.flatnonzero(is_small).tolist()
        if at not in summary.kinds
    ]
    if small:
        warn(
            f"The values in column {', '.join(small)} all lie within ±2π and look like radians, "
            "but the period is 360. If they are radians, set the period to 'radians'.",
        )
    return lowest, highest


def _linear_rules(
    summary: Summary,
    cycles: dict[int, tuple[str, ...]],
    categories: dict[int, list[Any]],
    scale: str | None,
    centre: bool,
) -> State:
    outputs = np.isnan(summary.periods.turns).astype(np.intp)
    outputs[list(cycles)] = 0
    outputs[list(categories)] = [len(labels) for labels in categories.values()]
    source = np.repeat(np.arange(len(outputs), dtype=np.int32), outputs)
    names = _output_names(summary.names, source)
    category = np.full(len(source), -1, dtype=np.int32)
    mean, offset, spread = _scaling(summary.moments[source], scale)
    for position, labels in categories.items():
        first = int(np.searchsorted(source, position))
        for output, label in enumerate(labels, first):
            names[output] = f"{names[output]}_{label}"
            category[output], offset[output], spread[output] = output - first, 0, 1
            mean[output] = summary.categories[position][label] / summary.weight
    for output in np.flatnonzero(~(np.isfinite(mean) & np.isfinite(spread))).tolist():
        raise too_large(quote(summary.names, source[output]), summary.moments[source[output], 4])
    return {
        "linear_source": source,
        "linear_name": names,
        "linear_category": category,
        "linear_mean": mean,
        "linear_offset": offset,
        "linear_scale": spread,
        "centre": (mean - offset) / spread if centre else np.zeros(len(source)),
    }


def _scaling(moments: Floats, scale: str | None) -> tuple[Floats, Floats, Floats]:
    """Each column's mean, what to subtract from it and what to divide it by."""
    weight, mean, deviation, low, high, _ = moments.T.copy()
    if scale is None:
        return mean, np.zeros(len(mean)), np.ones(len(mean))
    if scale == "standard":
        offset, spread = mean.copy(), deviation
    else:
        with np.errstate(over="ignore"):
            offset, spread = np.where(weight > 0, low, 0), high - low
    return mean, offset, np.where(spread <= _NOISE * np.abs(mean), 1.0, spread)
