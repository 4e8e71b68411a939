"""How FourierGMLVQ's time grows, and what a single row costs."""

from functools import partial
from typing import Any

from sklearn.svm import SVC

from circlearn import GMLVQ, ChebyshevTransformer, FourierGMLVQ, FourierTransformer

from ..harness import Check, Report, Settings, duration, race, ratio, table
from ..series import synthetic_series

EPOCHS = 20
CALLS = ("predict", "predict_proba", "transform")


def growth(quick: bool) -> tuple[str, list[Check]]:
    few = 500 if quick else 10_000
    sizes = [(few // 10, 128), (few, 128), (10 * few, 128), (few // 10, 1000), (few // 10, 10_000)]
    rows, fits, accuracy = [], {}, {}
    for cases, length in sizes:
        X, y = synthetic_series(cases + 500, length)
        model, train = FourierGMLVQ(max_iter=EPOCHS, tol=0), X[:cases]
        calls = {name: partial(getattr(model, name), train) for name in CALLS}
        times = race({"fit": partial(model.fit, train, y[:cases]), **calls}, repeats=3, patience=2)
        fits[cases, length] = times["fit"].seconds
        accuracy[length] = 100 * model.score(X[cases:], y[cases:])
        rows.append([f"{cases:,}", f"{length:,}", *(duration(t.seconds) for t in times.values())])
    factor, long = fits[10 * few, 128] / fits[few, 128], accuracy[10_000]
    checks = [
        Check(f"Fit, {10 * few:,} series over {few:,}", "12x at most", ratio(factor), factor <= 12),
        Check("Accuracy at length 10,000", "95%", f"{long:.1f}%", long >= 95),
    ]
    times_table = table(["Series", "Length", "fit", *CALLS], rows)
    return f"{times_table}\n\nHeld-out accuracy at length 10,000 is {long:.1f}%.", checks


def small_calls(quick: bool) -> tuple[str, list[Check]]:
    columns, worst = {}, 0.0
    for classes in (2, 30):
        X, y = synthetic_series(600, classes=classes)
        models: list[Any] = [
            SVC(),
            GMLVQ(),
            FourierGMLVQ(),
            FourierTransformer(),
            ChebyshevTransformer(),
        ]
        for count in (1, 200):
            calls = {
                f"{type(model).__name__}.{call}": partial(getattr(model, call), X[:count])
                for model in [model.fit(X, y) for model in models]
                for call in ("predict", "decision_function", "transform")
                if hasattr(model, call)
            }
            times = race(calls, repeats=5 if quick else 201, patience=0.3)
            columns[f"{classes} classes, {count} series"] = times
            if count == 1:
                worst = max(
                    worst, times["FourierGMLVQ.predict"].seconds / times["SVC.predict"].seconds
                )
    lines = [
        [name, *(duration(times[name].seconds) for times in columns.values())] for name in calls
    ]
    check = Check("Predict one series, time over SVC's", "1x at most", f"{worst:.2f}x", worst <= 1)
    return table(["Call", *columns], lines), [check]


def run(settings: Settings) -> Report:
    large, growth_checks = growth(settings.quick)
    small, small_checks = small_calls(settings.quick)
    page = f"""
# FourierGMLVQ at small and large sizes

Synthetic series of four classes, with defaults but for a fixed {EPOCHS} epochs.

{large}

Small calls, on models fitted to 600 series of length 128:

{small}
"""
    return Report(page, growth_checks + small_checks)
