"""The labels of the tests' made-up tables."""

import numpy as np


def equal_classes(signal, classes):
    """Cuts the signal into classes of equal size, numbered from its lowest values."""
    return np.searchsorted(np.quantile(signal, np.arange(1, classes) / classes), signal)
