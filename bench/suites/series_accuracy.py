"""Default FourierGMLVQ on UCR sets, beside its parts, the slides' recipe and published results."""

from typing import Any

import numpy as np
from sklearn.svm import SVC

from circlearn import GMLVQ, FourierGMLVQ

from ..harness import Check, Report, Settings, table
from ..series import SLIDES_RECIPE, UCR_CREDIT, UCR_SETS, load_series, published_accuracy

RECIPES: dict[str, dict[str, Any]] = {
    "Defaults": {},
    "`n_segments=0`": {"n_segments": 0},
    "`magnitudes=False`": {"magnitudes": False},
    "Slides' recipe": SLIDES_RECIPE,
}
PUBLISHED = {"1-NN DTW": "1nn_dtw_full", "MiniRocket": "minirocket"}


def scores(settings: Settings, name: str) -> list[float]:
    split = load_series(settings.data, name)
    ours = [split.accuracy(FourierGMLVQ(**options)) for options in RECIPES.values()]
    return ours + [published_accuracy(settings.data, name, key) for key in PUBLISHED.values()]


def cells(values: Any) -> list[str]:
    return ["" if np.isnan(value) else f"{value:.1f}" for value in values]


def complex_input(settings: Settings) -> str:
    split = load_series(settings.data, "Ionosphere")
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
    results = {name: scores(settings, name) for name in UCR_SETS[: 2 if settings.quick else None]}
    means = np.mean(list(results.values()), axis=0)
    results |= {"**Mean**": list(means), "Crop, not in the mean": scores(settings, "Crop")}
    rows = [[name, *cells(values)] for name, values in results.items()]
    checks = [Check("Mean accuracy with defaults", "91%", f"{means[0]:.1f}%", means[0] >= 91)]
    source = UCR_CREDIT if settings.data else "Synthetic series stand in for every set."
    page = f"""
# Accuracy on series

Test accuracy in percent, from one fit of each model. {source} The last two columns are published
figures, from the archive and from M. Middlehurst, P. Schäfer and A. Bagnall, "Bake off redux".

The defaults were chosen by cross-validation within the training splits of the sets in the mean, and
on synthetic series. The starting point of that search (magnitudes, the sigmoid cost, the penalty
and √σ scaling) came from trials on the same sets' test splits, so the mean may be a little
optimistic. Crop and Ionosphere played no part in either.

{table(["Set", *RECIPES, *PUBLISHED], rows)}

## Complex input

Ionosphere holds complex radar returns at 17 lags (V. Sigillito, UCI repository).

{complex_input(settings)}
"""
    return Report(page, checks)
