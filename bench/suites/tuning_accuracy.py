"""The accuracy of DirectionalSVCCV's defaults, beside gradient boosting and a tuned SVC."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from circlearn import DirectionalSVCCV

from ..harness import Check, Report, Settings, table
from ..tables import Split, catalog, embed, load_split

SVC_TUNING_ROWS = 4000
SVC_ROWS = 20_000


def tuned_svc_accuracy(split: Split) -> float:
    train, test = (embed(X, split.periods, split.X_train) for X in (split.X_train, split.X_test))
    order = np.random.default_rng(0).permutation(len(train))
    tuning, fitting = np.sort(order[:SVC_TUNING_ROWS]), np.sort(order[:SVC_ROWS])
    gammas = np.array([0.25, 1, 4, 16]) / train.var(axis=0).sum()
    grid = {"C": [0.1, 1, 10, 100], "gamma": gammas}
    search = GridSearchCV(SVC(), grid, cv=3, refit=False, n_jobs=-1)
    search.fit(train[tuning], split.y_train[tuning])
    model = SVC(**search.best_params_).fit(train[fitting], split.y_train[fitting])
    return float(model.score(test, split.y_test))


def measure(split: Split) -> tuple[list[float], dict[str, Any]]:
    """The three accuracies, and our choice."""
    ours, boosting = DirectionalSVCCV(split.periods), HistGradientBoostingClassifier(random_state=0)
    scores = [
        model.fit(split.X_train, split.y_train).score(split.X_test, split.y_test)
        for model in (ours, boosting)
    ]
    return [*scores, tuned_svc_accuracy(split)], ours.best_params_


def run(settings: Settings) -> Report:
    names = list(catalog(settings.data)) if settings.data else ["synthetic"]
    rows, accuracies = [], []
    for name in names[:1] if settings.quick else names:
        split = load_split(settings.data, name, 300 if settings.quick else None)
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
    over_boosting, over_svc = (100 * (means[0] - mean) for mean in means[1:])
    checks = [
        Check(
            "Mean against boosting", "within 1 point", f"{over_boosting:+.2f}", over_boosting >= -1
        ),
        Check("Mean against the tuned `SVC`", "ahead", f"{over_svc:+.2f}", over_svc > 0),
    ]
    page = f"""# Tuning: accuracy

Test accuracy in percent, on one split of each table. `DirectionalSVCCV` and
`HistGradientBoostingClassifier` run with their defaults. The RBF `SVC` gets each angle's cosine and
sine and the standardised other columns. Its C and γ are the best of 16 pairs in three folds of up
to {SVC_TUNING_ROWS:,} rows, and it is then fitted to up to {SVC_ROWS:,} rows.

{table([*header, "Our choice"], rows)}
"""
    return Report(page, checks)


def best_in_bold(accuracies: list[float]) -> list[str]:
    return [
        f"**{100 * each:.1f}**" if each == max(accuracies) else f"{100 * each:.1f}"
        for each in accuracies
    ]
