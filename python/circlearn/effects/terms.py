"""A model's inputs as users think of them, and made-up tables in which only some vary."""

from collections.abc import Callable, Iterator, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from ..base import Floats, check_integer
from ..columns import State, Table, take_rows
from ..columns.cells import open_table
from ..columns.decoding import conform
from .scores import BLOCK_CELLS


class Term(NamedTuple):
    """An angle, one cycle of a time, a number, or all the one-hot columns of a category."""

    name: str
    kind: str  # a "phase_kind" of the state, "linear" or "category"
    source: int  # the position of the user's column
    part: int  # of a Table: 0 for the phases, 1 for the linear columns
    columns: slice

    def of(self, table: Table) -> Floats:
        return table[self.part][:, self.columns]


def list_terms(state: State) -> list[Term]:
    """In the order of the user's columns."""
    terms = [
        Term(state["phase_name"][at], state["phase_kind"][at], source, 0, slice(at, at + 1))
        for at, source in enumerate(state["phase_source"].tolist())
    ]
    for at, source in enumerate(state["linear_source"].tolist()):
        name, labels = state["linear_name"][at], state["categories"].get(source)
        if labels is None:
            terms.append(Term(name, "linear", source, 1, slice(at, at + 1)))
        elif state["linear_category"][at] == 0:
            name = name.removesuffix(f"_{labels[0]}")
            terms.append(Term(name, "category", source, 1, slice(at, at + len(labels))))
    return sorted(terms, key=lambda term: term.source)


def select_terms(state: State, columns: Any) -> list[Term]:
    """By a term's name, or by the name or position of the user's column."""
    terms, names = list_terms(state), state["names"] or []
    if columns is None:
        return terms
    chosen = []
    for key in [columns] if isinstance(columns, str | Integral) else columns:
        source = names.index(key) if key in names else key
        found = [term for term in terms if term.source == source]
        found = found or [term for term in terms if term.name == key]
        if not found:
            known = [term.name for term in terms[:100]]
            raise ValueError(f"columns names {key!r}, which the model lacks. It has {known}.")
        chosen += found
    if not chosen:
        raise ValueError("columns is empty. Name at least one, or pass None for all.")
    return chosen


def user_values(state: State, X: Any) -> Callable[[Term], NDArray[Any]]:
    """A term's column as given: numbers with NaN for a gap, or positions among its categories."""
    cells = conform(open_table(X), state)
    return lambda term: cells.column(term.source).values


def encode(state: State, term: Term, values: Floats) -> Floats:
    """A linear term's values, in the user's units, as a Table holds them."""
    offset, scale, centre = (
        state[key][term.columns] for key in ("linear_offset", "linear_scale", "centre")
    )
    return np.asarray((values - offset) / scale - centre)


def unknown_row(state: State) -> Table:
    """The row in which every cell is missing."""
    stand_ins = np.where(state["linear_category"] < 0, state["linear_mean"], 0.0)
    linear = encode(state, Term("", "linear", 0, 1, slice(None)), stand_ins)
    return Table(np.full((1, len(state["phase_name"])), np.nan), linear[None])


def sample_rows(table: Table, n_samples: Any, random_state: Any) -> Table:
    count, rows = check_integer("n_samples", n_samples), len(table.phases)
    if count >= rows:
        return table
    return take_rows(table, check_random_state(random_state).choice(rows, count, replace=False))


def mean_scores(
    score: Callable[[Table], Floats], rows: Table, settings: Sequence[tuple[Term, Floats]]
) -> Floats:
    """For each row of the settings, the mean score of `rows` with those terms set to it."""
    count = len(rows.phases)
    means = []
    for block in _blocks(len(settings[0][1]), rows):
        points = len(settings[0][1][block])
        table = Table(*(np.tile(part.T, points).T for part in rows))
        for term, values in settings:
            term.of(table)[:] = values[block].repeat(count, axis=0)
        means.append(score(table).reshape(points, count, -1).mean(axis=1))
    return np.concatenate(means)


def _blocks(points: int, rows: Table) -> Iterator[slice]:
    step = max(BLOCK_CELLS // (rows.phases.size + rows.linear.size + 32 * len(rows.phases)), 1)
    return (slice(start, start + step) for start in range(0, points, step))
