"""Curves and surfaces against the Explainable Boosting Machine, which fits the same kind of sum."""

from functools import partial
from statistics import geometric_mean

from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

from circlearn.base import count_threads

from .. import boosters
from ..harness import Check, Report, Settings, duration, race, ratio, table
from ..tables import load_frames

# The five shortest tables with at most 25 columns and a number or two classes as their label.
TABLES = ("ebay_auctions", "sarcos_torque", "kin8nm", "seoul_bikes", "disulfides")


def run(settings: Settings) -> Report:
    rows, losses, leads = [], [], []
    for name in TABLES[:1] if settings.quick else TABLES:
        frames = load_frames(settings.data, name, 200 if settings.quick else None)
        has_classes = boosters.has_classes(frames)
        peer = ExplainableBoostingClassifier if has_classes else ExplainableBoostingRegressor
        models = {
            "ours": boosters.ours(frames, interactions="pairs"),
            "peer": peer(n_jobs=count_threads(None)),
        }
        fits = {
            key: partial(model.fit, frames.X_train, frames.y_train) for key, model in models.items()
        }
        ours, theirs = (timing.seconds for timing in race(fits, patience=1).values())
        own, other = (boosters.held_out_loss(frames, model) for model in models.values())
        losses.append(own / other)
        leads.append(theirs / ours)
        rows.append(
            [
                frames.name,
                f"{own:.4g}",
                f"{other:.4g}",
                duration(ours),
                duration(theirs),
                ratio(leads[-1]),
            ]
        )
    wins, lead = sum(loss < 1 for loss in losses), geometric_mean(leads)
    page = f"""# Curves and surfaces against the Explainable Boosting Machine

`interactions="pairs"` against `interpret`'s defaults, on the five shortest tables that have at most
25 columns and a number or two classes as their label. The loss is RMSE or log loss on the test
rows. All but kin8nm, which is simulated, helped to choose our defaults.

{table(["Table", "Our loss", "Its loss", "Our fit", "Its fit", "Speed"], rows)}"""
    checks = [
        Check("A lower loss", "on every table", f"{wins} of {len(rows)}", wins == len(rows)),
        Check("Fit, geometric mean", "100x", ratio(lead), lead >= 100),
    ]
    return Report(page, checks)
