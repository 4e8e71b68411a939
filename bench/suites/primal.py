"""PegasosSVC, WaveSVC and AsymmetricKernelSVC against their peers."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import SGDClassifier
from sklearn.svm import SVC

from circlearn import AsymmetricKernelSVC, DirectionalSVC, PegasosSVC, WaveSVC
from circlearn.base import Floats
from circlearn.columns import Table, fit_columns, take_rows
from circlearn.svm.wave import random_starts

from ..harness import Check, Report, Settings, duration, race, ratio, table
from ..numpy_steps import asymmetric_steps, triangle_steps
from ..peer_inputs import BOOSTING_LEVELS, for_boosting
from ..tables import Frames, Split, embed, load_frames, load_split, table_names

ALPHA = 1e-4
DENSE_ROWS = 6000
ACCURACY_ROWS = 20_000


def title(split: Split | Frames) -> str:
    return f"{split.name}, {len(split.y_train):,} rows"


def thinned(split: Split, rows: int) -> Split:
    """With evenly spaced training rows, since a table may be sorted by class."""
    count = len(split.y_train)
    kept = np.linspace(0, count - 1, min(rows, count), dtype=int)
    return split._replace(X_train=split.X_train[kept], y_train=split.y_train[kept])


def signs_and_table(split: Split) -> tuple[Floats, Table]:
    return 2.0 * split.y_train - 1, fit_columns(split.X_train, split.periods, "standard")[1]


def pegasos(splits: list[Split], checks: list[Check]) -> str:
    rows = []
    for split in splits:
        X, y = split.X_train, split.y_train
        features = embed(X, split.periods, X)
        make = partial(PegasosSVC, split.periods, alpha=ALPHA, class_weight=None)
        fits: dict[str, Any] = {
            "ours": partial(make().fit, X, y),
            "one thread": partial(make(n_jobs=1).fit, X, y),
            "peer": partial(SGDClassifier(alpha=ALPHA, random_state=0).fit, features, y),
            "averaged": partial(
                SGDClassifier(alpha=ALPHA, random_state=0, average=True).fit, features, y
            ),
        }
        timings = race(fits, patience=1.5)
        objectives = {}
        for name, (_, model) in timings.items():
            scores = model.decision_function(X if isinstance(model, PegasosSVC) else features)
            norm = (model.coef_**2).sum() + np.sum(getattr(model, "harmonic_coef_", 0) ** 2)
            objectives[name] = np.maximum(0, 1 - (2 * y - 1) * scores).mean() + ALPHA / 2 * norm
        C = 1 / (ALPHA * len(y))
        exact = DirectionalSVC(split.periods, kernel="cosine", C=C, class_weight=None).fit(X, y)
        cells = [f"{duration(timings[k].seconds)} ({objectives[k]:.5f})" for k in fits]
        rows.append((title(split), *cells, f"{ALPHA * exact.objective_[0]:.5f}"))
        speed = (
            min(timings[k].seconds for k in ("peer", "averaged")) / timings["one thread"].seconds
        )
        met = speed >= 5 and objectives["ours"] <= min(objectives["peer"], objectives["averaged"])
        what = f"`PegasosSVC` on one thread, {title(split)}"
        checks.append(Check(what, "5x, objective no worse", ratio(speed), bool(met)))
    header = (
        "Table",
        "`PegasosSVC`",
        "One thread",
        "`SGDClassifier`",
        "With `average=True`",
        "Optimum",
    )
    return table(header, rows)


def numpy_wave(split: Split, steps: int) -> float:
    signs, columns = signs_and_table(split)
    start = random_starts(columns, 2, np.random.RandomState(0))[0]
    without_asymmetries = np.r_[start[: -1 - len(split.periods)], start[-1]]
    return triangle_steps(columns, signs, without_asymmetries, steps)


def waves(splits: list[Split], checks: list[Check]) -> str:
    rows = []
    for split in splits:
        steps = 500 if len(split.y_train) < 100_000 else 250
        make = partial(WaveSVC, split.periods, C=1, class_weight=None, max_iter=steps)
        fits: dict[str, Any] = {
            "ours": partial(make(init="random").fit, split.X_train, split.y_train),
            "default": partial(make().fit, split.X_train, split.y_train),
            "peer": partial(numpy_wave, split, steps),
        }
        ours, default, peer = race(fits, patience=1.5).values()
        objectives = ours.result.objective_[0], default.result.objective_[0], peer.result
        cells = zip((ours, default, peer), objectives, strict=True)
        rows.append((title(split), steps, *(f"{duration(t.seconds)} ({o:,.1f})" for t, o in cells)))
        speed = peer.seconds / ours.seconds
        met = speed >= 10 and objectives[0] <= 1.001 * objectives[2]
        checks.append(Check(f"`WaveSVC`, {title(split)}", "10x NumPy", ratio(speed), bool(met)))
    return table(("Table", "Steps", '`init="random"`', "Default start", "NumPy"), rows)


def numpy_asymmetric(split: Split, start: AsymmetricKernelSVC, steps: int) -> float:
    signs, columns = signs_and_table(split)
    support = take_rows(columns, start.pair_support_[0])
    point = np.r_[start.pair_dual_coef_[0][0], start.intercept_]
    return asymmetric_steps(columns, signs, support, point, steps, start.stiffness)


def asymmetric(splits: list[Split], checks: list[Check]) -> str:
    rows = []
    for whole in splits:
        few = thinned(whole, DENSE_ROWS)
        for split in (few, whole) if len(whole.y_train) > DENSE_ROWS else (few,):
            make = partial(AsymmetricKernelSVC, split.periods, C=1, class_weight=None)
            model, start = make(max_iter=100), make(max_iter=0)
            fits: dict[str, Any] = {
                "start": partial(start.fit, split.X_train, split.y_train),
                "ours": partial(model.fit, split.X_train, split.y_train),
            }
            if split is few:
                fits["peer"] = partial(numpy_asymmetric, split, start, model.max_iter)
            timings = race(fits, 3, 1.0)
            seconds, peer = timings["ours"].seconds, "too large"
            if split is few:
                peer = f"{duration(timings['peer'].seconds)} ({timings['peer'].result:,.1f})"
                speed = timings["peer"].seconds / seconds
                met = speed >= 10 and model.objective_[0] <= 1.001 * timings["peer"].result
                what = f"`AsymmetricKernelSVC`, {title(split)}"
                checks.append(Check(what, "10x NumPy", ratio(speed), bool(met)))
            first = f"{duration(timings['start'].seconds)} ({start.objective_[0]:,.1f})"
            rows.append(
                (title(split), first, f"{duration(seconds)} ({model.objective_[0]:,.1f})", peer)
            )
    return table(("Table", "Exact start", "Start and 100 steps", "NumPy, steps only"), rows)


def fine_tuning(settings: Settings, checks: list[Check]) -> str:
    rows, changes = [], []
    for name in table_names(settings.data):
        split = load_frames(settings.data, name, 1000 if settings.quick else ACCURACY_ROWS)
        split = for_boosting(split)  # the asymmetric model makes a column of each level
        plain: dict[str, Any] = {"C": 1, "class_weight": None}
        before = split.accuracy(DirectionalSVC(split.periods, kernel="triangle", **plain))
        after = split.accuracy(AsymmetricKernelSVC(split.periods, **plain))
        changes.append(after - before)
        rows.append((title(split), f"{before:.2f}", f"{after:.2f}", f"{after - before:+.2f}"))
    worst = min(changes)
    checks.append(
        Check("Worst change from the triangle start", "-0.5 points", f"{worst:+.2f}", worst >= -0.5)
    )
    return table(("Table", "Triangle kernel", "`AsymmetricKernelSVC`", "Change"), rows)


def prediction(split: Split, checks: list[Check]) -> str:
    X, y, periods = split.X_train, split.y_train, split.periods
    features, frame = embed(X, periods, X), pd.DataFrame(X).add_prefix("x")
    named = {f"x{column}": period for column, period in periods.items()}
    entries: dict[str, tuple[Any, Any]] = {}
    for make in (PegasosSVC, WaveSVC, AsymmetricKernelSVC):
        entries[f"`{make.__name__}`"] = make(periods).fit(X, y), X
    entries["`PegasosSVC`, frame"] = PegasosSVC(named).fit(frame, y), frame
    entries["`SGDClassifier`"] = SGDClassifier(random_state=0).fit(features, y), features
    few = thinned(split, 200)
    entries["`SVC` of 200 rows"] = SVC().fit(embed(few.X_train, periods, X), few.y_train), features
    sizes = 1, 200, len(y)
    timings = [
        race({k: partial(m.predict, rows[:size]) for k, (m, rows) in entries.items()}, 101, 0.1)
        for size in sizes
    ]
    slowest = max(timing.seconds for timing in list(timings[0].values())[:3])
    speed = timings[0]["`SVC` of 200 rows"].seconds / slowest
    checks.append(
        Check("One row from an array, slowest model", "1x `SVC`", ratio(speed), speed >= 1)
    )
    rows = [(name, *(duration(timing[name].seconds) for timing in timings)) for name in entries]
    return table(("Model", *(f"{size:,}" for size in sizes)), rows)


def run(settings: Settings) -> Report:
    splits = [
        load_split(settings.data, "magic", 1000 if settings.quick else None),
        load_split(None, "synthetic", 2000 if settings.quick else 500_000),
    ]
    checks: list[Check] = []
    page = f"""# Primal and asymmetric models

Times of `fit`, with the objective reached in brackets; lower is better. Ours include reading the
table. The scikit-learn peers are handed finished (cos, sin) features, outside their time.
Every fit has `class_weight=None` and, but for Pegasos, C = 1.

## Pegasos

Every model has `alpha={ALPHA:g}` and its default stopping rule. The optimum is the exact solver's.

{pegasos(splits, checks)}

## Triangle wave

NumPy takes the same steps from the same random start, in double precision. The default start is
the exact cosine model, and its time is included.

{waves(splits, checks)}

## Asymmetric kernel

NumPy takes the same steps on two dense matrices of rows by support vectors, and is given the start.

{asymmetric(splits, checks)}

Held-out accuracy in percent, with the {BOOSTING_LEVELS} commonest levels of a category:

{fine_tuning(settings, checks)}

## Prediction

Times of `predict` on {splits[0].name}, by the number of rows.

{prediction(splits[0], checks)}
"""
    return Report(page, checks)
