"""What column handling hands to the models."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypedDict, cast

import numpy as np
from numpy.typing import NDArray

from ..base import Floats, Ints
from .categories import Lookup, make_lookup


class Table(NamedTuple):
    """Three matrices in Fortran order, each with one row for each of the user's."""

    phases: Floats  # fractions of a turn in [0, 1); NaN is an unknown angle
    linear: Floats  # scaled, and finite unless gaps are kept; one-hot columns are not scaled
    codes: Ints  # a column for each category that is not one-hot; -1 is a gap or an unseen level
    levels: Ints  # how many each column of `codes` has

    @staticmethod
    def without_codes(phases: Floats, linear: Floats) -> Table:
        return Table(phases, linear, np.empty((len(phases), 0), np.int32), np.empty(0, np.int32))

    @property
    def parts(self) -> tuple[Floats, Floats, Ints]:
        return self.phases, self.linear, self.codes

    @property
    def width(self) -> int:
        return sum(part.shape[1] for part in self.parts)

    @property
    def one_hot_width(self) -> int:
        """The columns that there would be with one for each level."""
        return self.width + int(self.levels.sum()) - len(self.levels)

    def map(self, change: Callable[[NDArray[Any]], NDArray[Any]]) -> Table:
        return Table(change(self.phases), change(self.linear), change(self.codes), self.levels)


def take_rows(table: Table, rows: slice | NDArray[np.integer[Any]]) -> Table:
    if isinstance(rows, slice):
        return table.map(lambda part: np.asfortranarray(part[rows]))
    return table.map(lambda part: part.T.take(rows, axis=1).T)


class PhaseRules(TypedDict):
    """For each column of `Table.phases`."""

    phase_source: Ints  # the position of the user's column
    phase_name: list[str]  # "wind_dir", "time_day", "x3"
    phase_kind: list[str]  # "angle", "compass", or a cycle of time: "day", "week", "year"
    phase_period: Floats  # a turn in the user's units; 24 hours, 7 days from Monday or 365.25 days
    phase_turn: Floats  # a turn as the core sees it, which for a cycle is in seconds


class LinearRules(TypedDict):
    """For each column of `Table.linear`: (value - linear_offset) / linear_scale - centre."""

    linear_source: Ints
    linear_name: list[str]
    linear_category: Ints  # a one-hot column's position in its source's `categories`, else -1
    linear_mean: Floats  # weighted, in the user's units; fills a gap, and NaN keeps it
    linear_offset: Floats
    linear_scale: Floats
    centre: Floats


class CodeRules(TypedDict):
    """For each column of `Table.codes`, which holds positions in its source's `categories`."""

    code_source: Ints
    code_name: list[str]
    code_levels: Ints


class State(PhaseRules, LinearRules, CodeRules):
    """What was learned about a table, as arrays and builtins. These are for the user's columns."""

    names: list[Any] | None  # None for an array
    turns: Floats  # the number given as the period, or NaN
    kinds: dict[int, str]  # by position, the `Column.kind` of those that are not plain numbers
    zones: dict[int, str]
    categories: dict[int, list[Any]]  # sorted
    lookups: dict[int, Lookup]  # for `categories`
    levels: dict[int, list[Any]]  # in order, of the ordered categories that are angles
    low: Floats  # outside these bounds, 999 and its like are missing-value codes
    high: Floats
    reach: Floats  # the largest size of a wrapped angle, else NaN
    strict: bool  # False for a model from format 1, which goes on reading tables as it did


def scale_linear(state: State, values: Floats, columns: slice = slice(None)) -> Floats:
    """From the user's units to a Table's, as in cpp/columns/convert.cpp."""
    offset, scale = state["linear_offset"][columns], state["linear_scale"][columns]
    return np.asarray((values - offset) / scale - state["centre"][columns])


def unknown_row(state: State) -> Table:
    """The row in which every cell is missing."""
    linear = scale_linear(state, np.where(state["linear_category"] < 0, state["linear_mean"], 0.0))
    phases = np.full((1, len(state["phase_name"])), np.nan)
    codes = np.full((1, len(state["code_name"])), -1, np.int32)
    return Table(phases, linear[None], codes, state["code_levels"])


def from_format_1(old: dict[str, Any]) -> State:
    state: Any = {**old, "levels": {}, "reach": np.full(len(old["turns"]), np.nan), "strict": False}
    state["lookups"] = {at: make_lookup(own, False) for at, own in old["categories"].items()}
    state.update(code_source=np.empty(0, np.int32), code_name=[], code_levels=np.empty(0, np.int32))
    for bound, anywhere in (("low", -np.inf), ("high", np.inf)):
        state[bound] = np.full(len(old["turns"]), anywhere)
        state[bound][old["phase_source"]] = state.pop(f"phase_{bound}")
    return cast(State, state)
