"""`probability=True` against scikit-learn's calibration of the same model."""

from functools import partial
from typing import Any

from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss

import circlearn

from ..harness import Settings, duration, race, ratio, table, targets
from ..tables import Split, load_split, synthetic

TABLES = (
    "wall",
    "continents",
    "temperature_beijing",
    "bike_sharing",
    "covertype_15k",
    "protein_ss",
)
MODELS = ("DirectionalSVC", "PegasosSVC", "WaveSVC", "AsymmetricKernelSVC")
ROWS = 4000


def splits(settings: Settings) -> list[Split]:
    rows = 400 if settings.quick else ROWS
    if settings.data is not None:
        return [load_split(settings.data, name, rows) for name in TABLES]
    X, y, periods = synthetic(2 * rows, classes=4)
    return [Split("synthetic", X[:rows], y[:rows], X[rows:], y[rows:], periods)]


def run(settings: Settings) -> str:
    rows, margins, speeds = [], [], []
    for split in splits(settings):
        for name in MODELS:
            make = partial(getattr(circlearn, name), split.periods)
            models: dict[str, Any] = {
                "ours": make(probability=True),
                "peer": CalibratedClassifierCV(make(), ensemble=False),
            }
            fits = {k: partial(m.fit, split.X_train, split.y_train) for k, m in models.items()}
            ours, peer = (timing.seconds for timing in race(fits, 3, 0.2).values())
            losses = [
                log_loss(split.y_test, m.predict_proba(split.X_test)) for m in models.values()
            ]
            margins.append(losses[1] - losses[0])
            speeds.append(peer / ours)
            cells = *(f"{loss:.3f}" for loss in losses), duration(ours), duration(peer)
            rows.append((split.name, f"`{name}`", *cells))
    wins = sum(margin >= 0 for margin in margins)
    check = "Log loss no worse than the peer's", "all", f"{wins} of {len(rows)}", wins == len(rows)
    header = "Table", "Model", "Log loss", "Peer's log loss", "Fit", "Peer's fit"
    return f"""# Probabilities

Each model with `probability=True`, against a peer, `CalibratedClassifierCV(model, ensemble=False)`,
on the tables with more than two classes. Both fit the model six times. There are at most {ROWS:,}
training rows, and log loss is measured on held-out rows. The peer takes {ratio(min(speeds))} to
{ratio(max(speeds))} our time.

{table(header, rows)}

## Targets

{targets([check])}
"""
