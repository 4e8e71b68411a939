"""Default FourierGMLVQ on UCR sets, beside its parts, the published recipe and peers."""

from typing import Any

import numpy as np
from sklearn.svm import SVC

from circlearn import GMLVQ, FourierGMLVQ
from circlearn.base import Floats

from ..harness import Check, Report, Settings, table
from ..series import (
    COMPLEX_SET,
    LARGE_SET,
    OUTLINE_SETS,
    STRAAT_RECIPE,
    UCR_CREDIT,
    UCR_SETS,
    load_series,
    other_sets,
    published_accuracy,
)

RECIPES: dict[str, dict[str, Any]] = {
    "Defaults": {},
    "`statistics=False`": {"statistics": False, "regularization": 1},
    "`magnitudes=False`": {"magnitudes": False},
    "Published recipe": STRAAT_RECIPE,
}
PUBLISHED = {
    "1-NN DTW": ("1nn_dtw_full", "1nn_dtw_tsml"),
    "MiniRocket": ("minirocket", "minirocket_like", "rocket"),
}


def scores(settings: Settings, name: str, recipes: list[str]) -> list[float]:
    split = load_series(settings.data, name)
    ours = [split.accuracy(FourierGMLVQ(**RECIPES[recipe])) for recipe in recipes]
    return ours + [published_accuracy(settings.data, name, keys) for keys in PUBLISHED.values()]


def compare(settings: Settings, names: list[str], recipes: list[str]) -> tuple[str, Floats]:
    """The table, and each set's accuracies by the first recipe and by MiniRocket."""
    results = {
        name: scores(settings, name, recipes) for name in names[:: 5 if settings.quick else 1]
    }
    found = np.array(list(results.values()))
    if len(results) > 1:
        results["**Mean**"] = list(found.mean(axis=0))
    rows = [[name, *cells(values)] for name, values in results.items()]
    return table(["Set", *recipes, *PUBLISHED], rows), found[:, [0, -1]]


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


def turned(X: Any, seed: int) -> Any:
    steps = np.random.default_rng(seed).integers(X.shape[-1], size=len(X))
    return np.array([np.roll(case, step) for case, step in zip(X, steps, strict=True)])


def unknown_phase(settings: Settings) -> tuple[str, list[Check]]:
    results, changed = {}, 0
    for name in OUTLINE_SETS[: 1 if settings.quick else None]:
        split = load_series(settings.data, name)
        moved = split._replace(X_train=turned(split.X_train, 0), X_test=turned(split.X_test, 1))
        model = FourierGMLVQ(shift_invariant=True)
        results[name] = [each.accuracy(FourierGMLVQ()) for each in (split, moved)]
        results[name].append(moved.accuracy(model))
        changed += int((model.predict(moved.X_test) != model.predict(split.X_test)).sum())
    worst = max(aligned - invariant for aligned, _, invariant in results.values())
    results["**Mean**"] = means = np.mean(list(results.values()), axis=0).tolist()
    loss = means[0] - means[2]
    checks = [
        Check("Points lost to an unknown phase, mean", "2 at most", f"{loss:.1f}", loss <= 2),
        Check("The same, on the worst set", "2 at most", f"{worst:.1f}", worst <= 2),
        Check("Labels that depend on the shift", "0", str(changed), not changed),
    ]
    header = ["Set", "Aligned", "Shifted", "Shifted, `shift_invariant=True`"]
    found = table(header, [[name, *cells(values)] for name, values in results.items()])
    return f"{found}\n\nWith `shift_invariant=True`, the shifts changed {changed} labels.", checks


def planted_features() -> tuple[str, Check]:
    rows, shares = [], {}
    for count in (200, 500, 2000):
        for penalty in ("auto", 1, 0):
            found = []
            for seed in range(5):
                y = np.arange(count + 2000) % 2
                X = np.random.default_rng(seed).normal(size=(len(y), 30))
                X[:, :3] += y[:, None]
                model = GMLVQ(regularization=penalty).fit(X[:count], y[:count])
                found.append([model.relevances_[:3].sum(), model.score(X[count:], y[count:])])
            shares[count, penalty], accuracy = 100 * np.mean(found, axis=0)
            rows.append([count, f"`{penalty!r}`", *cells([shares[count, penalty], accuracy])])
    share = float(shares[500, "auto"])
    check = Check("Planted features' relevance, 500 rows", "70%", f"{share:.0f}%", share >= 70)
    return table(["Rows", "`regularization`", "Their relevance, %", "Accuracy, %"], rows), check


def run(settings: Settings) -> Report:
    first, first_scores = compare(settings, UCR_SETS, list(RECIPES))
    others, other_scores = compare(settings, other_sets(settings.data), ["Defaults"])
    large, large_scores = compare(settings, [LARGE_SET], ["Defaults"])
    first_mean, other_mean = float(first_scores[:, 0].mean()), float(other_scores[:, 0].mean())
    every = np.vstack([first_scores, other_scores, large_scores])
    ours, published = every.mean(axis=0)
    phases, phase_checks = unknown_phase(settings)
    planted, planted_check = planted_features()
    checks = [
        Check("Mean on the varied sets", "87.5%", f"{other_mean:.1f}%", other_mean >= 87.5),
        Check("Mean on the first sets", "94.5%", f"{first_mean:.1f}%", first_mean >= 94.5),
        *phase_checks,
        planted_check,
    ]
    source = UCR_CREDIT if settings.data else "Synthetic series stand in for every set."
    page = f"""
# Accuracy on series

Test accuracy in percent, from one fit of each model. {source}
The columns for 1-NN DTW and MiniRocket are published figures, from the archive and from
M. Middlehurst, P. Schäfer and A. Bagnall, "Bake off redux".

The defaults were chosen by cross-validation within the training splits of these sets, all but
BasicMotions and Ionosphere. Earlier trials on their test splits suggested the kinds of feature, the
sigmoid cost and √σ scaling. So expect a little less on a new set.

Over the {len(every)} sets of the next three tables, the defaults average {ours:.1f} and
MiniRocket's column {published:.1f}.

## Varied sets

Spiky, unaligned, of unequal length, or with several channels; those are from A. Bagnall et al.,
"The UEA multivariate time series classification archive". They are given as they come, with their
padding and gaps. Where MiniRocket has no published figure, its column holds that of its nearest
kin: ROCKET for several channels, and otherwise the MultiRocket authors' variant, on a version of
the set with equal lengths and no gaps.

{others}

## Outlines, spectra and sensors

`statistics=False` is with `regularization=1`.

{first}

## A large set

{large}

## Unknown phase

Every training and test series of the outline sets is given a random circular shift.

{phases}

## Complex input

Ionosphere holds complex radar returns at 17 lags (V. Sigillito, UCI repository).

{complex_input(settings)}

## Planted features

`GMLVQ` on 30 standard normal features, of which three differ by 1 between the two classes.
Each figure is the mean of five draws.

{planted}
"""
    return Report(page, checks)
