"""Ordinary shapes of table that are hard for a kernel solver, against default LightGBM."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier

from circlearn import DirectionalSVC

from ..harness import Check, Report, Settings, duration, ratio, table
from ..memory import seconds_and_megabytes
from ..tables import load_frames

OURS: dict[str, dict[str, Any]] = {"default": {}, "C = 1": {"C": 1, "class_weight": None}}
ALLOWED = {"default": 1, "C = 1": 5}  # times LightGBM's time
LINEAR = 13  # the most growth at ten times the rows


class Shape(NamedTuple):
    X: Any
    y: Any
    options: dict[str, Any]
    peer_X: Any = None  # if LightGBM cannot take X


def labels(signal: Any, rng: np.random.Generator) -> Any:
    return signal + rng.normal(size=len(signal)) > 0


def category(rows: int, rng: np.random.Generator) -> Shape:
    codes, angles = rng.integers(0, 1000, rows), rng.uniform(0, 360, rows)
    X = pd.DataFrame({"level": pd.Categorical(codes), "angle": angles, "x": rng.normal(size=rows)})
    signal = rng.normal(size=1000)[codes] + np.cos(np.radians(angles)) + X["x"].to_numpy() / 2
    return Shape(X, labels(signal, rng), {"periods": {"angle": 360}})


def uniform_angles(columns: int, rows: int, rng: np.random.Generator) -> Shape:
    X = rng.uniform(0, 360, (rows, columns))
    return Shape(X, labels(np.cos(np.radians(X[:, :5])).sum(axis=1), rng), {"periods": 360})


def piecewise(rows: int, rng: np.random.Generator) -> Shape:
    X = rng.normal(size=(rows, 50))
    return Shape(X, labels(np.sin(2 * X[:, :5]).sum(axis=1), rng), {"linear_kernel": "piecewise"})


def timestamp(rows: int, rng: np.random.Generator) -> Shape:
    day = 86_400
    seconds = np.sort(rng.integers(0, 3 * 365 * day, rows))
    X = pd.DataFrame({"time": pd.to_datetime(seconds, unit="s", origin="2021-01-01")})
    cycles = seconds[:, None] % (day * np.array([1, 7, 365]))
    return Shape(X, labels(np.cos(2 * np.pi * seconds / day), rng), {}, cycles)


SYNTHETIC: dict[str, tuple[Callable[[int, np.random.Generator], Shape], int]] = {
    "A 1,000-level category": (category, 500_000),
    "300 angles": (partial(uniform_angles, 300), 10_000),
    "100 angles": (partial(uniform_angles, 100), 50_000),
    "50 piecewise columns": (piecewise, 50_000),
    "One timestamp": (timestamp, 1_000_000),
}


def measure(name: str, shape: Shape, fits: list[str]) -> tuple[list[str], dict[str, Any]]:
    """A row of the table, and each fit's seconds and megabytes."""
    found = {}
    for fit in fits:
        model: Any
        if fit in OURS:
            model, X = DirectionalSVC(**shape.options, **OURS[fit]), shape.X
        else:
            model, X = LGBMClassifier(verbose=-1), shape.X if shape.peer_X is None else shape.peer_X
        found[fit] = seconds_and_megabytes(model, X, shape.y)
    cells = {fit: f"{duration(time)}, {peak:.0f} MB" for fit, (time, peak) in found.items()}
    return [name, f"{len(shape.y):,}", *(cells.get(fit, "") for fit in [*OURS, "LightGBM"])], found


def against_peer(name: str, found: dict[str, Any]) -> list[Check]:
    shares = {fit: found[fit][0] / found["LightGBM"][0] for fit in OURS}
    return [
        Check(
            f"{name}, {fit}, over LightGBM",
            f"at most {most}x",
            ratio(shares[fit]),
            shares[fit] <= most,
        )
        for fit, most in ALLOWED.items()
    ]


def run(settings: Settings) -> Report:
    rows, checks, everyone = [], [], [*OURS, "LightGBM"]
    for name, (make, size) in SYNTHETIC.items():
        count = size // 50 if settings.quick else size
        row, small = measure(name, make(count, np.random.default_rng(0)), everyone)
        # At C = 1 the larger tables would take minutes.
        larger = make(10 * count, np.random.default_rng(0))
        larger_row, large = measure(name, larger, ["default", "LightGBM"])
        rows += [row, larger_row]
        checks += against_peer(name, small)
        for what, before, after in zip(
            ("time", "memory"), small["default"], large["default"], strict=True
        ):
            growth = after / before
            checks.append(
                Check(
                    f"{name}, {what} at 10x the rows",
                    f"at most {LINEAR}x",
                    ratio(growth),
                    growth <= LINEAR,
                )
            )
        if make is category:
            peak = small["default"][1]
            checks.append(Check(f"{name}, memory", "300 MB", f"{peak:.0f} MB", peak <= 300))
    for name in ("hotel_cancellations", "houston_crime") if settings.data else ():
        frames = load_frames(settings.data, name, 2000 if settings.quick else None)
        shape = Shape(frames.X_train, frames.y_train, {"periods": frames.periods})
        row, found = measure(f"`{name}`", shape, everyone)
        rows.append(row)
        checks += against_peer(name, found)
    page = f"""# Wide tables, timestamps and large categories

`DirectionalSVC` with its defaults, and with `C=1, class_weight=None`, against default LightGBM.
Each cell is the time and the peak extra memory of one fit in a fresh process. Five of the angles
or piecewise columns matter, the timestamp has only a daily pattern, and every synthetic label is
noisy. LightGBM gets the timestamp's time of day, week and year ready-made.

{table(["Table", "Rows", "Default", "C = 1", "LightGBM"], rows)}"""
    return Report(page, checks)
