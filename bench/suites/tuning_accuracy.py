"""The accuracy of DirectionalSVCCV's defaults, beside gradient boosting and a tuned SVC."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import GridSearchCV

from circlearn import DirectionalSVCCV

from ..harness import Check, Report, Settings, table
from ..peer_inputs import BOOSTING_LEVELS, ONE_HOT_LEVELS, embedding, for_boosting
from ..tables import Frames, load_frames, table_names
from .smo import fastest_peer

SVC_TUNING_ROWS = 4000
SVC_ROWS = 20_000


def tuned_svc_accuracy(split: Frames) -> float:
    _, svc = fastest_peer()
    encoder = embedding(split).fit(split.X_train)
    train, test = (encoder.transform(X).astype(np.float32) for X in (split.X_train, split.X_test))
    order = np.random.default_rng(0).permutation(len(train))
    tuning, fitting = np.sort(order[:SVC_TUNING_ROWS]), np.sort(order[:SVC_ROWS])
    gammas = [step / float(train.var(axis=0).sum()) for step in (0.25, 1, 4, 16)]
    grid = {"C": [0.1, 1, 10, 100], "gamma": gammas}
    search = GridSearchCV(svc(), grid, cv=3, refit=False)
    search.fit(train[tuning], split.y_train[tuning])
    model = svc(**search.best_params_).fit(train[fitting], split.y_train[fitting])
    return 100 * float(np.mean(model.predict(test) == split.y_test))


def measure(split: Frames) -> tuple[list[float], dict[str, Any]]:
    """The three accuracies, and our choice."""
    ours, boosting = DirectionalSVCCV(split.periods), HistGradientBoostingClassifier(random_state=0)
    scores = [split.accuracy(ours), for_boosting(split).accuracy(boosting)]
    return [*scores, tuned_svc_accuracy(split)], dict(ours.best_params_)


def run(settings: Settings) -> Report:
    names = table_names(settings.data)
    rows, accuracies = [], []
    for name in names[::5] if settings.quick else names:
        split = load_frames(settings.data, name, 300 if settings.quick else None)
        scores, params = measure(split)
        accuracies.append(scores)
        chosen = ", ".join(
            value if isinstance(value, str) else f"{key}={value:g}" for key, value in params.items()
        )
        sizes = f"{len(split.y_train):,} / {len(split.y_test):,}"
        rows.append([split.name, sizes, *best_in_bold(accuracies[-1]), chosen])
    means = np.mean(accuracies, axis=0).tolist()
    rows.append(["Mean", "", *best_in_bold(means), ""])

    header = ["Table", "Rows, train / test", "`DirectionalSVCCV`", "Boosting", "Tuned `SVC`"]
    over_boosting, over_svc = (means[0] - mean for mean in means[1:])
    checks = [
        Check(
            "Mean against boosting", "within 1 point", f"{over_boosting:+.2f}", over_boosting >= -1
        ),
        Check("Mean against the tuned `SVC`", "ahead", f"{over_svc:+.2f}", over_svc > 0),
    ]
    page = f"""# Tuning: accuracy

Test accuracy in percent, on one split of each table. `DirectionalSVCCV` and
`HistGradientBoostingClassifier` run with their defaults; boosting takes only the {BOOSTING_LEVELS}
commonest levels of a category.

The RBF `SVC` is scikit-learn-intelex's where that is installed. It gets each angle's cosine and
sine, up to {ONE_HOT_LEVELS} one-hot columns for a category, and the other columns standardised,
with the mean in their gaps. Its C and γ are the best of 16 pairs in three folds of up to
{SVC_TUNING_ROWS:,} rows, and it is then fitted to up to {SVC_ROWS:,} rows.

{table([*header, "Our choice"], rows)}
"""
    return Report(page, checks)


def best_in_bold(accuracies: list[float]) -> list[str]:
    return [f"**{each:.1f}**" if each == max(accuracies) else f"{each:.1f}" for each in accuracies]
