"""The Newton solver against boosting, and against other solvers of the same problems."""

import warnings
from statistics import geometric_mean
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from circlearn import DirectionalSVC

from ..harness import Check, Report, Settings, Timing, duration, race, ratio, table
from ..tables import Split, embed, load_split


def lead(timings: dict[str, Timing]) -> float:
    return timings["peer"].seconds / timings["ours"].seconds


def times(timings: dict[str, Timing]) -> list[str]:
    return [
        duration(timings["ours"].seconds),
        duration(timings["peer"].seconds),
        ratio(lead(timings)),
    ]


def race_fits(split: Split, options: dict[str, Any], peer: Any) -> dict[str, Timing]:
    model = DirectionalSVC(split.periods, **options)
    return race(
        {"ours": lambda: model.fit(split.X_train, split.y_train), "peer": peer},
        repeats=3,
        patience=4,
    )


def against_boosting(split: Split) -> tuple[list[str], float, float]:
    fits = race_fits(
        split,
        {},
        lambda: HistGradientBoostingClassifier(random_state=0).fit(split.X_train, split.y_train),
    )
    predictions = race(
        {
            "ours": lambda: fits["ours"].result.predict(split.X_test),
            "peer": lambda: fits["peer"].result.predict(split.X_test),
        },
        patience=1,
    )
    accuracy = " / ".join(
        f"{np.mean(timing.result == split.y_test):.1%}" for timing in predictions.values()
    )
    row = [
        f"{split.name}, {len(split.y_train):,} rows",
        *times(fits),
        ratio(lead(predictions)),
        accuracy,
    ]
    return row, lead(fits), lead(predictions)


def triangle_gram(split: Split) -> Any:
    X = split.X_train
    linear = embed(X, split.periods, X)[:, 2 * len(split.periods) :]
    gram = linear @ linear.T
    for column, period in split.periods.items():
        turns = X[:, column] / period % 1
        for start in range(0, len(X), 8):  # in pieces that stay in the cache
            gram[start : start + 8] += (
                np.abs(4 * np.abs(turns[start : start + 8, None] - turns) - 2) - 1
            )
    return gram


def against_precomputed(split: Split) -> tuple[dict[str, Timing], str, bool]:
    def peer() -> tuple[Any, Any]:
        gram = triangle_gram(split)
        return SVC(kernel="precomputed").fit(gram, split.y_train), gram

    fits = race_fits(split, {"kernel": "triangle"}, peer)
    model, gram = fits["peer"].result
    beta = np.zeros(len(gram))
    beta[model.support_] = model.dual_coef_[0]
    excess = fits["ours"].result.objective_[0] / (np.abs(beta).sum() - beta @ gram @ beta / 2) - 1
    return fits, f"our objective {excess:+.0e} from its dual", abs(excess) < 2e-5


def against_linear(split: Split, C: float) -> tuple[dict[str, Timing], str, bool]:
    features = embed(split.X_train, split.periods, split.X_train)
    peer = LinearSVC(loss="hinge", C=C, random_state=0)
    fits = race_fits(split, {"kernel": "cosine", "C": C}, lambda: peer.fit(features, split.y_train))
    hinge = np.maximum(1 - (2 * split.y_train - 1) * peer.decision_function(features), 0)
    excess = (
        fits["ours"].result.objective_[0] / (np.square(peer.coef_).sum() / 2 + C * hinge.sum()) - 1
    )
    return fits, f"our objective {excess:+.0e} from its own", excess <= 0


def against_nystroem(split: Split) -> tuple[dict[str, Timing], str, bool]:
    train, test = (embed(X, split.periods, split.X_train) for X in (split.X_train, split.X_test))
    features = Nystroem(gamma=1 / train.var(axis=0).sum(), n_components=400, random_state=0)
    peer = make_pipeline(features, LinearSVC(loss="hinge", C=10, random_state=0))
    options = {"kernel": "joint_von_mises", "n_landmarks": 400, "C": 10}
    fits = race_fits(split, options, lambda: peer.fit(train, split.y_train))
    ours, theirs = (
        fits["ours"].result.score(split.X_test, split.y_test),
        peer.score(test, split.y_test),
    )
    return fits, f"accuracy {ours:.1%} / {theirs:.1%}", ours > theirs - 0.005


def run(settings: Settings) -> Report:
    def load(name: str, rows: int) -> Split:
        return load_split(settings.data, name, rows // 40 if settings.quick else rows)

    beijing = load("beijing_pm25", 328_115)
    splits = [beijing, load("protein_ss", 432_288), load("synthetic", 1_000_000)]
    rows, fits, predictions = zip(*map(against_boosting, splits), strict=True)
    mean = geometric_mean(fits)
    checks: list[Check] = [
        Check("Fit against boosting, geometric mean", "2x", ratio(mean), mean >= 2),
        Check("Fit against boosting, worst case", "0.7x", ratio(min(fits)), min(fits) >= 0.7),
        Check(
            "Predict against boosting, worst case",
            "10x",
            ratio(min(predictions)),
            min(predictions) >= 10,
        ),
    ]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Liblinear", ConvergenceWarning)
        contests = [
            (
                "`triangle`, 20,000 rows, against `SVC` and building its matrix",
                100,
                against_precomputed(load("beijing_pm25", 20_000)),
            ),
            ("`cosine`, C = 1, against `LinearSVC`", 10, against_linear(beijing, 1)),
            ("`cosine`, C = 100, against `LinearSVC`", 100, against_linear(beijing, 100)),
            (
                "400 landmarks, 200,000 rows, C = 10, against `Nystroem` and `LinearSVC`",
                10,
                against_nystroem(load("beijing_pm25", 200_000)),
            ),
        ]
    same_problem = [
        [title, *times(timings), quality] for title, _, (timings, quality, _) in contests
    ]
    for title, goal, (timings, _, as_good) in contests:
        checks.append(
            Check(title, f"{goal}x", ratio(lead(timings)), as_good and lead(timings) >= goal)
        )
    page = f"""# Summed kernels by Newton's method

Default `DirectionalSVC` against default `HistGradientBoostingClassifier`. The default kernel is a
sum of one curve a column, so boosting is more accurate where columns interact.

{table(["Table", "circlearn", "Boosting", "Fit", "Predict", "Accuracy, ours / boosting"], rows)}

Other solvers of the same problems, on {beijing.name}:

{table(["Problem", "circlearn", "Peer", "Fit", "Quality"], same_problem)}"""
    return Report(page, checks)
