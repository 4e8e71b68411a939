"""Data and reference formulas for the tests of the LVQ family."""

import numpy as np

from circlearn import GLVQ, GMLVQ, LVQ1, FourierGMLVQ

MODELS = {
    "lvq1": lambda **options: LVQ1(**{"random_state": 0, **options}),
    "glvq": GLVQ,
    "gmlvq": GMLVQ,
    "fourier": FourierGMLVQ,
}


def noise(rng, shape, is_complex):
    return rng.normal(size=shape) + (1j * rng.normal(size=shape) if is_complex else 0)


def blobs(rows=60, shape=(6,), classes=3, is_complex=False, gap=1.5, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    centers = gap * noise(rng, (classes, *shape), is_complex)
    return centers[y] + noise(rng, (rows, *shape), is_complex), y


def waves(rows=120, length=64, cycles=(3, 5, 8), seed=0):
    """Sine waves at random phases, so every class has a mean of zero."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % len(cycles)
    turns = np.array(cycles)[y, None] * np.arange(length) / length + rng.random((rows, 1))
    return np.sin(2 * np.pi * turns) + rng.normal(0, 0.4, (rows, length)), y


def quadratic_distances(rows, prototypes, matrices):
    """(x − w)ᴴ Λ (x − w) for each row and prototype."""
    differences = rows[:, None] - prototypes
    matrices = np.broadcast_to(matrices, (len(prototypes), *matrices.shape[-2:]))
    return np.einsum("ipk,pkl,ipl->ip", differences.conj(), matrices, differences).real


def by_class(model, distances):
    columns = [distances[:, model.prototype_labels_ == name].min(axis=1) for name in model.classes_]
    return np.column_stack(columns)
