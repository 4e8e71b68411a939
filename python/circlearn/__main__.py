"""`python -m circlearn`: train on the embedded weather table, with and without its periods."""

import time

import numpy as np

from .datasets import load_weather
from .svm.directional import DirectionalSVC


def main() -> None:
    weather = load_weather()
    X, y = weather.data, weather.target
    # Whole runs of hours are held out, because neighbouring hours share their weather.
    held_out = np.arange(len(y)) // 72 % 5 == 4
    periodic = ", ".join(weather.feature_names[column] for column in weather.periods)
    print(f"Is the air humid? {len(y):,} hourly readings from New York's airports in 2013.")
    print(f"Periodic columns: {periodic}.\n")
    print(f"{'DirectionalSVC':<28}{'fit':>8}{'held-out accuracy':>20}")
    for title, periods in ("angles on their circles", weather.periods), ("angles as numbers", None):
        start = time.perf_counter()
        model = DirectionalSVC(periods).fit(X[~held_out], y[~held_out])
        milliseconds = 1000 * (time.perf_counter() - start)
        accuracy = model.score(X[held_out], y[held_out])
        print(f"{title:<28}{milliseconds:>5.0f} ms{accuracy:>20.1%}")


if __name__ == "__main__":
    main()
