"""Scores of made-up tables in which only some terms vary."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from ..base import Floats, check_integer
from ..columns import Table, take_rows
from .terms import Term

# The most cells of a made-up table that are held at once: 32 MB.
_BLOCK_CELLS = 2**22
# Below this many cells, a call costs more than its rows, so several terms share one.
_CALL_CELLS = 2**15


def sample_rows(table: Table, n_samples: Any, random_state: Any) -> Table:
    count, rows = check_integer("n_samples", n_samples), len(table.phases)
    if count >= rows:
        return table
    return take_rows(table, check_random_state(random_state).choice(rows, count, replace=False))


def lone_scores(
    score: Callable[[Table], Floats], unknown: Table, terms: list[Term], table: Table, outputs: int
) -> Iterator[tuple[int, slice, Floats]]:
    """A term's position, some rows of the table, and their scores with all other terms unknown."""
    rows, width = len(table.phases), unknown.width + outputs
    step = -(-rows // -(-rows * width // _BLOCK_CELLS))
    group = min(max(_CALL_CELLS // (width * step), 1), len(terms))
    probe = unknown.map(lambda part: part.T.repeat(group * step, axis=1).T)
    for start in range(0, rows, step):
        block, count = slice(start, start + step), min(step, rows - start)
        slots = [slice(slot * step, slot * step + count) for slot in range(group)]
        for first in range(0, len(terms), group):
            chosen = list(zip(terms[first:], slots, strict=False))
            for term, slot in chosen:
                term.of(probe)[slot] = term.of(table)[block]
            found = score(probe)
            for position, (term, slot) in enumerate(chosen, first):
                yield position, block, found[slot]
                term.of(probe)[slot] = term.of(unknown)


def varied_tables(rows: Table, term: Term, values: NDArray[Any]) -> Iterator[Table]:
    """For each of the values in turn, all the rows with the term set to it."""
    count = len(rows.phases)
    picks = np.broadcast_to(np.arange(count), (len(values), count))
    return probe_tables(rows, picks, [(term, values)])


def probe_tables(
    rows: Table, picks: NDArray[np.intp], settings: Sequence[tuple[Term, NDArray[Any]]]
) -> Iterator[Table]:
    """Point by point, the rows that it picks, with the terms set to its values."""
    count = picks.shape[1]
    step = max(_BLOCK_CELLS // ((rows.width + 32) * count), 1)
    for start in range(0, len(picks), step):
        table = take_rows(rows, picks[start : start + step].ravel())
        for term, values in settings:
            term.of(table)[:] = values[start : start + step].repeat(count, axis=0)
        yield table
