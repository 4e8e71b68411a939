"""Fit time and memory against the number of rows."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.svm import SVC

from circlearn import CircularEncoder, DirectionalSVC

from ..harness import Check, Report, Settings, duration, race, ratio, table
from ..memory import peak_extra_megabytes
from ..tables import embed, synthetic
from .smo import fastest_peer

OURS, PLAIN = "circlearn DirectionalSVC", "The same, C = 1"


def our_models(periods: dict[int, float]) -> dict[str, DirectionalSVC]:
    return {OURS: DirectionalSVC(periods), PLAIN: DirectionalSVC(periods, C=1, class_weight=None)}


def fit_times(rows: int) -> dict[str, float]:
    """Each peer stops at the size beyond which it would take minutes."""
    X, y, periods = synthetic(rows)
    fits: dict[str, Callable[[], Any]] = {
        name: partial(model.fit, X, y) for name, model in our_models(periods).items()
    }
    if rows <= 1_000_000:
        fits["HistGradientBoostingClassifier"] = lambda: HistGradientBoostingClassifier().fit(X, y)
    if rows <= 30_000:
        embedded = embed(X, periods, X)
        single = embedded.astype("float32")
        name, peer = fastest_peer()
        fits[f"{name} (RBF)"] = lambda: peer().fit(single, y)
        fits["SVC (RBF)"] = lambda: SVC().fit(embedded, y)
    timings = race(fits, repeats=3, patience=8 if rows > 1_000_000 else 2)
    return {name: timing.seconds for name, timing in timings.items()}


def time_reading(rows: int) -> tuple[str, Check]:
    X, y, _ = synthetic(rows)
    points = np.array(["N", "NE", "E", "SE", "S", "SW", "W", "NW"])
    seconds = 86_400 * (np.arange(rows) % 3650 + X[:, 0] / 360)
    frame = pd.DataFrame(
        {
            "time": pd.to_datetime(seconds.astype(np.int64), unit="s", utc=True).tz_convert(
                "Europe/Lisbon"
            ),
            "wind": points[(X[:, 1] // 45).astype(int)],
            "speed": X[:, 4],
        }
    )
    timings = race(
        {
            "read": lambda: CircularEncoder({"wind": 360}).fit(frame),
            "fit": lambda: DirectionalSVC({"wind": 360}).fit(frame, y),
        }
    )
    read, rest = timings["read"].seconds, timings["fit"].seconds - timings["read"].seconds
    title = f"Reading {rows:,} rows of zoned timestamps and compass points"
    text = f"{title} takes {duration(read)};\nthe rest of that fit takes {duration(rest)}."
    return text, Check(
        title, f"the rest of the fit, {duration(rest)}", duration(read), read <= rest
    )


def draw(seconds: dict[int, dict[str, float]], path: Path) -> None:
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for name in seconds[min(seconds)]:
        sizes = [rows for rows in seconds if name in seconds[rows]]
        width = 3 if name == OURS else 1.5
        axes.loglog(
            sizes, [seconds[rows][name] for rows in sizes], "o-", label=name, linewidth=width
        )
    axes.set(xlabel="training rows (4 angles, 2 linear columns)", ylabel="fit time, seconds")
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)


def run(settings: Settings) -> Report:
    large = [10**power for power in ((3, 4, 5) if settings.quick else (5, 6, 7))]
    sizes = large if settings.quick else [1000, 3000, 10_000, 30_000, *large]
    seconds = {rows: fit_times(rows) for rows in sizes}
    draw(seconds, settings.figures / "scaling.png")
    checks, peaks = [], []
    for fewer, more in pairwise(large):
        growth = seconds[more][PLAIN] / seconds[fewer][PLAIN]
        checks.append(
            Check(f"Time, {fewer:,} to {more:,} rows", "at most 13x", ratio(growth), growth <= 13)
        )
    for rows in large[1:]:
        X, y, periods = synthetic(rows)
        found = {name: peak_extra_megabytes(m, X, y) for name, m in our_models(periods).items()}
        peak, allowed = found[PLAIN], 4 * X.nbytes / 1e6 + 100
        peaks.append([f"{rows:,}", *(f"{mb:,.0f} MB" for mb in (X.nbytes / 1e6, *found.values()))])
        checks.append(
            Check(
                f"Peak extra memory, {rows:,} rows",
                f"{allowed:.0f} MB",
                f"{peak:.0f} MB",
                peak <= allowed,
            )
        )
    reading, reading_check = time_reading(large[1])
    checks.append(reading_check)
    names = list(seconds[sizes[0]])
    body = [
        [f"{rows:,}", *(duration(found[name]) if name in found else "" for name in names)]
        for rows, found in seconds.items()
    ]
    page = f"""# Fit time against rows

Every model has its default parameters, so their accuracies differ, and ours includes the choice of
C. "C = 1" also has `class_weight=None`, and shows the solver alone. The table is synthetic: four
continuous, partly correlated angles and two linear columns. Its label depends on a sum of one curve
a column, which suits our default kernel.

![Fit time against rows](scaling.png)

{table(["Rows", *names], body)}

{table(["Rows", "The table", "Peak extra memory, defaults", "C = 1"], peaks)}

{reading}"""
    return Report(page, checks)
