"""The tables that benchmarks train on: real ones from a data folder, or synthetic ones."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# The folders of the data, whose tables' labels are classes, numbers and angles.
KINDS = ("tables", "regression", "angles")


class Frames(NamedTuple):
    """A table as users have it: named columns, categories and gaps, in its own row order."""

    name: str
    X_train: pd.DataFrame
    y_train: NDArray[Any]
    X_test: pd.DataFrame
    y_test: NDArray[Any]
    periods: dict[str, float]
    target_period: float | None = None  # of a label that is an angle

    def accuracy(self, model: Any) -> float:
        """The percentage of test rows that the model, once fitted, gets right."""
        return 100 * float(model.fit(self.X_train, self.y_train).score(self.X_test, self.y_test))


class Split(NamedTuple):
    """A table without categories, as arrays."""

    name: str
    X_train: NDArray[np.float64]
    y_train: NDArray[Any]
    X_test: NDArray[np.float64]
    y_test: NDArray[Any]
    periods: dict[int, float]


def catalog(data: Path, kind: str = "tables") -> dict[str, Any]:
    return dict(json.loads((data / kind / "catalog.json").read_text(encoding="utf-8")))


def table_names(data: Path | None, kind: str = "tables") -> list[str]:
    return ["synthetic"] if data is None else list(catalog(data, kind))


@lru_cache(maxsize=2)
def _read(data: Path, name: str) -> tuple[pd.DataFrame, NDArray[Any], dict[str, Any]]:
    """The columns, the labels with classes as codes, and the catalog's entry."""
    kind = next((kind for kind in KINDS if (data / kind / f"{name}.csv.gz").exists()), KINDS[0])
    frame, entry = pd.read_csv(data / kind / f"{name}.csv.gz"), catalog(data, kind)[name]
    label = frame.pop("label")
    y = pd.factorize(label, sort=True)[0] if kind == "tables" else label.to_numpy(np.float64)
    return frame.astype(dict.fromkeys(entry.get("categorical", ()), "category")), y, entry


def _as_array(
    frame: pd.DataFrame, periods: dict[str, float]
) -> tuple[NDArray[np.float64], dict[int, float]]:
    if categories := list(frame.select_dtypes("category")):
        raise ValueError(f"{categories} are categories, which only load_frames keeps.")
    positions = {frame.columns.get_loc(column): period for column, period in periods.items()}
    return np.ascontiguousarray(frame, dtype=np.float64), positions


def read_table(data: Path, name: str) -> tuple[NDArray[np.float64], NDArray[Any], dict[int, float]]:
    frame, y, entry = _read(data, name)
    X, periods = _as_array(frame, entry["periods"])
    return X, y, periods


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


def load_frames(data: Path | None, name: str, rows: int | None = None, seed: int = 0) -> Frames:
    """Hold out 20% of a table of any kind: the last rows of an ordered one, else random ones.

    Both parts keep the table's order, so their first rows are no fair sample. `rows` caps the
    training rows, and a quarter of it the test rows. The name "synthetic", or no data folder,
    gives synthetic data with two classes.
    """
    entry: dict[str, Any]
    if data is None or name == "synthetic":
        values, y, periods = synthetic((rows or 20_000) * 5 // 4, seed=seed + len(name))
        X = pd.DataFrame(values).add_prefix("x")
        entry = {"split": "ordered", "periods": {f"x{at}": p for at, p in periods.items()}}
        name = name if name == "synthetic" else f"synthetic for {name}"
    else:
        X, y, entry = _read(data, name)
    rng = np.random.default_rng(seed)
    order = np.arange(len(y)) if entry["split"] == "ordered" else rng.permutation(len(y))
    train, test = np.split(order, [len(y) * 4 // 5])
    if rows is not None and rows < len(train):
        train = rng.choice(train, rows, replace=False)
        test = rng.choice(test, min(rows // 4, len(test)), replace=False)
    train, test = np.sort(train), np.sort(test)
    parts = X.iloc[train], y[train], X.iloc[test], y[test]
    return Frames(name, *parts, entry["periods"], entry.get("target_period"))


def load_split(data: Path | None, name: str, rows: int | None = None, seed: int = 0) -> Split:
    """The rows of `load_frames`, as arrays."""
    frames = load_frames(data, name, rows, seed)
    X_train, periods = _as_array(frames.X_train, frames.periods)
    X_test, _ = _as_array(frames.X_test, frames.periods)
    return Split(frames.name, X_train, frames.y_train, X_test, frames.y_test, periods)


def embed(
    X: NDArray[np.float64], periods: dict[int, float], training: NDArray[np.float64]
) -> NDArray[np.float64]:
    """What a peer is given: (cos, sin) of each angle, and the other columns standardised."""
    angles = X[:, list(periods)] * (2 * np.pi / np.array(list(periods.values())))
    others = [column for column in range(X.shape[1]) if column not in periods]
    spread = training[:, others].std(axis=0)
    linear = (X[:, others] - training[:, others].mean(axis=0)) / np.where(spread > 0, spread, 1)
    return np.hstack([np.cos(angles), np.sin(angles), linear])
