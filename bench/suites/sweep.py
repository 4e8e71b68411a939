"""Every public estimator and function through each call, beside a peer, one factor at a time."""

import compileall
import gc
import statistics
import subprocess
import sys
import warnings
from collections import defaultdict
from pathlib import Path

from sklearn.exceptions import ConvergenceWarning

import circlearn

from ..harness import Check, Report, Settings, duration, table
from ..sweep_data import SHAPES, Shape
from ..sweep_estimators import Subject, subjects
from ..sweep_functions import on_base_case, on_tables
from ..sweep_timing import Pair, Result, compare

# For each (name, call), the result on each case.
type Results = dict[tuple[str, str], dict[str, Result]]

QUICK_ROWS = 300
NOTICEABLE = 0.1  # seconds
SCORED = ("Base", "200 rows", "Million rows", "200 angles", "30 classes")
FUNCTION_ROWS = 20_000  # a kernel matrix with a million rows would take gigabytes
TIMED_IMPORT = """
import time, sklearn.base, sklearn.metrics, sklearn.model_selection
start = time.perf_counter()
from circlearn import {}
print(time.perf_counter() - start)
"""
METHOD = """\
The base case has 20,000 rows, 4 angles, 2 numbers and 2 classes, in a NumPy array. Each other
case changes one thing; those with 200 angles and 30 classes have 2,000 and 3,000 rows. LVQ and
the series transformers get series instead: 32 values long, 8 for "1 angle" and 512 for "200
angles". The data is synthetic, and comes from a generator that no other suite uses. A model
that is asked about one row was fitted on 200.

A cell gives our time, and how many times as long the peer took. Peers get (cos, sin) columns,
made inside their time. A peer without a call runs its nearest, such as `decision_function` for
`predict_proba`. With 30 classes `SGDClassifier` runs one against one, as `PegasosSVC` does.

**≥** marks a peer that was given fewer rows, with its time scaled up in proportion. That
flatters `SVC` and the others whose time grows faster. Each side runs after a pause, at least five
times or for a second, and gives its median. A ratio near 1 can fall on either side. Both sides have
their default settings, so they do unlike work and reach unlike accuracies, which the table of peers
gives. This page looks for calls that are slow for their kind, and ranks no libraries. For the same
problem solved by the fastest peers, see [smo](smo.md), [newton](newton.md) and
[lvq_speed](lvq_speed.md)."""


UNEQUAL_WORK = """\
Read each with [both errors](#peers). The self-tuning models and the default `DirectionalSVC`
validate inside `fit`, which takes a dozen or more trials; their peers fit once, untuned.
Two other peers do less than we do. With 200 angles, `SGDClassifier` stops far above the objective
that `PegasosSVC` reaches, and `NeighborhoodComponentsAnalysis` stops after one step because its
gradient has vanished. "Any shift" tries every shift of a series, and its peer none."""


def import_seconds(names: str, repeats: int) -> float:
    compileall.compile_dir(Path(circlearn.__file__).parent, quiet=2)  # as an installer does
    command = [sys.executable, "-c", TIMED_IMPORT.format(names)]
    return statistics.median(float(subprocess.check_output(command)) for _ in range(repeats))


def sweep_estimators(shapes: dict[str, Shape], results: Results) -> str:
    """Fills `results`, and returns the table of peers."""
    listed, errors = subjects(), {}
    for subject in listed:  # first calls import and allocate
        list(Pair(subject, Shape(rows=QUICK_ROWS)).measure())
    gc.freeze()  # or a collection that walks all the imported modules lands in one timing
    for case, shape in shapes.items():
        for subject in listed:
            if shape.rows <= subject.rows:
                pair = Pair(subject, shape)
                for call, result in pair.measure():
                    results[subject.name, call][case] = result
                if case in SCORED and "predict" in subject.calls:
                    errors[subject.name, case] = pair.errors()

    def describe(subject: Subject) -> list[str]:
        peer = subject.peer
        scored = (errors.get((subject.name, case), "") for case in SCORED)
        return [subject.name, peer.name, f"{peer.rows:,}", *scored]

    header = ["Estimator", "Peer", "Peer's rows, at most", *SCORED]
    return table(header, map(describe, listed))


def sweep_functions(shapes: dict[str, Shape], results: Results) -> str:
    """Fills `results`, and returns the table of baselines."""
    for function in on_base_case(Shape(rows=QUICK_ROWS)):
        function.ours(), function.theirs()
    baselines = {}
    for case, shape in shapes.items():
        if shape.rows <= FUNCTION_ROWS:
            for function in [*on_tables(shape), *(on_base_case(shape) if case == "Base" else ())]:
                results[function.name, ""][case] = compare(
                    function.ours,
                    function.theirs,
                    patience=1.0 if function.name.startswith("plot.") else 0.05,
                )
                baselines[function.name] = function.baseline
    return table(["Function", "Baseline"], baselines.items())


def cell(result: Result | None) -> str:
    if result is None:
        return ""
    gain = f"{'≥' * result.is_scaled}{float(f'{result.gain:.2g}'):g}x"
    return f"{duration(result.seconds)}, {gain if result.gain >= 1 else f'**{gain}**'}"


def grid(results: Results, cases: list[str]) -> str:
    rows = [
        [f"{name}: `{call}`" if call else f"`{name}`", *(cell(found.get(case)) for case in cases)]
        for (name, call), found in results.items()
        if found.keys() & cases
    ]
    return table(["Call", *cases], rows)


def small_costs(results: Results, repeats: int) -> tuple[str, list[Check]]:
    svc = results["DirectionalSVC", "predict"]["1 row"].peer_seconds
    one_row = max(
        found["1 row"].seconds for (_, call), found in results.items() if call == "predict"
    )
    title = "The slowest `predict` of one row from an array"
    checks = [Check(title, f"`SVC`'s {duration(svc)}", duration(one_row), one_row <= svc)]
    for names in ("DirectionalSVC", "*"):
        seconds = import_seconds(names, repeats)
        title = f"`from circlearn import {names}`, after scikit-learn"
        checks.append(Check(title, "100 ms", duration(seconds), seconds < 0.1))
    return table(["Call", "Time"], [(check.measure, check.measured) for check in checks]), checks


def slowest(results: Results) -> str:
    cells = [
        (result, f"{name} `{call}`" if call else f"`{name}`", case)
        for (name, call), found in results.items()
        for case, result in found.items()
        if result.gain < 1
    ]
    return table(
        ["Call", "Case", "Ours", "Peer"],
        [
            [call, case, cell(result), "≥" * result.is_scaled + duration(result.peer_seconds)]
            for result, call, case in sorted(cells, key=lambda each: each[0].gain)
        ],
    )


def run(settings: Settings) -> Report:
    shapes = SHAPES
    if settings.quick:
        few = ("Base", "1 row", "30 classes", "pandas", "polars")
        shapes = {
            case: SHAPES[case]._replace(rows=min(SHAPES[case].rows, QUICK_ROWS)) for case in few
        }
    results: Results = defaultdict(dict)
    with warnings.catch_warnings():
        # Some peers stop at their own limits on steps. A warning of ours still shows.
        warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn")
        peers, baselines = sweep_estimators(shapes, results), sweep_functions(shapes, results)
    frames = [case for case, shape in shapes.items() if shape.library != "numpy"]
    costs, checks = small_costs(results, 1 if settings.quick else 3)
    every = [result for found in results.values() for result in found.values()]
    least = min(result.gain for result in every)
    checks.append(Check("The slowest call against its peer", "1x", f"{least:.2f}x", least >= 1))
    slow = sum(result.gain < 1 / 1.5 and result.seconds > NOTICEABLE for result in every)
    checks.append(Check("Noticeable calls over 1.5x slower", "0", f"{slow}", not slow))
    faster = sum(result.gain < 1 for result in every)
    sections = [
        "# Speed of every call",
        METHOD,
        costs,
        "## Where a peer is faster",
        f"In {faster} of the {len(every)} cells.",
        slowest(results),
        UNEQUAL_WORK,
        "## Arrays",
        grid(results, [case for case in shapes if case not in frames]),
        "## Data frames",
        grid(results, frames),
        "## Peers",
        "Errors on new rows, ours and the peer's: the share of wrong classes, RMSE or mean arc.",
        peers,
        baselines,
    ]
    return Report("\n\n".join(sections), checks)
