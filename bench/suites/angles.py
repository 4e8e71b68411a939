"""AngleRegressor against boosting on the target's cosine and sine."""

from functools import partial
from statistics import geometric_mean, mean
from typing import Any

import numpy as np

from circlearn import AngleRegressor, DirectionalRegressor
from circlearn.metrics import angular_error

from .. import boosters
from ..harness import Check, Report, Settings, duration, race, table
from ..tables import Frames, load_frames, table_names


def load(settings: Settings, name: str) -> Frames:
    frames = load_frames(settings.data, name, 500 if settings.quick else None)
    if frames.target_period is not None:
        return frames
    rng, tables = np.random.default_rng(0), (frames.X_train, frames.X_test)
    train, test = ((X["x0"].to_numpy() + rng.normal(0, 40, len(X))) % 360 for X in tables)
    return frames._replace(y_train=train, y_test=test, target_period=360.0)


def measure(frames: Frames, quick: bool) -> list[float]:
    """Three errors in degrees, the coverage, and the times of four fits."""
    X, y, period = frames.X_train, frames.y_train, frames.target_period or 360.0
    waves = np.column_stack([wave(2 * np.pi * y / period) for wave in (np.sin, np.cos)])
    few, coded = {"iterations": 20} if quick else {}, boosters.for_cat(X)
    fits = race(
        {
            "ours": partial(AngleRegressor(frames.periods, target_period=period).fit, X, y),
            "light": lambda: [boosters.light(frames).fit(X, wave) for wave in waves.T],
            "cat": lambda: boosters.cat(frames, loss_function="MultiRMSE", **few).fit(coded, waves),
            "number": partial(DirectionalRegressor(frames.periods).fit, X, waves[:, 1]),
        },
        repeats=3,
        patience=0.7,
    )

    def angle(sines: Any, cosines: Any) -> Any:
        return np.arctan2(sines, cosines) * period / (2 * np.pi)

    guesses = (
        fits["ours"].result.predict(frames.X_test),
        angle(*(model.predict(frames.X_test) for model in fits["light"].result)),
        angle(*fits["cat"].result.predict(boosters.for_cat(frames.X_test)).T),
    )
    errors = [
        angular_error(frames.y_test, guess, period=period) * 360 / period for guess in guesses
    ]
    start, end = fits["ours"].result.predict_interval(frames.X_test).T
    covered = np.mean((frames.y_test - start) % period <= (end - start) % period)
    return [*errors, float(covered), *(fit.seconds for fit in fits.values())]


def run(settings: Settings) -> Report:
    names = table_names(settings.data, "angles")[: 2 if settings.quick else None]
    results = [measure(load(settings, name), settings.quick) for name in names]
    rows = [
        [name, *(f"{error:.1f}°" for error in each[:3]), f"{each[3]:.0%}", *map(duration, each[4:])]
        for name, each in zip(names, results, strict=True)
    ]
    light, cat = (geometric_mean(each[0] / each[peer] for each in results) for peer in (1, 2))
    cost, covered = (
        geometric_mean(each[4] / each[7] for each in results),
        [each[3] for each in results],
    )
    header = [
        "Table",
        "Error",
        "LightGBM's",
        "CatBoost's",
        "80% arcs cover",
        "Fit",
        "LightGBM",
        "CatBoost",
    ]
    page = f"""# An angle as the target

The mean arc between prediction and truth on the test rows, in degrees of the target's turn, with
every model at its defaults. LightGBM fits the cosine and the sine apart, and CatBoost together
under `MultiRMSE`. None of these tables chose a default.

{table([*header, "`DirectionalRegressor` on the cosine"], rows)}

In geometric mean, our error is {light:.3f} of LightGBM's and {cat:.3f} of CatBoost's, and the fit
takes {cost:.2f} times as long as `DirectionalRegressor`'s. The arcs cover {mean(covered):.1%} on
average."""
    span = f"{min(covered):.0%} to {max(covered):.0%}"
    checks = [
        Check("Error over LightGBM's", "at most 0.95", f"{light:.3f}", light <= 0.95),
        Check("Error over CatBoost's", "below 1", f"{cat:.3f}", cat < 1),
        Check("Fit time over a number's", "at most 2", f"{cost:.2f}", cost <= 2),
        Check("Mean coverage", "76% to 84%", f"{mean(covered):.1%}", 0.76 <= mean(covered) <= 0.84),
        Check(
            "Coverage of each table",
            "70% to 90%",
            span,
            min(covered) >= 0.7 and max(covered) <= 0.9,
        ),
    ]
    return Report(page, checks)
