"""What `C="auto"` and `class_weight="auto"` achieve on real tables, and what they cost."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from lightgbm import LGBMClassifier
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss, roc_auc_score

from circlearn import DirectionalLogisticRegression, DirectionalSVC

from .. import raw_weather
from ..harness import Check, Report, Settings, duration, race, ratio, table
from ..peer_inputs import for_boosting
from ..tables import Frames, load_frames, table_names

FIXED_CS = [float(f"{10 ** (step / 2):.1g}") for step in range(-10, 5)]
LARGE_ROWS = 100_000
DRIFTING = "beijing_pm25"


class Accuracy(NamedTuple):
    name: str
    rows: int
    chosen: float
    default: float
    fixed: dict[float, float]  # by C

    @property
    def best(self) -> float:
        return max(self.fixed, key=self.fixed.__getitem__)

    def figures(self) -> list[float]:
        best = self.fixed[self.best]
        return [self.default, self.fixed[1], best, best - self.default]


def measure_accuracy(frames: Frames, Cs: list[float]) -> Accuracy:
    model = DirectionalSVC(frames.periods)
    default = frames.accuracy(model)
    fixed = {C: frames.accuracy(DirectionalSVC(frames.periods, C=C)) for C in Cs}
    return Accuracy(frames.name, len(frames.y_train), model.C_, default, fixed)


def against_fixed_costs(results: list[Accuracy], checks: list[Check]) -> str:
    def cells(figures: Any) -> list[str]:
        return [f"{figure:.2f}" for figure in figures]

    rows = [
        [
            each.name,
            f"{each.rows:,}",
            *cells(each.figures()),
            f"{each.chosen:g}",
            f"{each.best:g}",
        ]
        for each in results
    ]
    means = np.mean([each.figures() for each in results], axis=0)
    rows.append(["**Mean**", "", *cells(means), "", ""])
    title, gap = "Default accuracy below the best fixed C, mean", float(means[-1])
    checks.append(Check(title, "at most 0.5 points", f"{gap:.2f}", gap <= 0.5))
    header = ["Table", "Rows", "Default", "C = 1", "Best fixed C", "Shortfall", "`C_`", "Best C"]
    return table(header, rows)


def against_lightgbm(frames: Frames, checks: list[Check]) -> str:
    ours = frames.accuracy(DirectionalSVC(frames.periods))
    theirs = frames.accuracy(LGBMClassifier(verbose=-1))
    checks.append(Check(f"Default accuracy, {frames.name}", "77.5%", f"{ours:.2f}%", ours >= 77.5))
    return f"On {frames.name} the default scores {ours:.1f}%, and default LightGBM {theirs:.1f}%."


def time_fits(frames: Frames, with_boosting: bool) -> dict[str, float]:
    make = partial(DirectionalSVC, frames.periods)
    models = {"default": make(), "probability": make(probability=True)}
    if make().fit(frames.X_train, frames.y_train).rebalanced_.any():
        models["balanced"] = make(class_weight="balanced")
    fits = {name: partial(m.fit, frames.X_train, frames.y_train) for name, m in models.items()}
    if with_boosting:
        boosting = HistGradientBoostingClassifier(random_state=0)
        fits["boosting"] = partial(boosting.fit, for_boosting(frames).X_train, frames.y_train)
    return {name: timing.seconds for name, timing in race(fits, 3, patience=1.5).items()}


def fit_times(tables: list[Frames], large: list[str], checks: list[Check]) -> str:
    times = {frames.name: time_fits(frames, frames.name in large) for frames in tables}

    def over_default(fit: str) -> dict[str, float]:
        return {name: each[fit] / each["default"] for name, each in times.items() if fit in each}

    ratios = {fit: over_default(fit) for fit in ("probability", "balanced", "boosting")}
    for name, lead in ratios["boosting"].items():
        checks.append(Check(f"Fit against boosting, {name}", "3x", ratio(lead), lead >= 3))
    for title, costs in (
        ("`probability=True` over the default", ratios["probability"]),
        ("A rare class over balanced weights", {k: 1 / v for k, v in ratios["balanced"].items()}),
    ):
        if costs:
            name, worst = max(costs.items(), key=lambda item: item[1])
            checks.append(Check(f"{title}, worst", "1.5x", f"{worst:.2f}x, {name}", worst <= 1.5))

    def cell(name: str, fit: str) -> str:
        seconds = times[name].get(fit)
        return "" if seconds is None else f"{duration(seconds)} ({ratio(ratios[fit][name])})"

    rows = [
        [name, duration(each["default"]), *(cell(name, fit) for fit in ratios)]
        for name, each in times.items()
    ]
    header = ["Table", "Default", "`probability=True`", '`class_weight="balanced"`', "Boosting"]
    return table(header, rows)


def raw_files(cases: list[Frames], checks: list[Check]) -> str:
    rows = []
    for case in cases:
        models = (
            DirectionalSVC(case.periods, probability=True),
            DirectionalLogisticRegression(case.periods),
            DummyClassifier(),
        )
        chances = [m.fit(case.X_train, case.y_train).predict_proba(case.X_test) for m in models]
        aucs = [roc_auc_score(case.y_test, chance[:, 1]) for chance in chances[:2]]
        losses = [log_loss(case.y_test, chance) for chance in chances]
        rows.append(
            [case.name, f"{case.y_train.mean():.1%}", *(f"{x:.3f}" for x in (*aucs, *losses))]
        )
        least, most = aucs[1] - 0.02, 0.54 if case.name == raw_weather.ONE_YEAR else losses[2]
        checks += [
            Check(f"AUC, {case.name}", f"{least:.3f}", f"{aucs[0]:.3f}", aucs[0] >= least),
            Check(f"Log loss, {case.name}", f"{most:.3f}", f"{losses[0]:.3f}", losses[0] < most),
        ]
    header = ["Case", "Positive", "AUC", "Logistic's", "Log loss", "Logistic's", "A constant's"]
    return table(header, rows)


def run(settings: Settings) -> Report:
    names = table_names(settings.data)[:: 4 if settings.quick else 1]
    rows, Cs = (1000, FIXED_CS[::5]) if settings.quick else (None, FIXED_CS)
    tables = [load_frames(settings.data, name, rows) for name in names]
    cases = [] if settings.data is None else raw_weather.load_cases(settings.data)
    large = [frames.name for frames in tables if len(frames.y_train) > LARGE_ROWS]
    checks: list[Check] = []
    page = f"""# The defaults on real tables

`DirectionalSVC` is given each table's periods and nothing else. A table is a data frame in its own
row order, with its categories and gaps.

## The choice of C

Test accuracy in percent. The fixed values of C run from {Cs[0]:g} to {Cs[-1]:g} in half decades,
with the default class weights. The best of them is picked on the test rows, so no rule could be
expected to match it. The design of `C="auto"` was chosen on validation splits within these tables'
training rows, so other tables may show a larger shortfall.

Some tables are time series that are tested on random rows, such as wall and temperature_beijing.
Such a test rewards a model that memorises its neighbours in time, while `C="auto"` holds out whole
runs of rows, and so chooses for a later period.

{against_fixed_costs([measure_accuracy(frames, Cs) for frames in tables], checks)}

{against_lightgbm(load_frames(settings.data, DRIFTING, rows), checks)}

## Rare classes and probabilities on raw files

`probability=True` beside `DirectionalLogisticRegression`, and a constant that gives the training
rows' share of positives.

{raw_weather.METHOD}

{raw_files(cases, checks) if cases else "These cases need the data folder."}

## Time to fit

Each time includes the choice of C, and the brackets give it over the default's. Balanced weights
are timed where the default rebalanced a rare class. Default `HistGradientBoostingClassifier` is
timed on over {LARGE_ROWS:,} rows. It is another model with another accuracy: [newton](newton.md)
compares the two at equal accuracy.

{fit_times([*tables, *cases], large or [tables[0].name], checks)}
"""
    return Report(page, checks)
