"""The series that benchmarks train on: real sets from a data folder, or synthetic ones."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# The sets on which the first defaults of FourierGMLVQ were chosen.
UCR_SETS = [
    "Adiac",
    "ArrowHead",
    "Coffee",
    "ECG5000",
    "FacesUCR",
    "Fish",
    "FordA",
    "ItalyPowerDemand",
    "Mallat",
    "NonInvasiveFetalECGThorax1",
    "OSULeaf",
    "Plane",
    "SwedishLeaf",
    "Symbols",
]
# Closed outlines, on which any starting point is as good as another.
OUTLINE_SETS = ["Adiac", "ArrowHead", "FacesUCR", "Fish", "OSULeaf", "SwedishLeaf"]
COMPLEX_SET, LARGE_SET = "Ionosphere", "Crop"
UCR_CREDIT = (
    'The sets are from H. A. Dau et al., "The UCR time series archive", with their default splits.'
)

STRAAT_RECIPE: dict[str, Any] = {
    "magnitudes": False,
    "scale": "standard",
    "prototypes_per_class": 1,
    "activation": "identity",
    "regularization": 0,
    "solver": "waypoint",
    "tol": 0,
}


class SeriesSplit(NamedTuple):
    name: str
    X_train: NDArray[Any]
    y_train: NDArray[Any]
    X_test: NDArray[Any]
    y_test: NDArray[Any]

    def accuracy(self, model: Any) -> float:
        """The percentage of test series that the model, once fitted, gets right."""
        return 100 * float(model.fit(self.X_train, self.y_train).score(self.X_test, self.y_test))


def synthetic_series(
    cases: int, length: int = 128, classes: int = 4, seed: int = 0
) -> tuple[NDArray[np.float64], NDArray[Any]]:
    """One smooth shape for each class, shifted a little at random, under white noise."""
    rng = np.random.default_rng(seed)
    harmonics = np.arange(12)
    shapes = rng.normal(size=(classes, 24)).view(complex) / (1 + harmonics)
    y = np.arange(cases) % classes
    spectra = shapes[y] * np.exp(2j * np.pi * harmonics * rng.normal(0, 0.08, (cases, 1)))
    return np.fft.irfft(spectra, length) * length / 2 + rng.normal(0, 2, (cases, length)), y


def load_series(data: Path | None, name: str) -> SeriesSplit:
    if data is None:
        X, y = synthetic_series(400, seed=sum(name.encode()))
        return SeriesSplit(f"synthetic for {name}", X[:100], y[:100], X[100:], y[100:])
    with np.load(data / "series" / f"{name}.npz") as arrays:
        return SeriesSplit(name, *(arrays[part] for part in SeriesSplit._fields[1:]))


def other_sets(data: Path | None) -> list[str]:
    """The sets of other kinds: spiky, unaligned, of unequal length, or with several channels."""
    if data is None:
        return ["Other"]
    names = {file.stem for file in (data / "series").glob("*.npz")}
    return sorted(names - {*UCR_SETS, COMPLEX_SET, LARGE_SET})


def published_accuracy(data: Path | None, name: str, methods: Sequence[str]) -> float:
    """The percentage of the first of the methods that has one published, or else NaN."""
    if data is None:
        return np.nan
    results = json.loads((data / "series" / "published.json").read_text(encoding="utf-8"))
    found = results["default_split_accuracy"].get(name, {})
    return 100 * float(next((found[method] for method in methods if found.get(method)), np.nan))
