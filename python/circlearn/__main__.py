"""`python -m circlearn`: predict a class, a number and an angle from the embedded weather table."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.dummy import DummyRegressor
from sklearn.metrics import accuracy_score, mean_absolute_error

from . import AngleRegressor, DirectionalClassifier, DirectionalRegressor, DirectionalSVC
from .base import Floats
from .datasets import load_weather
from .metrics import angular_error


def compare(
    heading: tuple[str, str],
    models: dict[str, Any],
    X: Floats,
    y: Floats,
    score: Callable[[Floats, Floats], float],
    style: str = ".1f",
) -> None:
    """Print each model's time to fit, and its score on the held-out rows that have a target."""
    # Whole runs of hours are held out, because neighbouring hours share their weather.
    is_held_out, is_known = np.arange(len(y)) // 24 % 5 == 4, ~np.isnan(y)
    train, test = is_known & ~is_held_out, is_known & is_held_out
    print(f"\n{heading[0]:<42}{'fit':>8}{heading[1]:>22}")
    for title, model in models.items():
        start = time.perf_counter()
        model.fit(X[train], y[train])
        milliseconds = 1000 * (time.perf_counter() - start)
        found = score(y[test], model.predict(X[test]))
        print(f"  {title:<40}{milliseconds:>5.0f} ms{found:>22{style}}")


def main() -> None:
    weather = load_weather()
    X, humid, periods = weather.data[::3], weather.target[::3], weather.periods
    periodic = ", ".join(weather.feature_names[column] for column in periods)
    print(f"{len(X):,} hourly readings from New York's airports in 2013, with a fifth held out.")
    print(f"Periodic columns: {periodic}.")

    classifiers = {
        "DirectionalSVC, angles as numbers": DirectionalSVC(),
        "DirectionalSVC, angles on their circles": DirectionalSVC(periods),
        "DirectionalClassifier": DirectionalClassifier(periods),
    }
    compare(("Is the air humid?", "accuracy"), classifiers, X, humid, accuracy_score, ".1%")

    def without(name: str) -> tuple[Floats, Floats]:
        """The table with that column replaced by the humidity, and the column."""
        others, column = X.copy(), weather.feature_names.index(name)
        others[:, column] = humid
        return others, X[:, column]

    regressors = {
        "The median speed": DummyRegressor(strategy="median"),
        "DirectionalRegressor": DirectionalRegressor(periods),
    }
    heading = "How strong is the wind?", "mean error, knots"
    compare(heading, regressors, *without("wind_speed"), mean_absolute_error)

    vanes = {
        "Always from the west": DummyRegressor(strategy="constant", constant=270),
        "AngleRegressor": AngleRegressor({0: periods[0], 1: periods[1]}),
    }
    heading = "Where does it blow from?", "mean error, degrees"
    compare(heading, vanes, *without("wind_dir"), partial(angular_error, period=360))


if __name__ == "__main__":
    main()
