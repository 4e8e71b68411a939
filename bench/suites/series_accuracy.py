"""Default FourierGMLVQ on UCR sets, beside its parts, the slides' recipe and published results."""

from typing import Any

import numpy as np
from sklearn.svm import SVC

from circlearn import GMLVQ, FourierGMLVQ

from ..harness import Check, Report, Settings, table
from ..series import (
    COMPLEX_SET,
    SLIDES_RECIPE,
    UCR_CREDIT,
    UCR_SETS,
    load_series,
    other_sets,
    published_accuracy,
)

RECIPES: dict[str, dict[str, Any]] = {
    "Defaults": {},
    "`n_segments=0`": {"n_segments": 0},
    "`magnitudes=False`": {"magnitudes": False},
    "Slides' recipe": SLIDES_RECIPE,
}
PUBLISHED = {
    "1-NN DTW": ("1nn_dtw_full", "1nn_dtw_tsml"),
    "MiniRocket": ("minirocket", "minirocket_like", "rocket"),
}


def scores(settings: Settings, name: str, recipes: list[str]) -> list[float]:
    split = load_series(settings.data, name)
    ours = [split.accuracy(FourierGMLVQ(**RECIPES[recipe])) for recipe in recipes]
    return ours + [published_accuracy(settings.data, name, keys) for keys in PUBLISHED.values()]


def compare(settings: Settings, names: list[str], recipes: list[str]) -> tuple[str, float]:
    """The table, and the mean accuracy of the first recipe."""
    results = {
        name: scores(settings, name, recipes) for name in names[:: 5 if settings.quick else 1]
    }
    results["**Mean**"] = list(np.mean(list(results.values()), axis=0))
    rows = [[name, *cells(values)] for name, values in results.items()]
    return table(["Set", *recipes, *PUBLISHED], rows), results["**Mean**"][0]


def cells(values: Any) -> list[str]:
    return ["" if np.isnan(value) else f"{value:.1f}" for value in values]


def complex_input(settings: Settings) -> str:
    split = load_series(settings.data, COMPLEX_SET)
    parts = split._replace(
        X_train=np.hstack([split.X_train.real, split.X_train.imag]),
        X_test=np.hstack([split.X_test.real, split.X_test.imag]),
    )
    rows = [
        ("`FourierGMLVQ()`", split.accuracy(FourierGMLVQ())),
        ("`GMLVQ()`", split.accuracy(GMLVQ())),
        ('`GMLVQ(relevance="local")`', split.accuracy(GMLVQ(relevance="local"))),
        ("`GMLVQ()` on real and imaginary parts", parts.accuracy(GMLVQ())),
        ("`SVC()` on real and imaginary parts", parts.accuracy(SVC())),
    ]
    return table([split.name, "%"], [(name, f"{value:.1f}") for name, value in rows])


def run(settings: Settings) -> Report:
    chosen_on, mean = compare(settings, UCR_SETS, list(RECIPES))
    others, _ = compare(settings, other_sets(settings.data), ["Defaults"])
    checks = [
        Check(
            "Mean accuracy on the sets that chose the defaults", "91%", f"{mean:.1f}%", mean >= 91
        )
    ]
    source = UCR_CREDIT if settings.data else "Synthetic series stand in for every set."
    page = f"""
# Accuracy on series

Test accuracy in percent, from one fit of each model. {source} The last two columns are published
figures, from the archive and from M. Middlehurst, P. Schäfer and A. Bagnall, "Bake off redux".

## Sets that played no part in the defaults

These are the better guide to a new set. Those with several channels are from A. Bagnall et al.,
"The UEA multivariate time series classification archive". Series of unequal length are resampled to
one length, and gaps filled, by linear interpolation. Where MiniRocket has no published figure, its
column holds that of its nearest kin: ROCKET for several channels, and otherwise the MultiRocket
authors' variant, on a version of the set with equal lengths and no gaps.

{others}

## Sets that chose the defaults

The defaults were chosen by cross-validation within these sets' training splits, and on synthetic
series. The starting point of that search (magnitudes, the sigmoid cost, the penalty and √σ scaling)
came from trials on their test splits, so these figures are optimistic.

{chosen_on}

## Complex input

Ionosphere holds complex radar returns at 17 lags (V. Sigillito, UCI repository).

{complex_input(settings)}
"""
    return Report(page, checks)
