"""DirectionalClassifier's time and memory against the number of rows."""

from functools import partial
from itertools import pairwise

from circlearn import DirectionalClassifier

from ..harness import Check, Report, Settings, duration, race, ratio, table
from ..memory import peak_extra_megabytes
from ..tables import synthetic


def run(settings: Settings) -> Report:
    rows, times, checks = [], [], []
    for size in (1000, 10_000) if settings.quick else (100_000, 1_000_000, 10_000_000):
        X, y, periods = synthetic(size)
        # An interaction, so that the model keeps its surfaces and joint term.
        y = y ^ ((X[:, 2] < 180) & (X[:, 4] > 0.5))
        model = DirectionalClassifier(periods)
        times.append(race({"fit": partial(model.fit, X, y)}, 3, 2)["fit"].seconds)
        used, allowed = (
            peak_extra_megabytes(DirectionalClassifier(periods), X, y),
            3 * X.nbytes / 1e6 + 300,
        )
        rows.append(
            [f"{size:,}", duration(times[-1]), f"{X.nbytes / 1e6:,.0f} MB", f"{used:,.0f} MB"]
        )
        checks.append(
            Check(
                f"Memory at {size:,} rows", f"{allowed:,.0f} MB", f"{used:,.0f} MB", used <= allowed
            )
        )
    for before, after in pairwise(times):
        checks.append(
            Check("Ten times the rows", "at most 12x", ratio(after / before), after <= 12 * before)
        )
    page = f"""# The self-tuning models on long tables

Default `DirectionalClassifier` on a synthetic table of four angles and two numbers, with two
classes and one interaction. The memory is the fit's peak beyond the table itself.

{table(["Rows", "Fit", "Table", "Extra memory"], rows)}"""
    return Report(page, checks)
