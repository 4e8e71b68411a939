"""Scores of made-up tables in which only some terms vary."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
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


def mean_scores(
    score: Callable[[Table], Floats], rows: Table, settings: Sequence[tuple[Term, Floats]]
) -> Floats:
    """For each row of the settings, the mean score of `rows` with those terms set to it."""
    count = len(rows.phases)
    means = []
    for block in _blocks(len(settings[0][1]), rows):
        points = len(settings[0][1][block])
        table = take_rows(rows, np.tile(np.arange(count), points))
        for term, values in settings:
            term.of(table)[:] = values[block].repeat(count, axis=0)
        means.append(score(table).reshape(points, count, -1).mean(axis=1))
    return np.concatenate(means)


def _blocks(points: int, rows: Table) -> Iterator[slice]:
    step = max(_BLOCK_CELLS // ((rows.width + 32) * len(rows.phases)), 1)
    return (slice(start, start + step) for start in range(0, points, step))
