"""Default FourierGMLVQ against aeon's MiniRocket classifier."""

from statistics import geometric_mean, mean

from circlearn import FourierGMLVQ
from circlearn.base import count_threads

from ..harness import Check, Report, Settings, duration, ratio, table
from ..series import UCR_CREDIT, UCR_SETS, load_series
from ..series_peers import Peer, absent, start_peer


def compare(peer: Peer, settings: Settings) -> tuple[str, list[Check]]:
    options = {"n_jobs": count_threads(None), "random_state": 0}
    peer.race(load_series(settings.data, "Coffee"), options, FourierGMLVQ())
    rows, gaps = [], []
    ratios: dict[str, list[float]] = {"fit": [], "predict": [], "one_row": []}
    for name in UCR_SETS[:2] if settings.quick else UCR_SETS:
        split = load_series(settings.data, name)
        theirs, ours = peer.race(split, options, FourierGMLVQ())
        row = [split.name]
        gaps.append(theirs["accuracy"] - ours["accuracy"])
        for call, found in ratios.items():
            found.append(theirs[call] / ours[call])
            row.append(f"{duration(theirs[call])} / {duration(ours[call])} = {ratio(found[-1])}")
        rows.append([*row, f"{theirs['accuracy']:.1f} / {ours['accuracy']:.1f}"])
    leads = {call: geometric_mean(found) for call, found in ratios.items()}
    checks = [
        Check(
            f"{call.capitalize()}, geometric mean",
            f"{goal}x",
            ratio(leads[call]),
            leads[call] >= goal,
        )
        for call, goal in (("fit", 4), ("predict", 20))
    ]
    summary = (
        f"The geometric means of the ratios are {ratio(leads['fit'])} for fitting and "
        f"{ratio(leads['predict'])} for predicting.\nMiniRocket's accuracy less ours is "
        f"{mean(gaps):+.1f} points on average, and {max(gaps):+.1f} at most."
    )
    header = ["Set", "Fit", "Predict the test split", "Predict one series", "Accuracy, %"]
    return f"Each cell is {peer.name} / circlearn.\n\n{table(header, rows)}\n\n{summary}", checks


def run(settings: Settings) -> Report:
    with start_peer("aeon") as peer:
        results, checks = (absent("aeon"), []) if peer is None else compare(peer, settings)
    page = f"""
# FourierGMLVQ against MiniRocket

Both use their defaults. These sets [helped to choose ours](series_accuracy.md).

Both use every core, and MiniRocket has compiled its kernels beforehand. Times are medians of up to
five runs; a run of over a second is not repeated. {UCR_CREDIT if settings.data else ""}

{results}

aeon needs an environment of its own, whose interpreter `AEON_PYTHON` names: `pip install aeon`.
"""
    return Report(page, checks)
