"""The inputs of the sweep: one base case, and cases that each differ from it in one respect."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import polars as pl

NUMBERS = 2
MILLION = 1_000_000


class Shape(NamedTuple):
    rows: int = 20_000
    angles: int = 4
    classes: int = 2
    library: str = "numpy"


SHAPES = {
    "Base": Shape(),
    "1 row": Shape(rows=1),
    "200 rows": Shape(rows=200),
    "Million rows": Shape(rows=MILLION),
    "1 angle": Shape(angles=1),
    "200 angles": Shape(rows=2000, angles=200),
    "30 classes": Shape(rows=3000, classes=30),
    "pandas": Shape(library="pandas"),
    "polars": Shape(library="polars"),
    "1 row, pandas": Shape(rows=1, library="pandas"),
    "1 row, polars": Shape(rows=1, library="polars"),
}


@lru_cache(maxsize=4)
def _draw(rows: int, angles: int, classes: int, series: bool, seed: int) -> tuple[Any, Any]:
    fixed, rng = np.random.default_rng(2718), np.random.default_rng(seed)
    y = rng.permutation(np.arange(rows) % classes)
    if series:
        length = min(8 * angles, 512)
        turns = np.arange(length) / length + rng.random((rows, 1)) / 4
        tones = fixed.uniform(1, 3, (classes, 1))[y]
        return np.sin(2 * np.pi * tones * turns) + rng.normal(0, 1, (rows, length)), y
    # Each class has two modes in each angle. More angles are each weaker, so classes still overlap.
    modes = fixed.uniform(0, 360, (classes, 2, angles))[y, rng.integers(0, 2, rows)]
    degrees = (modes + rng.normal(0, 50 + 15 * np.log(angles), (rows, angles))).round(1) % 360
    numbers = fixed.normal(0, 0.4, (classes, NUMBERS))[y] + rng.normal(size=(rows, NUMBERS))
    return np.hstack([degrees, numbers]), y


def draw(
    shape: Shape, *, series: bool = False, target: str = "class", seed: int = 0
) -> tuple[Any, Any]:
    """Angles in degrees and then two numbers; or series of 8 values for each angle, up to 512."""
    X, y = _draw(shape.rows, shape.angles, shape.classes, series, seed)
    if target != "class":
        y = 2 * y / shape.classes + np.sin(np.radians(X[:, 0])) * (X[:, -1] > 0)
        y = y if target == "number" else (X[:, 0] + 60 * y) % 360
    names = [f"x{column}" for column in range(X.shape[1])]
    if shape.library == "pandas":
        return pd.DataFrame(X, columns=names), pd.Series(y)
    if shape.library == "polars":
        return pl.DataFrame(X, names, orient="row"), pl.Series(y)
    return X, y


def periods_of(shape: Shape) -> list[int | None]:
    return [*[360] * shape.angles, *[None] * NUMBERS]


def cos_sin(X: Any) -> Any:
    """What a user writes by hand to give angles to any other library."""
    values = np.asarray(X)
    radians = np.radians(values[:, :-NUMBERS])
    return np.hstack([np.cos(radians), np.sin(radians), values[:, -NUMBERS:]])
