"""A frame with every kind of column, and gaps in each."""

import numpy as np
import pandas as pd

from equal_classes import equal_classes

PERIODS = {"wind": 360, "time": ["day", "year"]}
TERMS = ["wind", "time_day", "time_year", "level", "site"]


def mixed_table(classes=2, rows=300):
    rng = np.random.default_rng(0)
    wind, days, level = rng.uniform(0, 360, rows), rng.uniform(0, 365, rows), rng.normal(size=rows)
    site = rng.integers(0, 3, rows)
    signal = np.sin(np.radians(wind)) * 2 + np.cos(2 * np.pi * days) + level + (site == 1)
    signal += rng.normal(0, 0.5, rows)
    y = equal_classes(signal, classes)
    X = pd.DataFrame(
        {
            "wind": wind,
            "time": pd.Timestamp("2023-01-01") + pd.to_timedelta(days, "D"),
            "level": 1000 + 10 * level,
            "site": pd.Categorical(np.array(["a", "b", "c"])[site]),
        }
    )
    return X.mask(rng.random(X.shape) < 0.05), np.array([f"c{label:02}" for label in y])
