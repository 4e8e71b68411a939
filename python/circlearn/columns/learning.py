"""From a table's summary to the rules for reading it."""

import math
from typing import Any

import numpy as np

from ..base import Floats, Ints, check_choice
from .categories import MAX_ONE_HOT_LEVELS, make_lookup, sort_levels
from .cells import quote
from .checks import check_training, infinite_value, learn_bounds, learn_reach, too_large
from .clock import CYCLES, CYCLES_OF_KIND
from .coverage import covered_cycles
from .decoding import describe
from .summary import Summary, check_level_count, check_text
from .table import CodeRules, LinearRules, PhaseRules, State

SCALES = ("standard", "minmax", None)
# A spread this small beside the mean is rounding noise, which scaling would blow up.
_NOISE = 4 * np.finfo(np.float64).eps


def learn_state(
    summary: Summary,
    scale: Any,
    *,
    centre: bool = False,
    whole: State | None = None,
    stream: bool = False,
    codes: bool = False,
    gaps: bool = False,
) -> State:
    """The state for `read_columns`, from the summary of all training rows.

    For some of the rows of a table that is already learned, pass its state as `whole`: its cycles
    are kept, and values are not checked again. The first batch of a `stream` keeps every cycle.
    With `codes`, categories are read as codes, not one-hot. With `gaps`, missing numbers stay NaN.
    """
    scale = check_choice("scale", scale, SCALES)
    if not 0 < summary.weight < math.inf:
        raise ValueError(
            f"Training needs rows whose weights have a positive, finite sum; got {summary.weight}."
        )
    _refuse_infinity(summary)
    cycles, turns = _choose_cycles(summary, whole, stream), summary.periods.turns
    if whole is None:
        checked = summary.moments.copy()
        unchecked = [at for at, kind in summary.kinds.items() if kind != "compass"]
        checked[[*unchecked, *summary.periods.unchecked]] = np.nan
        for position in sorted(summary.texts):
            check_text(summary, position)
        check_training(summary.names, checked, turns, summary.strays)
        (low, high), reach = learn_bounds(checked, turns), learn_reach(checked, turns)
    else:
        low, high, reach = whole["low"], whole["high"], whole["reach"]
    for position in () if codes else summary.categories:
        check_level_count(summary, position, MAX_ONE_HOT_LEVELS)
    categories = {at: sort_levels(labels) for at, labels in summary.categories.items()}
    one_hot = {at: [] if codes else labels for at, labels in categories.items()}
    state: State = {
        "names": summary.names,
        "turns": turns,
        "kinds": summary.kinds,
        "zones": summary.zones,
        "categories": categories,
        "lookups": {at: make_lookup(labels) for at, labels in categories.items()},
        "levels": summary.levels,
        "low": low,
        "high": high,
        "reach": reach,
        "strict": True,
        **_phase_rules(summary, cycles),
        **_linear_rules(summary, cycles, one_hot, scale, centre),
        **_code_rules(summary, categories if codes else {}),
    }
    if gaps:
        state["linear_mean"][state["linear_category"] < 0] = np.nan
    if not (state["phase_name"] or state["linear_name"] or state["code_name"]):
        for position in cycles:
            name, cycle = quote(summary.names, position), CYCLES_OF_KIND[summary.kinds[position]][0]
            raise ValueError(
                f"X has nothing to learn from: column {name} spans too little time to show any "
                f"cycle. To use one all the same, name it in periods: {{{name}: {cycle!r}}}."
            )
        raise ValueError("X has nothing to learn from: every cell is a missing category.")
    return state


def _refuse_infinity(summary: Summary) -> None:
    weight, _, _, low, high = summary.moments.T[:5]
    for position in np.flatnonzero((weight > 0) & (np.isinf(low) | np.isinf(high))).tolist():
        raise infinite_value(quote(summary.names, position))


def _choose_cycles(
    summary: Summary, whole: State | None, stream: bool
) -> dict[int, tuple[str, ...]]:
    """The cycles of each column of times. A duration without any is a number of seconds."""
    chosen = {}
    for position in sorted(summary.kinds.keys() | summary.periods.cycles.keys()):
        kind, name = summary.kinds.get(position, "number"), quote(summary.names, position)
        offered, asked = CYCLES_OF_KIND.get(kind, ()), summary.periods.cycles.get(position)
        turn = float(summary.periods.turns[position])
        if asked and not offered:
            raise ValueError(
                f"Column {name} holds {describe(kind)}, and the period {asked[0]!r} is for times. "
                + _how_to_parse(kind, summary.moments[position, 4])
            )
        if offered and not (math.isnan(turn) and set(asked or ()) <= set(offered)):
            raise ValueError(
                f"Column {name} holds {describe(kind)}, so its period must be among "
                f"{list(offered)}; got {list(asked) if asked else turn}."
            )
        if not (asked or (offered and kind != "duration")):
            continue
        if whole is not None:
            used = zip(whole["phase_source"].tolist(), whole["phase_kind"], strict=True)
            chosen[position] = tuple(cycle for source, cycle in used if source == position)
        elif asked or stream or kind == "time":
            chosen[position] = asked or offered
        else:
            chosen[position] = covered_cycles(
                kind, summary.coverage[position], summary.moments[position]
            )
    return chosen


def _how_to_parse(kind: str, largest: float) -> str:
    if kind != "number" or not 1e8 < largest < 1e19:
        return "Parse it, as pandas.to_datetime does, or give a number, such as 24 for hours."
    unit = ("s", "ms", "us", "ns")[int(math.log10(largest) - 8) // 3]
    return (
        f"If {largest:.0f} is a Unix time, convert the column with pandas.to_datetime(column, "
        f"unit={unit!r}, utc=True), and then to the zone whose clock matters."
    )


def rename_outputs(state: State, names: list[str]) -> State:
    """The state with its output names built on other names for the user's columns."""

    def rename(sources: Ints, outputs: list[str]) -> list[str]:
        stems = _output_names(state["names"], sources)
        return [
            names[source] + output.removeprefix(stem)
            for source, stem, output in zip(sources.tolist(), stems, outputs, strict=True)
        ]

    return state | {
        "phase_name": rename(state["phase_source"], state["phase_name"]),
        "linear_name": rename(state["linear_source"], state["linear_name"]),
    }


def _output_names(names: list[Any] | None, sources: Any) -> list[str]:
    if names is None or not isinstance(names[0], str):
        return [f"x{position}" for position in sources.tolist()]
    return [str(names[position]) for position in sources.tolist()]


def _phase_rules(summary: Summary, cycles: dict[int, tuple[str, ...]]) -> PhaseRules:
    turns = summary.periods.turns
    outputs = (~np.isnan(turns)).astype(np.intp)
    outputs[list(cycles)] = [len(chosen) for chosen in cycles.values()]
    source = np.repeat(np.arange(len(turns), dtype=np.int32), outputs)
    names, kinds = _output_names(summary.names, source), ["angle"] * len(source)
    period, turn = turns[source], turns[source]
    for position, kind in summary.kinds.items():
        first = int(np.searchsorted(source, position))
        if kind == "compass":
            kinds[first] = kind
        for output, cycle in enumerate(cycles.get(position, ()), first):
            names[output], kinds[output] = f"{names[output]}_{cycle}", cycle
            turn[output], period[output] = CYCLES[cycle]
    return {
        "phase_source": source,
        "phase_name": names,
        "phase_kind": kinds,
        "phase_period": period,
        "phase_turn": turn,
    }


def _linear_rules(
    summary: Summary,
    cycles: dict[int, tuple[str, ...]],
    categories: dict[int, list[Any]],
    scale: str | None,
    centre: bool,
) -> LinearRules:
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
        position = int(source[output])
        raise too_large(quote(summary.names, position), summary.moments[position, 4])
    return {
        "linear_source": source,
        "linear_name": names,
        "linear_category": category,
        "linear_mean": mean,
        "linear_offset": offset,
        "linear_scale": spread,
        "centre": (mean - offset) / spread if centre else np.zeros(len(source)),
    }


def _code_rules(summary: Summary, categories: dict[int, list[Any]]) -> CodeRules:
    source = np.array(sorted(at for at, labels in categories.items() if labels), np.int32)
    return {
        "code_source": source,
        "code_name": _output_names(summary.names, source),
        "code_levels": np.array([len(categories[at]) for at in source.tolist()], np.int32),
    }


def _scaling(moments: Floats, scale: str | None) -> tuple[Floats, Floats, Floats]:
    """Each column's mean, what to subtract from it and what to divide it by."""
    weight, mean, deviation, low, high = moments.T[:5].copy()
    if scale is None:
        return mean, np.zeros(len(mean)), np.ones(len(mean))
    if scale == "standard":
        offset, spread = mean.copy(), deviation
    else:
        with np.errstate(over="ignore"):
            offset, spread = np.where(weight > 0, low, 0), high - low
    return mean, offset, np.where(spread <= _NOISE * np.abs(mean), 1.0, spread)
