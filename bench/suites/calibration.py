"""`probability=True` against scikit-learn's calibration of the same model."""

from functools import partial
from typing import Any

from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss
from sklearn.svm import SVC

import circlearn
from circlearn.folds import FOLDS

from ..harness import Check, Report, Settings, duration, race, table
from ..tables import Split, embed, load_split, synthetic

TABLES = (
    "wall",
    "continents",
    "temperature_beijing",
    "bike_sharing",
    "covertype_15k",
    "protein_ss",
)
MODELS: dict[str, dict[str, Any]] = {
    "DirectionalSVC": {"C": 1},
    "PegasosSVC": {},
    "WaveSVC": {"C": 1},
    "AsymmetricKernelSVC": {"C": 1},
}
ROWS = 4000


def splits(settings: Settings) -> list[Split]:
    rows = 400 if settings.quick else ROWS
    if settings.data is not None:
        return [load_split(settings.data, name, rows) for name in TABLES]
    X, y, periods = synthetic(2 * rows, classes=4)
    return [Split("synthetic", X[:rows], y[:rows], X[rows:], y[rows:], periods)]


def plain_svc(split: Split) -> tuple[str, ...]:
    train, test = (embed(X, split.periods, split.X_train) for X in (split.X_train, split.X_test))
    fit = partial(CalibratedClassifierCV(SVC(), cv=FOLDS, ensemble=False).fit, train, split.y_train)
    seconds, model = race({"fit": fit}, 1)["fit"]
    loss = log_loss(split.y_test, model.predict_proba(test))
    return split.name, "`SVC` on (cos, sin)", "", f"{loss:.3f}", "", duration(seconds)


def run(settings: Settings) -> Report:
    rows, margins = [], []
    for split in splits(settings):
        for name, options in MODELS.items():
            make = partial(getattr(circlearn, name), split.periods, class_weight=None, **options)
            models: dict[str, Any] = {
                "ours": make(probability=True),
                "peer": CalibratedClassifierCV(make(), cv=FOLDS, ensemble=False),
            }
            fits = {k: partial(m.fit, split.X_train, split.y_train) for k, m in models.items()}
            ours, peer = (timing.seconds for timing in race(fits, 3, 0.2).values())
            losses = [
                log_loss(split.y_test, m.predict_proba(split.X_test)) for m in models.values()
            ]
            margins.append(losses[1] - losses[0])
            cells = *(f"{loss:.3f}" for loss in losses), duration(ours), duration(peer)
            rows.append((split.name, f"`{name}`", *cells))
        rows.append(plain_svc(split))
    wins = sum(margin >= 0 for margin in margins)
    check = Check(
        "Log loss no worse than the peer's",
        "all",
        f"{wins} of {len(margins)}",
        min(margins) >= 0,
    )
    header = "Table", "Model", "Log loss", "Peer's log loss", "Fit", "Peer's fit"
    page = f"""# Probabilities

Each model with `probability=True`, against a peer,
`CalibratedClassifierCV(model, cv={FOLDS}, ensemble=False)`, on tables with more than two classes.
Both fit the same model, with a fixed penalty and `class_weight=None`, {FOLDS + 1} times, so their
times are alike. Our folds are runs of rows, and the peer's are stratified. [defaults](defaults.md)
times `probability=True` with `C="auto"`.

The last row of each table wraps scikit-learn's RBF `SVC` instead; it models interactions between
columns, which these four do not. There are at most {ROWS:,} training rows, and log loss is measured
on held-out rows.

{table(header, rows)}
"""
    return Report(page, [check])
