"""The experiment of Straat et al.: four scenarios on Plane, Symbols and Mallat."""

from typing import Any

from matplotlib.figure import Figure

from circlearn import FourierGMLVQ

from ..harness import Report, Settings, table
from ..series import SLIDES_RECIPE, UCR_CREDIT, SeriesSplit, load_series

SETS = ("Plane", "Symbols", "Mallat")
SCENARIOS = ("time", "complex", "concatenated", "smoothed")
COUNTS = range(6, 52, 5)
EPOCHS, CURVE_COUNT = 250, 21


def model(scenario: str, count: int, epochs: int) -> Any:
    return FourierGMLVQ(count, representation=scenario, max_iter=epochs, **SLIDES_RECIPE)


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
    figure.savefig(settings.figures / "slides.png", dpi=90)
    page = f"""
# The published Fourier experiment

The four scenarios of M. Straat et al., "Prototypes and Matrix Relevance Learning in Complex Fourier
Space", with [their recipe](../series.md#the-published-recipe) and {epochs} waypoint epochs.
The error curves use {CURVE_COUNT} coefficients. The slides give no accuracy as a number.
{UCR_CREDIT if settings.data else ""}

![Accuracy by number of coefficients, and error curves](slides.png)

Validation accuracy in percent, by number of coefficients:

{table(["Set", "Scenario", *map(str, COUNTS)], rows)}
"""
    return Report(page, [])
