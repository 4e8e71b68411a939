"""Checks on parameters. Each error names the parameter, the value seen and what is allowed."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

# The core numbers the training rows in 32 bits.
MAX_ROWS = 2_000_000_000


def check_choice[Choice](name: str, value: Any, choices: Collection[Choice]) -> Choice:
    for choice in choices:
        if isinstance(value, type(choice)) and value == choice:
            return choice
    raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def check_flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False; got {value!r}.")
    return bool(value)


def check_integer(name: str, value: Any, low: int = 1, high: int = 2**62) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        span = f"of at least {low}" if high == 2**62 else f"from {low} to {high}"
        raise ValueError(f"{name} must be an integer {span}; got {value!r}.")
    return int(value)


def check_row_count(rows: int) -> None:
    if rows > MAX_ROWS:
        raise ValueError(
            f"There are {rows:,} training rows, and the limit in memory is {MAX_ROWS:,}. Train on "
            "a sample, or on partitions with circlearn.dask.fit."
        )


def check_number(
    name: str, value: Any, *, allow_zero: bool = False, high: float = math.inf
) -> float:
    """A finite number above zero, and no more than `high`."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (
        math.isfinite(number) and number <= high and (number > 0 or (allow_zero and not number))
    ):
        kind = "a finite number, 0 or more" if allow_zero else "a finite number above 0"
        limit = f" and at most {high:g}" if math.isfinite(high) else ""
        raise ValueError(f"{name} must be {kind}{limit}; got {value!r}.")
    return number


def check_share(name: str, value: Any) -> float:
    """A number above 0 and below 1."""
    if (share := check_number(name, value, high=1.0)) == 1:
        raise ValueError(f"{name} must be below 1; got 1.")
    return share
