"""The experiment of Straat et al.: four scenarios on Plane, Symbols and Mallat."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from circlearn import FourierGMLVQ, plot

from ..harness import Report, Settings, table
from ..series import STRAAT_RECIPE, UCR_CREDIT, SeriesSplit, load_series

SETS = ("Plane", "Symbols", "Mallat")
SCENARIOS = ("time", "complex", "concatenated", "smoothed")
COUNTS = range(6, 52, 5)
EPOCHS, CURVE_COUNT = 250, 21


def model(scenario: str, count: int, epochs: int) -> Any:
    return FourierGMLVQ(count, representation=scenario, max_iter=epochs, **STRAAT_RECIPE)


def accuracies(split: SeriesSplit, scenario: str, epochs: int) -> list[float]:
    if scenario == "time":
        return [split.accuracy(model(scenario, 1, epochs))] * len(COUNTS)
    return [split.accuracy(model(scenario, count, epochs)) for count in COUNTS]


def draw_error_curves(split: SeriesSplit, epochs: int, training: Any, validation: Any) -> None:
    for scenario in SCENARIOS[:3]:
        fitted = model(scenario, CURVE_COUNT, epochs).fit(
            split.X_train, split.y_train, X_val=split.X_test, y_val=split.y_test
        )
        training.plot(100 * fitted.history_["error"], linewidth=1)
        validation.plot(100 * fitted.history_["validation_error"], linewidth=1)
    training.set(title=f"{split.name}, training", xlabel="Epoch", ylabel="Error, %")
    validation.set(title=f"{split.name}, validation", xlabel="Epoch", ylabel="Error, %")


def draw_interpretation(settings: Settings, epochs: int) -> float:
    """Plane's prototypes and relevances. Returns the correlation of the two relevance curves."""
    split = load_series(settings.data, "Plane")
    figure = Figure(figsize=(11, 5.5), layout="constrained")
    top, bottom = figure.subplots(2, 3)
    curves = []
    for column, (scenario, name) in enumerate(
        [("time", "in time"), ("complex", "back-transformed")]
    ):
        fitted = model(scenario, CURVE_COUNT, epochs).fit(split.X_train, split.y_train)
        shares = fitted.relevances_ if scenario == "time" else fitted.time_relevances_
        curves.append(shares / shares.sum())
        top[column].plot(fitted.time_prototypes_.T, linewidth=1)
        top[column].set(title=f"Prototypes, {name}", xlabel="Time step", ylabel="Value")
        bottom[column].plot(curves[-1])
        bottom[column].set(title=f"Relevances, {name}", xlabel="Time step", ylabel="Relevance")
        bottom[column].set_ylim(0, None)
    for label, magnitudes in zip(
        fitted.classes_[:2], np.abs(fitted.frequency_prototypes_), strict=False
    ):
        offset = 0.4 * len(top[2].containers) - 0.2
        top[2].bar(fitted.frequencies_ + offset, magnitudes, 0.4, label=f"class {label}")
    top[2].set(title="Two prototypes in Fourier space", xlabel="Coefficient", ylabel="Magnitude")
    top[2].legend()
    plot.relevances(fitted, "frequency", ax=bottom[2]).set_title("Relevances in Fourier space")
    figure.savefig(settings.figures / "straat_plane.png", dpi=90)
    return float(np.corrcoef(curves)[0, 1])


def run(settings: Settings) -> Report:
    epochs = 10 if settings.quick else EPOCHS
    figure = Figure(figsize=(10, 6), layout="constrained")
    top, bottom = figure.subplots(2, 3)
    rows = []
    for name, ax in zip(SETS, top, strict=True):
        split = load_series(settings.data, name)
        for scenario in SCENARIOS:
            found = accuracies(split, scenario, epochs)
            ax.plot(COUNTS, found, marker="" if scenario == "time" else ".", label=scenario)
            rows.append([split.name, scenario, *(f"{value:.1f}" for value in found)])
        ax.set(title=split.name, xlabel="Coefficients", ylabel="Validation accuracy, %")
    draw_error_curves(split, epochs, bottom[0], bottom[1])
    bottom[2].axis("off")
    bottom[2].legend(*top[0].get_legend_handles_labels(), loc="center", title="representation")
    figure.savefig(settings.figures / "straat.png", dpi=90)
    agreement = draw_interpretation(settings, epochs)
    page = f"""
# The published Fourier experiment

The four scenarios of M. Straat et al., "Prototypes and Matrix Relevance Learning in Complex Fourier
Space", with [their recipe](../series.md#the-published-recipe) and {epochs} waypoint epochs.
The error curves use {CURVE_COUNT} coefficients. The authors give no accuracy as a number.
{UCR_CREDIT if settings.data else ""}

![Accuracy by number of coefficients, and error curves](straat.png)

Validation accuracy in percent, by number of coefficients:

{table(["Set", "Scenario", *map(str, COUNTS)], rows)}

## Prototypes and relevances on Plane

The model trained in time, and the one trained on {CURVE_COUNT} complex coefficients.
Each relevance curve in time is scaled to a sum of 1. Their correlation is {agreement:.2f}.

![Prototypes and relevances, in time and in Fourier space](straat_plane.png)
"""
    return Report(page, [])
