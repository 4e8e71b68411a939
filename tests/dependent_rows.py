"""An hourly table whose neighbouring rows share weather that no column measures."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter


def slow_noise(rows, hours, rng):
    """Of unit variance, with a memory of about `hours`."""
    kept = 1 - 1 / hours
    return lfilter([np.sqrt(1 - kept**2)], [1, -kept], rng.normal(size=rows))


def weather_like(rows, share=0.5, seed=0):
    """The label follows the wind and the speed. The calendar says nothing about it."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "time": pd.date_range("2015-01-01", periods=rows, freq="h"),
            "wind": rng.uniform(0, 360, rows),
            "speed": rng.uniform(0, 4, rows),
        }
    )
    signal = 0.6 * np.cos(np.radians(X["wind"])) - 0.4 * X["speed"] + slow_noise(rows, 72, rng)
    return X, (signal > signal.quantile(1 - share)).to_numpy()
