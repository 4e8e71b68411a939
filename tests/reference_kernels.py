"""The kernels written independently in NumPy, and tables to try them on."""

import numpy as np
from scipy import integrate, stats

from equal_classes import equal_classes

KERNELS = [
    "spline",
    "triangle",
    "cosine",
    "von_mises",
    "laplace",
    "joint_von_mises",
    "joint_laplace",
]
PERIODS = [360, 24, 2 * np.pi, None, None]


def triangle(delta):
    return 1 - 2 * np.abs(np.angle(np.exp(1j * delta))) / np.pi


def column_kernel(name, kappa, degree):
    return {
        "spline": lambda d: (triangle(d) + 1) ** 2 - 4 / 3,
        "triangle": lambda d: (triangle(d) + 1) ** degree - 1,
        "cosine": lambda d: (np.cos(d) + 1) ** degree - 1,
        "von_mises": lambda d: np.exp(kappa * np.cos(d)),
        "laplace": lambda d: np.exp(kappa * triangle(d)),
        "joint_von_mises": lambda d: np.exp(kappa * (np.cos(d) - 1)),
        "joint_laplace": lambda d: np.exp(kappa * (triangle(d) - 1)),
    }[name]


def gram(
    X,
    train,
    periods=PERIODS,
    kernel="spline",
    kappa=1.0,
    degree=1,
    linear_kernel="dot",
    scale="standard",
    mean=None,
):
    """k(X, train), with scaling and ranks taken from `train`."""
    formula = column_kernel(kernel, kappa, degree)
    mean = integrate.quad(formula, 0, np.pi)[0] / np.pi if mean is None else mean
    joint = kernel.startswith("joint")
    parts = []
    for x, z, period in zip(X.T, train.T, periods, strict=True):
        if period is not None:
            delta = 2 * np.pi * (x[:, None] - z) / period
            parts.append(np.where(np.isnan(delta), mean, formula(np.nan_to_num(delta))))
            continue
        x, z = (np.where(np.isnan(v), np.nanmean(z), v) for v in (x, z))
        if scale == "standard":
            x, z = ((v - z.mean()) / (z.std() or 1) for v in (x, z))
        elif scale == "minmax":
            x, z = ((v - z.min()) / (np.ptp(z) or 1) for v in (x, z))
        if kernel == "joint_von_mises":
            parts.append(np.exp(-kappa / 2 * (x[:, None] - z) ** 2))
        elif joint or linear_kernel == "piecewise":
            ranks = (stats.rankdata(z) - 0.5) / len(z)
            delta = np.pi * (np.interp(x, np.sort(z), np.sort(ranks))[:, None] - ranks)
            parts.append(formula(delta) if joint else triangle(delta))
        else:
            parts.append(np.outer(x, z))
    return np.prod(parts, axis=0) if joint else np.sum(parts, axis=0)


def make_table(rows, classes=2, gaps=0.0, seed=0, noise=0.7):
    """Degrees, whole hours, radians and two linear columns, as in PERIODS."""
    rng = np.random.default_rng(seed)
    X = np.column_stack(
        [
            rng.uniform(0, 360, rows),
            rng.integers(0, 24, rows),
            rng.vonmises(1, 1, rows),
            rng.normal(50, 10, rows),
            rng.exponential(2, rows),
        ]
    )
    signal = np.cos(np.radians(X[:, 0])) + np.sin(X[:, 1] * np.pi / 6) + (X[:, 3] - 50) / 20
    signal += np.sin(X[:, 2]) * (X[:, 4] > 1) + rng.normal(0, noise, rows)
    y = equal_classes(signal, classes)
    X[:, :3][rng.random((rows, 3)) < gaps] = np.nan
    return X, y


def dual_objective(model, K):
    """Of a two-class `SVC` or `DirectionalSVC`."""
    beta, support = model.dual_coef_[0], model.support_
    return np.abs(beta).sum() - beta @ K[np.ix_(support, support)] @ beta / 2
