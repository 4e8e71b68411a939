"""The directional SVM paper's protocol for its ten models, beside its Tables 1 to 3.

BENCH_PAPER_FULL=1 runs 30 splits of everything and tunes the networks, which takes days.
BENCH_PAPER_CACHE=folder keeps finished splits there, so that a run can be stopped and resumed.
"""

import os
from typing import NamedTuple

import joblib
import numpy as np

from circlearn.base import Floats

from ..harness import Check, Report, Settings, table
from ..paper_figures import MODELS, PUBLISHED
from ..paper_protocol import score_split
from ..tables import read_table, synthetic

NETWORKS = ("rMLP", "dMLP")


class Trial(NamedTuple):
    name: str
    in_paper: str
    rebuilt: bool  # close enough to the paper's table to be compared with it
    splits: tuple[int, ...]  # for each of MODELS
    epochs: int | None  # of the networks, untuned; None tunes them


FEW = (3, 3, 1, 3, 3, 3, 3, 3, 1, 1)
TRIALS = (
    Trial("magic", "MAGIC", True, (30,) * 8 + (2, 2), 30),
    Trial("arrhythmia", "Arrhythmia", True, (30,) * 8 + (10, 10), 100),
    Trial("wall", "Wall", False, FEW, 30),
    Trial("continents", "Continents", False, FEW, 30),
    Trial("online_news", "OnlineNews", False, FEW, 10),
    Trial("temperature_beijing", "Temperature1", False, FEW, 30),
)


def plan(settings: Settings) -> list[Trial]:
    if settings.quick or settings.data is None:
        return [Trial("synthetic", "MAGIC", False, (1,) * 10, 2 if settings.quick else 30)]
    if os.environ.get("BENCH_PAPER_FULL"):
        return [trial._replace(splits=(30,) * 10, epochs=None) for trial in TRIALS]
    return list(TRIALS)


def measure(trial: Trial, settings: Settings) -> list[Floats]:
    """For each model, splits by (accuracy, macro F1)."""
    if trial.name == "synthetic" or settings.data is None:
        X, y, periods = synthetic(150 if settings.quick else 2000)
    else:
        X, y, periods = read_table(settings.data, trial.name)
    score = joblib.Memory(os.environ.get("BENCH_PAPER_CACHE"), verbose=0).cache(score_split)
    results = []
    for model, splits in zip(MODELS, trial.splits, strict=True):
        epochs = trial.epochs if model in NETWORKS else None
        tasks = (joblib.delayed(score)(model, X, y, periods, s, epochs) for s in range(splits))
        results.append(np.array(joblib.Parallel(-1)(tasks)))
    return results


def section(trial: Trial, results: list[Floats]) -> str:
    rows = []
    for position, (model, scores) in enumerate(zip(MODELS, results, strict=True)):
        cells = []
        for values, published in zip(scores.T, PUBLISHED.values(), strict=True):
            spread = f" ± {values.std(ddof=1):.1f}" if len(values) > 1 else ""
            mean, deviation = published[trial.in_paper][position]
            cells += [f"{values.mean():.2f}{spread}", f"{mean:.2f} ± {deviation}"]
        rows.append((model, len(scores), *cells))
    heading = trial.name if trial.rebuilt else f"{trial.name}, a stand-in for {trial.in_paper}"
    networks = (
        "are tuned" if trial.epochs is None else f"run at most {trial.epochs} epochs, untuned"
    )
    header = "Model", "Splits", "Accuracy", "Paper", "Macro F1", "Paper"
    return f"## {heading}\n\nThe networks {networks}.\n\n{table(header, rows)}"


def compare(trial: Trial, results: list[Floats]) -> list[Check]:
    checks = []
    for column, (name, published) in enumerate(PUBLISHED.items()):
        figures = zip(MODELS, results, published[trial.in_paper], strict=True)
        short = [m for m, scores, (mean, sd) in figures if scores[:, column].mean() < mean - sd]
        measured = f"all but {', '.join(short)}" if short else "all ten models"
        checks.append(Check(f"{name} on {trial.name}", "paper's mean - 1 sd", measured, not short))
    return checks


def run(settings: Settings) -> Report:
    measured = [(trial, measure(trial, settings)) for trial in plan(settings)]
    sections = "\n\n".join(section(*pair) for pair in measured)
    checks = [c for trial, results in measured if trial.rebuilt for c in compare(trial, results)]
    page = f"""# The paper's protocol

Section 9 of D. Pernes, K. Fernandes and J. S. Cardoso, "Directional Support Vector Machines":
min-max scaling, one-vs-one, and C and κ chosen on its grids by an inner stratified 3-fold search.
Each split tests on a stratified fifth of the rows. Figures are percentages, with the standard
deviation over splits. [The paper's page](../paper.md) says where we differ.

Only magic and arrhythmia are rebuilt closely enough to compare. A stand-in has other rows or
columns than the paper's table, so the paper's figures beside it are context and no more.

{sections}
"""
    return Report(page, checks)
