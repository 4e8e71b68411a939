"""Rows with a switch that three columns throw together, which smooth terms blur."""

import numpy as np

PERIODS = {0: 360}


def make_switch(rows, seed=0):
    """The table, whether each row's switch is on, and the generator."""
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.uniform(0, 360, rows), rng.normal(size=(rows, 3))])
    return X, ((X[:, 0] + 70) % 360 < 180) & (X[:, 1] > -0.5) & (X[:, 2] < 0.7), rng
