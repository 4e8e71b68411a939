"""DirectionalClassifier and DirectionalRegressor against CatBoost and LightGBM, all by default."""

from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from .. import boosters
from ..harness import Check, Report, Settings, duration, race, ratio, table
from ..tables import Frames, load_frames, table_names

LARGE_ROWS = 100_000
OURS, CURVES, CAT, LIGHT = "circlearn", "circlearn, curves only", "CatBoost", "LightGBM"


class Result(NamedTuple):
    name: str
    rows: int
    has_classes: bool
    is_aside: bool
    losses: dict[str, float]
    seconds: dict[str, float]
    catch_up: float | None  # LightGBM's seconds to our loss
    predict_lead: float
    row_lead: float

    def loss_over(self, peer: str, own: str = OURS) -> float:
        return self.losses[own] / self.losses[peer]

    def lead_over(self, peer: str, own: str = OURS) -> float:
        return self.seconds[peer] / self.seconds[own]


def predict_lead(own: Any, peer: Any, X: Any, peer_X: Any) -> float:
    timings = race({OURS: partial(own.predict, X), LIGHT: partial(peer.predict, peer_X)}, 9, 0.05)
    return timings[LIGHT].seconds / timings[OURS].seconds


def one_row_lead(frames: Frames) -> float:
    """From an array, in which categories are numbers, after a fit to at most 5,000 rows."""
    step, names = len(frames.y_train) // 5000 + 1, list(frames.X_train)
    X, y = boosters.for_cat(frames.X_train).to_numpy(np.float64)[::step], frames.y_train[::step]
    periods = {names.index(name): period for name, period in frames.periods.items()}
    own = boosters.ours(frames).set_params(periods=periods).fit(X, y)
    return predict_lead(own, boosters.light(frames).fit(X, y), X[:1], X[:1])


def measure(frames: Frames, is_aside: bool, quick: bool) -> Result:
    X, y = frames.X_train, frames.y_train
    coded, few = boosters.for_cat(X), {"iterations": 20} if quick else {}
    fits = race(
        {
            OURS: partial(boosters.ours(frames).fit, X, y),
            CURVES: partial(boosters.ours(frames, interactions=None).fit, X, y),
            CAT: partial(boosters.cat(frames, **few).fit, coded, y),
            LIGHT: partial(boosters.light(frames).fit, X, y),
        },
        repeats=3,
        patience=0.7,
    )
    tests = {CAT: boosters.for_cat(frames.X_test)}
    losses = {
        name: boosters.held_out_loss(frames, fit.result, tests.get(name))
        for name, fit in fits.items()
    }
    catch_up = None
    if trees := boosters.trees_to_reach(frames, losses[OURS]):
        fit = partial(
            boosters.light(frames, n_estimators=trees).fit, *boosters.for_stopping(frames)
        )
        catch_up = race({LIGHT: fit}, 1)[LIGHT].seconds
    return Result(
        frames.name,
        len(y),
        boosters.has_classes(frames),
        is_aside,
        losses,
        {name: fit.seconds for name, fit in fits.items()},
        catch_up,
        predict_lead(fits[OURS].result, fits[LIGHT].result, frames.X_test, frames.X_test),
        one_row_lead(frames) if is_aside else np.nan,
    )


def table_row(each: Result) -> list[str]:
    return [
        each.name + " †" * each.is_aside,
        f"{each.rows:,}",
        f"{each.losses[OURS]:.4g}",
        *(f"{each.loss_over(peer):.2f}" for peer in (CAT, LIGHT)),
        *(duration(each.seconds[name]) for name in (OURS, CAT, LIGHT)),
        "never" if each.catch_up is None else duration(each.catch_up),
        ratio(each.predict_lead),
    ]


def mean_row(title: str, results: list[Result]) -> list[str]:
    return [
        f"{title} ({len(results)})",
        *(
            f"{geometric_mean(each.loss_over(peer) for each in results):.3f}"
            for peer in (CAT, LIGHT)
        ),
        f"{geometric_mean(each.loss_over(CAT, CURVES) for each in results):.3f}",
        ratio(geometric_mean(each.lead_over(CAT) for each in results)),
        f"{geometric_mean(each.lead_over(LIGHT) for each in results):.2f}x",
        ratio(geometric_mean(each.predict_lead for each in results)),
    ]


def draw(results: list[Result], path: Path) -> None:
    figure = Figure((7, 4.2), layout="constrained")
    axes = figure.subplots()
    for place, name in enumerate((OURS, CURVES, LIGHT, CAT)):
        times = [1 / each.lead_over(CAT, name) for each in results]
        losses, colour = [each.loss_over(CAT, name) for each in results], f"C{place}"
        axes.scatter(times, losses, 12, colour, alpha=0.45)
        axes.scatter(
            geometric_mean(times),
            geometric_mean(losses),
            160,
            colour,
            edgecolor="black",
            label=name,
        )
    axes.set(xscale="log", yscale="log", title="Each table, and the geometric means")
    axes.set(xlabel="Fit time over CatBoost's", ylabel="Test loss over CatBoost's")
    axes.set_yticks([0.5, 0.7, 1, 1.5, 2, 3], ["0.5", "0.7", "1", "1.5", "2", "3"])
    axes.tick_params(axis="y", which="minor", labelleft=False)
    axes.legend()
    figure.savefig(path, dpi=110)


def check(results: list[Result]) -> list[Check]:
    def at_most(measure: str, values: list[float], limit: float, worst: bool = False) -> Check:
        value = max(values, default=np.nan) if worst or not values else geometric_mean(values)
        return Check(measure, f"at most {limit}", f"{value:.3f}", value <= limit)

    def at_least(measure: str, values: list[float], goal: float) -> Check:
        value = geometric_mean(values) if values else np.nan
        return Check(measure, f"{goal}x", ratio(value), value >= goal)

    numbers = [each.loss_over(CAT) for each in results if not each.has_classes]
    classes = {
        peer: [each.loss_over(peer) for each in results if each.has_classes]
        for peer in (CAT, LIGHT)
    }
    large = [each for each in results if each.rows > LARGE_ROWS]
    return [
        at_most("RMSE over CatBoost's", numbers, 0.98),
        at_most("The same, worst table", numbers, 1.08, worst=True),
        *(at_most(f"Log loss over {peer}'s", classes[peer], 0.99) for peer in classes),
        at_most("Log loss over CatBoost's, worst table", classes[CAT], 1.15, worst=True),
        at_least("Fit against CatBoost", [each.lead_over(CAT) for each in results], 5),
        at_most(
            "Fit time over LightGBM's, large tables",
            [1 / each.lead_over(LIGHT) for each in large],
            2,
        ),
        at_least(
            "Curves against LightGBM, large tables",
            [each.lead_over(LIGHT, CURVES) for each in large],
            2,
        ),
        at_least("Predict against LightGBM", [each.predict_lead for each in results], 3),
        at_least(
            "One row against LightGBM", [each.row_lead for each in results if each.is_aside], 1
        ),
    ]


def run(settings: Settings) -> Report:
    names = list(
        dict.fromkeys(table_names(settings.data) + table_names(settings.data, "regression"))
    )
    results = []
    for place, name in enumerate(names[:3] + names[-2:] if settings.quick else names):
        frames = load_frames(settings.data, name, 500 if settings.quick else None)
        results.append(measure(frames, place % 3 == 2 or settings.data is None, settings.quick))
    draw(results, settings.figures / "boosting.png")
    means = [
        mean_row(f"{title}, {part}", chosen)
        for title, has_classes in (("Log loss", True), ("RMSE", False))
        for part, asides in (
            ("all", (False, True)),
            ("set aside", (True,)),
            ("the others", (False,)),
        )
        if (
            chosen := [
                each
                for each in results
                if each.has_classes == has_classes and each.is_aside in asides
            ]
        )
    ]
    large = [each for each in results if each.rows > LARGE_ROWS]
    curves = ", ".join(f"{ratio(each.lead_over(LIGHT, CURVES))} on {each.name}" for each in large)
    row_lead = geometric_mean(each.row_lead for each in results if each.is_aside)
    wins = {peer: sum(each.loss_over(peer) < 1 for each in results) for peer in (CAT, LIGHT)}
    losses = ["Loss over CatBoost's", "Over LightGBM's"]
    leads = ["Fit against CatBoost", "Against LightGBM", "Predict against LightGBM"]
    times = ["Fit", "CatBoost", "LightGBM", "LightGBM to our loss", "Predict against LightGBM"]
    page = f"""# The self-tuning models against boosting

`DirectionalClassifier`, `DirectionalRegressor`, CatBoost and LightGBM with their defaults, on each
table as a data frame. The peers get angles as plain numbers, and categories as categories. Every
third table, marked †, was set aside before any default was chosen. The others chose the defaults,
by validation within their training rows. The means are geometric.

{table(["Tables", *losses, "Curves only, over CatBoost's", *leads], means)}

Of the {len(results)} tables, our loss is below CatBoost's on {wins[CAT]},
and below LightGBM's on {wins[LIGHT]}.

![Test loss against fit time](boosting.png)

{table(["Table", "Rows", "Our loss", *losses, *times], map(table_row, results))}

"LightGBM to our loss" is the fit time of the fewest trees that reach our test loss. It is "never"
if early stopping, on the last tenth of the training rows, ends the search first. A table that is
tested on random rows of a time series rewards memorising, which our folds are made to prevent.
magic and kin8nm are simulated.

With `interactions=None`, the fit against LightGBM's is {curves or "untimed"}.
On the tables set aside, one row from an array is predicted {ratio(row_lead)} as fast as by
LightGBM."""
    return Report(page, check(results))
