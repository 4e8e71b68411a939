"""GMLVQ and GLVQ against sklvq, with the same optimiser, steps and real features."""

from statistics import geometric_mean
from typing import Any

import numpy as np

from circlearn import GLVQ, GMLVQ

from ..harness import Check, Report, Settings, duration, ratio, table
from ..series import UCR_CREDIT, SeriesSplit, load_series
from ..series_peers import Peer, absent, start_peer

HARMONICS = 21
CASES = [
    *(("GMLVQ", "waypoint", name) for name in ("Symbols", "Plane", "SwedishLeaf", "Adiac")),
    *(("GMLVQ", "waypoint", name) for name in ("NonInvasiveFetalECGThorax1", "FordA", "Crop")),
    *(("GMLVQ", solver, name) for solver in ("lbfgs", "sgd") for name in ("Plane", "FordA")),
    *((kind, "waypoint", name) for kind in ("GLVQ", "LGMLVQ") for name in ("Plane", "FordA")),
]


def real_features(split: SeriesSplit) -> SeriesSplit:
    train, test = (
        np.ascontiguousarray(np.fft.rfft(X.astype(float))[:, 1 : HARMONICS + 1]).view(float)
        for X in (split.X_train, split.X_test)
    )
    mean, spread = train.mean(axis=0), train.std(axis=0)
    return split._replace(X_train=(train - mean) / spread, X_test=(test - mean) / spread)


def contestants(kind: str, solver: str, steps: int) -> tuple[dict[str, Any], Any]:
    """The options of sklvq's model, and ours."""
    # Our SGD steps are 0.01 for each feature and 0.003.
    sizes = [0.02 * HARMONICS, 0.003] if solver == "sgd" else [1.0, 2.0]
    schedule = {"max_runs": steps, "step_size": 1.0 if kind == "GLVQ" else sizes}
    solver_type, solver_params = {
        "waypoint": ("waypoint-gradient-descent", {**schedule, "k": 5}),
        "sgd": ("steepest-gradient-descent", {**schedule, "batch_size": 1}),
        "lbfgs": ("lbfgs", {"options": {"maxiter": steps, "ftol": 0, "gtol": 0}}),
    }[solver]
    theirs = {
        "model": kind,
        "activation_type": "identity",
        "solver_type": solver_type,
        "solver_params": solver_params,
        "random_state": 0,
    }
    ours = GLVQ() if kind == "GLVQ" else GMLVQ(relevance="local" if kind == "LGMLVQ" else "full")
    return theirs, ours.set_params(
        solver=solver,
        max_iter=steps,
        tol=0,
        activation="identity",
        regularization=0,
        random_state=0,
    )


def compare(peer: Peer, settings: Settings) -> tuple[str, list[Check]]:
    rows, fits, headline, gaps = [], [], [], []
    for kind, solver, name in CASES[:2] if settings.quick else CASES:
        split, steps = real_features(load_series(settings.data, name)), 5 if solver == "sgd" else 50
        theirs, ours = peer.race(split, *contestants(kind, solver, steps))
        fits.append(theirs["fit"] / ours["fit"])
        gaps.append(ours["accuracy"] - theirs["accuracy"])
        if (kind, solver) == ("GMLVQ", "waypoint"):
            headline.append(fits[-1])
        rows.append(
            [
                f"{kind}, {steps} × {solver}",
                split.name,
                f"{len(split.X_train):,}",
                duration(theirs["fit"]),
                duration(ours["fit"]),
                ratio(fits[-1]),
                ratio(theirs["predict"] / ours["predict"]),
                f"{theirs['accuracy']:.1f}",
                f"{ours['accuracy']:.1f}",
            ]
        )
    header = ["Model", "Set", "Rows", peer.name, "circlearn", "Fit", "Predict", "% sklvq", "% ours"]
    checks = [
        Check(f"Fit, geometric mean, {which}", "30x", ratio(mean), mean >= 30)
        for which, mean in (
            ("GMLVQ by waypoint", geometric_mean(headline)),
            ("all rows", geometric_mean(fits)),
        )
    ]
    checks.append(Check("Fit, slowest row", "2x", ratio(min(fits)), min(fits) >= 2))
    gap = float(np.mean(gaps))
    checks.append(Check("Mean accuracy less sklvq's", "−1 point or more", f"{gap:+.1f}", gap >= -1))
    summary = (
        f"The geometric mean of the fit ratios is {ratio(geometric_mean(fits))}, and "
        f"{ratio(geometric_mean(headline))} for GMLVQ by waypoint.\n"
        f"Our mean accuracy differs from sklvq's by {gap:+.1f} points."
    )
    return f"{table(header, rows)}\n\n{summary}", checks


def run(settings: Settings) -> Report:
    with start_peer("sklvq") as peer:
        results, checks = (absent("sklvq"), []) if peer is None else compare(peer, settings)
    page = f"""
# LVQ against sklvq

Both libraries get the z-scored real and imaginary parts of {HARMONICS} harmonics, one prototype per
class, the identity activation, no penalty, and the same optimiser, first step sizes and number of
epochs. LGMLVQ is `relevance="local"`. Times are medians of up to five runs; a run of over a second
is not repeated. {UCR_CREDIT if settings.data else ""}

{results}

sklvq needs an environment of its own, whose interpreter `SKLVQ_PYTHON` names:
`pip install sklvq==0.1.2 numpy==1.23.5 scipy==1.10.1 scikit-learn==1.3.2`.
"""
    return Report(page, checks)
