"""How often the curves' bands hold the truth, and how long plots of a long table take."""

import io
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.signal import lfilter
from scipy.special import ndtr, softmax

from circlearn import (
    AngleRegressor,
    DirectionalClassifier,
    DirectionalRegressor,
    DirectionalSVC,
    plot,
)
from circlearn.effects import effect_curves

from ..harness import Check, Report, Settings, duration, race, table

PERIODS = {0: 360, 1: 24}
TARGETS = ("number", "two classes", "three classes", "angle")
ROWS, CORRELATION, TURN = 3000, 0.9, 0.8


def drift(rng: np.random.Generator, rows: int, correlation: float) -> Any:
    """AR(1), with a variance of 1."""
    steps = rng.normal(size=rows + 200) * np.sqrt(1 - correlation**2)
    return lfilter([1], [1, -correlation], steps)[200:]


def weather(rng: np.random.Generator, rows: int) -> np.ndarray:
    """Hourly rows: a wandering direction, the hour, a persistent speed and an idle number."""
    direction, speed = rng.normal(0, 25, rows).cumsum() % 360, 10 * ndtr(drift(rng, rows, 0.9))
    return np.column_stack([direction, np.arange(rows) % 24, speed, drift(rng, rows, 0.9)])


def signal(X: np.ndarray, interacts: bool) -> Any:
    direction, hour, speed = np.radians(X[:, 0]), X[:, 1] * np.pi / 12, X[:, 2]
    curves = 0.6 * np.exp(np.cos(direction)) + 0.5 * np.sin(hour) + np.tanh(speed / 2 - 2) / 2 - 1
    return curves + interacts * np.sin(direction) * speed / 6


def truth(target: str, X: np.ndarray, interacts: bool) -> Any:
    """Rows by the outputs that curves have."""
    f = signal(X, interacts)[:, None]
    if target == "angle":
        return np.exp(-(TURN**2) / 2) * np.hstack([np.cos(f / 2), np.sin(f / 2)])
    return 1.5 * f * [-1, 0, 1] if target == "three classes" else f


def fit(target: str, X: np.ndarray, noise: np.ndarray, interactions: Any) -> Any:
    f = signal(X, interactions is not None)
    model: Any
    if target == "number":
        model, y = DirectionalRegressor, f + noise
    elif target == "angle":
        model, y = AngleRegressor, np.degrees(f / 2 + TURN * noise) % 360
    else:
        logits = f[:, None] * ([0, 1] if target == "two classes" else [-1, 0, 1])
        bounds = softmax(logits, axis=1).cumsum(axis=1)[:, :-1]
        model, y = DirectionalClassifier, (ndtr(noise)[:, None] > bounds).sum(axis=1)
    return model(PERIODS, interactions=interactions).fit(X, y)


def coverage(
    target: str, interactions: Any, correlation: float, seed: int, rows: int = ROWS
) -> float:
    """The share of all curves' points at which the band holds the true partial dependence."""
    rng = np.random.default_rng(seed)
    X, hits = weather(rng, rows), []
    model = fit(target, X, drift(rng, rows, correlation), interactions)
    for column, curve in enumerate(effect_curves(model, X, range(4), n_points=25)):
        changed, means = X[:: rows // ROWS].copy(), []
        for changed[:, column] in curve.values:
            means.append(truth(target, changed, interactions is not None).mean(axis=0))
        true = np.array(means)
        true -= [np.interp(X[:, column], curve.values, each).mean() for each in true.T]
        hits.append((curve.lower <= true) & (true <= curve.upper))
    return float(np.mean(hits))


def draw(picture: Callable[[], Any]) -> None:
    from matplotlib import pyplot

    figure = np.ravel(picture())[0].figure
    figure.savefig(io.BytesIO(), format="png")
    pyplot.close(figure)


def plot_times(rows: int, trained: int) -> dict[tuple[str, str], float]:
    import matplotlib

    matplotlib.use("agg")
    rng, times = np.random.default_rng(0), {}
    X = weather(rng, rows)
    y, noise = signal(X, True) + rng.normal(size=rows) > 0, rng.normal(size=trained)
    models = [
        fit(target, X[:trained], noise, "auto") for target in ("number", "two classes", "angle")
    ]
    for model in [*models, DirectionalSVC(PERIODS).fit(X[:trained], y[:trained])]:
        pictures: dict[str, Callable[[], Any]] = {
            "effects": partial(plot.effects, model, X),
            "surface": partial(plot.surface, model, X, [0, 2]),
        }
        if hasattr(model, "classes_"):
            pictures["decision_map"] = partial(plot.decision_map, model, X, y)
        for name, timing in race(
            {k: partial(draw, p) for k, p in pictures.items()}, 3, 1.0
        ).items():
            times[type(model).__name__, name] = timing.seconds
    return times


def run(settings: Settings) -> Report:
    cases = [(target, None, 20) for target in TARGETS[:3]] + [
        (target, "auto", 12) for target in TARGETS
    ]
    lines, shares = [], []
    for target, interactions, repeats in cases[: 1 if settings.quick else None]:
        seeds = range(100, 100 + (1 if settings.quick else repeats))
        found = [
            np.mean([coverage(target, interactions, correlation, seed) for seed in seeds])
            for correlation in (0, CORRELATION)
        ]
        shares += found
        lines.append(
            (target, f"`{interactions!r}`", len(seeds), *(f"{each:.0%}" for each in found))
        )
    rows, trained = (2000, 300) if settings.quick else (1_000_000, 20_000)
    times = plot_times(rows, trained)
    timed = [(f"`{model}`", f"`{name}`", duration(each)) for (model, name), each in times.items()]
    header = (
        "Target",
        "`interactions`",
        "Tables",
        "Independent noise",
        f"AR(1) noise of {CORRELATION}",
    )
    page = f"""# Effects

## Coverage of the 90% bands

Each simulated table has {ROWS:,} hourly rows: a wandering direction, the hour, a persistent speed
and a number with no effect. Under `"auto"` the direction and the speed also interact. The figures
are the shares of the four curves' points at which the band holds the true partial dependence.

{table(header, lines)}

## Plots of {rows:,} rows

The models are fitted to {trained:,} of the rows. Times include saving a PNG.

{table(("Model", "Plot", "Time"), timed)}
"""
    low, high, slowest = float(min(shares)), float(max(shares)), max(times.values())
    checks = [
        Check("Coverage", "85% to 96%", f"{low:.0%} to {high:.0%}", low >= 0.85 and high <= 0.96),
        Check("The slowest plot", "under 2 s", duration(slowest), slowest < 2),
    ]
    return Report(page, checks)
