"""How close `solver="auto"` comes to the faster solver."""

from functools import partial
from typing import Any

from circlearn import DirectionalSVC

from ..harness import Check, Report, Settings, race, ratio, table
from ..tables import Split, load_split

TABLES = [
    "arrhythmia",
    "magic",
    "protein_ss",
    "beijing_pm25",
    "online_news",
    "covertype_15k",
    "wall",
    "bike_sharing",
]
VARIANTS: dict[str, dict[str, Any]] = {
    "C = 1": {},
    "C = 10": {"C": 10},
    "piecewise": {"linear_kernel": "piecewise"},
    "cosine": {"kernel": "cosine"},
    "von_mises": {"kernel": "von_mises"},
}


def regret(split: Split, options: dict[str, Any]) -> tuple[str, float]:
    fits = {
        solver: partial(
            DirectionalSVC(
                split.periods, solver=solver, class_weight=None, **{"C": 1, **options}
            ).fit,
            split.X_train,
            split.y_train,
        )
        for solver in ("auto", "smo", "newton")
    }
    timings = race(fits, repeats=9, patience=0.04)
    chosen = timings["auto"].result.solver_
    return chosen, timings[chosen].seconds / min(timings["smo"].seconds, timings["newton"].seconds)


def run(settings: Settings) -> Report:
    rows, regrets = [], []
    for name in TABLES[: 2 if settings.quick else None]:
        for size in (100, 344) if name == "arrhythmia" else (100, 500, 3000):
            split = load_split(settings.data, name, size)
            found = [regret(split, options) for options in VARIANTS.values()]
            regrets += [factor for _, factor in found]
            cells = [
                solver if factor == 1 else f"{solver}, {ratio(factor)}" for solver, factor in found
            ]
            rows.append([f"{split.name}, {size:,} rows", *cells])
    close = sum(factor <= 1.5 for factor in regrets)
    checks = [
        Check(
            "Cases within 1.5x of the faster solver",
            f"{len(regrets)}",
            f"{close}",
            close == len(regrets),
        ),
        Check("Worst case", "1.5x", ratio(max(regrets)), max(regrets) <= 1.5),
    ]
    page = f"""# The choice of solver

The solver that `solver="auto"` picks and, where the other was faster, by how much.
Classes are unweighted, and C is 1 unless the column says otherwise.

{table(["Table", *VARIANTS], rows)}"""
    return Report(page, checks)
