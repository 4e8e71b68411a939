"""The model's variables under the names that users give them."""

from collections.abc import Iterable
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np

from ..base import check_choice
from ..base.codes import as_builtin
from ..columns import State
from .surfaces import Pair
from .training import Interactions

MAX_PAIRS = 50


def list_sources(state: State) -> list[int]:
    """The user's column of each variable."""
    return [
        *map(
            int,
            np.concatenate([state["phase_source"], state["linear_source"], state["code_source"]]),
        )
    ]


def list_keys(state: State) -> list[Any]:
    """Each variable's column name or position, or for a time's cycle a name such as "time_day"."""
    keys = [state["names"][source] if state["names"] else source for source in list_sources(state)]
    for position, kind in enumerate(state["phase_kind"]):
        if kind not in ("angle", "compass"):
            keys[position] = state["phase_name"][position]
    return keys


def read_interactions(interactions: Any, state: State) -> Interactions:
    if interactions is None:
        return None
    if isinstance(interactions, str) or not isinstance(interactions, Iterable):
        word = check_choice(
            "interactions, if not None or a list of pairs,", interactions, ["auto", "pairs"]
        )
        return "auto" if word == "auto" else "pairs"
    pairs: dict[Pair, None] = {}
    for given in interactions:
        if (
            isinstance(given, str)
            or not isinstance(given, Iterable)
            or len(given := list(given)) != 2
        ):
            raise ValueError(f"interactions holds {given!r}; each entry must be a pair of columns.")
        found = [(min(pair), max(pair)) for pair in product(*(_find(key, state) for key in given))]
        if all(first == second for first, second in found):
            raise ValueError(
                f"interactions pairs {next(iter(given))!r} with itself; name two columns."
            )
        pairs |= dict.fromkeys(pair for pair in found if pair[0] != pair[1])
    if len(pairs) > MAX_PAIRS:
        raise ValueError(f"interactions names {len(pairs)} pairs, and the limit is {MAX_PAIRS}.")
    return list(pairs)


def _find(key: Any, state: State) -> list[int]:
    """A time stands for each of its cycles."""
    key, names, keys = as_builtin(key), state["names"] or [], list_keys(state)
    source = names.index(key) if key in names else key if isinstance(key, Integral) else None
    found = [at for at, own in enumerate(list_sources(state)) if own == source]
    if not (found := found or [at for at, own in enumerate(keys) if own == key]):
        raise ValueError(f"interactions names {key!r}, which the model lacks. It has {keys[:100]}.")
    return found
