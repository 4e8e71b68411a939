"""From labels to their positions among a column's levels, in time that ignores their number."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import Any, TypedDict

import numpy as np

from ..base import Ints

MAX_LEVELS = 1_000_000
MAX_ONE_HOT_LEVELS = 1000


class Lookup(TypedDict):
    exact: dict[Any, int]
    loose: dict[Any, int]  # the loose spellings that are not exact ones; -1 where two levels fit
    any_case: bool
    has_text: bool
    has_numbers: bool
    has_long_integers: bool  # which float64 cannot tell apart


def sort_levels(labels: Collection[Any]) -> list[Any]:
    """Numbers, then text."""
    numbers = sorted(label for label in labels if not isinstance(label, str))
    return numbers + sorted(label for label in labels if isinstance(label, str))


def make_lookup(levels: Sequence[Any], any_case: bool = True) -> Lookup:
    exact = dict(zip(levels, range(len(levels)), strict=True))
    loose: dict[Any, int] = {}
    for label, position in exact.items():
        if (key := _loosely(label, any_case)) != label:
            loose[key] = -1 if key in loose or key in exact else position
    numbers = [label for label in levels if not isinstance(label, str)]
    return Lookup(
        exact=exact,
        loose=loose,
        any_case=any_case,
        has_text=len(numbers) < len(levels),
        has_numbers=bool(numbers),
        has_long_integers=any(type(label) is int and abs(label) >= 2**53 for label in numbers),
    )


def find_levels(lookup: Lookup, labels: Sequence[Any]) -> Ints:
    """Each label's position, or -1, and then -1 for the gaps."""
    exact, loose = lookup["exact"], lookup["loose"]

    def nearest(label: Any) -> int:
        key = _loosely(label, lookup["any_case"])
        return loose.get(key, exact.get(key, -1))

    pairs = zip(labels, map(exact.get, labels), strict=True)
    return np.array([*(nearest(label) if at is None else at for label, at in pairs), -1], np.int32)


def too_many_levels(column: str, count: int, limit: int) -> ValueError:
    others = (
        f" for this model, which makes a column of each. "
        f"DirectionalClassifier, DirectionalSVC and DirectionalSVCCV take {MAX_LEVELS:,}"
        if limit < MAX_LEVELS
        else ""
    )
    return ValueError(
        f"Column {column} has {count:,} categories, and the limit is {limit:,}{others}. Group the "
        "rare ones, encode it with sklearn's TargetEncoder, or drop it if it is an ID."
    )


def _loosely(label: Any, any_case: bool) -> Any:
    """0.1 is the same category in float32, (0, 3] the same as (0.0, 3.0], and "Hill " as "hill"."""
    if not isinstance(label, str):
        return float(np.float32(label)) if isinstance(label, float) and label % 1 > 0 else label
    if any_case:
        label = unicodedata.normalize("NFC", label).strip().casefold()
    return re.sub(r"\.0(?=[,)\]])", "", label) if label.startswith(("(", "[")) else label
