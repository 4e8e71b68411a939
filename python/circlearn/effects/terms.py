"""A model's inputs as users think of them."""

from numbers import Integral
from typing import Any, Literal, NamedTuple

from numpy.typing import NDArray

from ..base.codes import as_builtin
from ..columns import State, Table


class Term(NamedTuple):
    """An angle, one cycle of a time, a number, or a category with its codes or one-hot columns."""

    name: str
    kind: str  # a "phase_kind" of the state, "linear" or "category"
    source: int  # the position of the user's column
    part: Literal["phases", "linear", "codes"]  # of a Table
    columns: slice

    def of(self, table: Table) -> NDArray[Any]:
        part: NDArray[Any] = getattr(table, self.part)
        return part[:, self.columns]


def list_terms(state: State) -> list[Term]:
    """In the order of the user's columns."""
    terms = [
        Term(state["phase_name"][at], state["phase_kind"][at], source, "phases", slice(at, at + 1))
        for at, source in enumerate(state["phase_source"].tolist())
    ]
    for at, source in enumerate(state["linear_source"].tolist()):
        name, labels = state["linear_name"][at], state["categories"].get(source)
        if labels is None:
            terms.append(Term(name, "linear", source, "linear", slice(at, at + 1)))
        elif state["linear_category"][at] == 0:
            name = name.removesuffix(f"_{labels[0]}")
            terms.append(Term(name, "category", source, "linear", slice(at, at + len(labels))))
    for at, source in enumerate(state["code_source"].tolist()):
        terms.append(Term(state["code_name"][at], "category", source, "codes", slice(at, at + 1)))
    return sorted(terms, key=lambda term: term.source)


def select_terms(state: State, columns: Any) -> list[Term]:
    """By a term's name, or by the name or position of the user's column."""
    terms, names = list_terms(state), state["names"] or []
    if columns is None:
        return terms
    chosen = []
    for key in [columns] if isinstance(columns, str | Integral) else columns:
        source = names.index(as_builtin(key)) if as_builtin(key) in names else key
        found = [term for term in terms if term.source == source]
        found = found or [term for term in terms if term.name == key]
        if not found:
            known = [term.name for term in terms[:100]]
            raise ValueError(f"columns names {key!r}, which the model lacks. It has {known}.")
        chosen += found
    if not chosen:
        raise ValueError("columns is empty. Name at least one, or pass None for all.")
    return chosen


def by_position(state: State) -> list[Term]:
    """In the order of a Table's columns, for a model that takes categories as codes."""
    parts = ("phases", "linear", "codes")
    return sorted(list_terms(state), key=lambda term: (parts.index(term.part), term.columns.start))


def interaction_name(terms: list[Term]) -> str:
    """Of a surface, or without any columns the joint term."""
    return " × ".join(term.name for term in sorted(terms, key=lambda term: term.source)) or "joint"
