"""Rows for the tests of the search, and its scores on them."""

import numpy as np

from equal_classes import equal_classes

PERIODS = {0: 360, 1: 24}


def sample(rows=240, classes=2, joint=False, seed=0):
    """The last column drifts, so scaling learned outside a fold would change its scores."""
    rng = np.random.default_rng(seed)
    wind, hour = rng.uniform(0, 2 * np.pi, (2, rows))
    level = rng.normal(size=rows) * np.linspace(0.2, 3, rows)
    signal = np.cos(wind - hour) * 2 if joint else np.cos(wind) + np.sin(2 * hour)
    signal += 0.3 * level + rng.normal(0, 0.3, rows)
    y = equal_classes(signal, classes)
    return np.column_stack([np.degrees(wind), hour * 12 / np.pi, level]), y


def split_scores(search):
    return np.array([search.cv_results_[f"split{k}_test_score"] for k in range(search.n_splits_)])
