"""Directions written as text."""

import math
import re
from typing import Any

_POINTS = (
    *("n", "nne", "ne", "ene", "e", "ese", "se", "sse"),
    *("s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw"),
)
_TURNS = {point: position / len(_POINTS) for position, point in enumerate(_POINTS)}
_NO_DIRECTION = {"", "calm", "cv", "var", "variable", "vrb", "n/a", "na", "nan", "none", "null"}
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)")
_SPELLED_OUT = re.compile(r"(?<=n)orth|(?<=e)ast|(?<=s)outh|(?<=w)est|[\s_-]")


def is_axial(period: float) -> bool:
    """Whether opposite directions are the same."""
    return period in (180, math.pi)


def point_of(label: Any) -> float | None:
    """The fraction of a turn from north for "NNE" or "north-north-east"; None for anything else."""
    return _TURNS.get(_SPELLED_OUT.sub("", label.lower())) if isinstance(label, str) else None


def read_direction(label: Any, period: float, column: str) -> float:
    """One cell of a periodic column, in the column's own units."""
    if label is None:
        return math.nan
    if not isinstance(label, str):
        return float(label)
    text = label.strip().lower()
    if text in _NO_DIRECTION:
        return math.nan
    if NUMBER.fullmatch(text):  # reports put "VRB" among their degrees, which makes all text
        return float(text)
    point = point_of(text)
    if point is None:
        raise ValueError(
            f"Column {column} has a period, but holds {label!r}, which is neither a compass point "
            "(N, NNE, NE, ...) nor a number such as 22.5. Correct it or set it to missing."
        )
    return point * period * (2 if is_axial(period) else 1)
