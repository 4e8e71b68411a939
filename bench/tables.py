"""The tables that benchmarks train on: real ones from a data folder, or synthetic ones."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray


class Split(NamedTuple):
    name: str
    X_train: NDArray[np.float64]
    y_train: NDArray[Any]
    X_test: NDArray[np.float64]
    y_test: NDArray[Any]
    periods: dict[int, float]


def catalog(data: Path) -> dict[str, Any]:
    return dict(json.loads((data / "tables" / "catalog.json").read_text(encoding="utf-8")))


def read_table(data: Path, name: str) -> tuple[NDArray[np.float64], NDArray[Any], dict[int, float]]:
    frame = pd.read_csv(data / "tables" / f"{name}.csv.gz")
    y = pd.factorize(frame.pop("label"), sort=True)[0]
    periods = {frame.columns.get_loc(c): p for c, p in catalog(data)[name]["periods"].items()}
    return np.ascontiguousarray(frame, dtype=np.float64), y, periods


def synthetic(
    rows: int, angles: int = 4, linear: int = 2, classes: int = 2, seed: int = 0
) -> tuple[NDArray[np.float64], NDArray[Any], dict[int, float]]:
    """Continuous angles in degrees, each odd one correlated with the one before; noisy labels."""
    rng = np.random.default_rng(seed)
    X = np.empty((rows, angles + linear))
    signal = np.zeros(rows)
    for column in range(angles):
        follows = column % 2 == 1
        X[:, column] = (
            (X[:, column - 1] + rng.normal(0, 45, rows)) % 360
            if follows
            else rng.uniform(0, 360, rows)
        )
        signal += np.cos((column % 3 + 1) * np.radians(X[:, column]) + column)
    for column in range(angles, angles + linear):
        X[:, column] = rng.normal(size=rows)
        signal += 0.5 * X[:, column]
    signal += rng.normal(0, 0.5 * signal.std(), rows)
    y = np.searchsorted(np.quantile(signal, np.arange(1, classes) / classes), signal)
    return X, y, dict.fromkeys(range(angles), 360.0)


def load_split(data: Path | None, name: str, rows: int | None = None, seed: int = 0) -> Split:
    """Hold out 20%: the last rows of an ordered table, else random ones.

    `rows` caps the training rows, and a quarter of it the test rows. The name "synthetic", or
    no data folder, gives synthetic data.
    """
    if data is None or name == "synthetic":
        X, y, periods = synthetic((rows or 20_000) * 5 // 4, seed=seed + len(name))
        name, ordered = name if name == "synthetic" else f"synthetic for {name}", True
    else:
        X, y, periods = read_table(data, name)
        ordered = catalog(data)[name]["split"] == "ordered"
    rng = np.random.default_rng(seed)
    order = np.arange(len(y)) if ordered else rng.permutation(len(y))
    train, test = np.split(order, [len(y) * 4 // 5])
    if rows is not None and rows < len(train):
        train = np.sort(rng.choice(train, rows, replace=False))
        test = np.sort(rng.choice(test, min(rows // 4, len(test)), replace=False))
    return Split(name, X[train], y[train], X[test], y[test], periods)


def embed(
    X: NDArray[np.float64], periods: dict[int, float], training: NDArray[np.float64]
) -> NDArray[np.float64]:
    """What a peer is given: (cos, sin) of each angle, and the other columns standardised."""
    angles = X[:, list(periods)] * (2 * np.pi / np.array(list(periods.values())))
    others = [column for column in range(X.shape[1]) if column not in periods]
    spread = training[:, others].std(axis=0)
    linear = (X[:, others] - training[:, others].mean(axis=0)) / np.where(spread > 0, spread, 1)
    return np.hstack([np.cos(angles), np.sin(angles), linear])
