"""The Newton solver against boosting, and against other solvers of the same problems."""

import warnings
from functools import partial
from statistics import geometric_mean
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from circlearn import DirectionalSVC

from ..harness import Check, Report, Settings, Timing, duration, race, ratio, table
from ..tables import Split, embed, load_split

MOST_ROUNDS = 100
boosting = partial(HistGradientBoostingClassifier, random_state=0)


def lead(timings: dict[str, Timing]) -> float:
    return timings["peer"].seconds / timings["ours"].seconds


def times(timings: dict[str, Timing]) -> list[str]:
    return [
        duration(timings["ours"].seconds),
        duration(timings["peer"].seconds),
        ratio(lead(timings)),
    ]


def race_fits(split: Split, options: dict[str, Any], peer: Any) -> dict[str, Timing]:
    model = DirectionalSVC(split.periods, class_weight=None, **options)
    return race(
        {"ours": lambda: model.fit(split.X_train, split.y_train), "peer": peer},
        repeats=3,
        patience=3,
    )


def fewest_rounds(split: Split, accuracy: float) -> int | None:
    """Of boosting, to reach this test accuracy."""
    model = boosting(max_iter=MOST_ROUNDS, early_stopping=False).fit(split.X_train, split.y_train)
    stages = enumerate(model.staged_predict(split.X_test), 1)
    return next((n for n, labels in stages if np.mean(labels == split.y_test) >= accuracy), None)


class Boosted(NamedTuple):
    rows: list[list[str]]
    fit_lead: float  # over default boosting
    predict_lead: float


def against_boosting(split: Split) -> Boosted:
    ours = DirectionalSVC(split.periods).fit(split.X_train, split.y_train)
    models = {"circlearn": ours, "Boosting": boosting()}
    if rounds := fewest_rounds(split, ours.score(split.X_test, split.y_test)):
        models[f"Boosting, `max_iter={rounds}`"] = boosting(max_iter=rounds, early_stopping=False)
    fits = race({k: partial(m.fit, split.X_train, split.y_train) for k, m in models.items()}, 3)
    predictions = race({k: partial(m.predict, split.X_test) for k, m in models.items()}, patience=1)

    def over_ours(timings: dict[str, Timing], name: str) -> float:
        return timings[name].seconds / timings["circlearn"].seconds

    def cell(timings: dict[str, Timing], name: str) -> str:
        suffix = "" if name == "circlearn" else f" ({ratio(over_ours(timings, name))})"
        return duration(timings[name].seconds) + suffix

    title = f"{split.name}, {len(split.y_train):,} rows"
    rows = [
        [title, name, cell(fits, name), cell(predictions, name), f"{accuracy:.2%}"]
        for name in models
        for accuracy in [np.mean(predictions[name].result == split.y_test)]
    ]
    if rounds is None:
        rows.append([title, f"Boosting, any `max_iter` to {MOST_ROUNDS}", "", "", "below ours"])
    return Boosted(rows, over_ours(fits, "Boosting"), over_ours(predictions, "Boosting"))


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

    fits = race_fits(split, {"kernel": "triangle", "C": 1}, peer)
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


def at_equal_accuracy(
    split: Split, options: dict[str, Any], peer: Any
) -> tuple[dict[str, Timing], str, bool]:
    train, test = (embed(X, split.periods, split.X_train) for X in (split.X_train, split.X_test))
    fits = race_fits(split, options, lambda: peer.fit(train, split.y_train))
    ours = fits["ours"].result.score(split.X_test, split.y_test)
    theirs = peer.score(test, split.y_test)
    return fits, f"accuracy {ours:.1%} / {theirs:.1%}", ours > theirs - 0.005


def against_nystroem(split: Split, loss: str) -> tuple[dict[str, Timing], str, bool]:
    spread = embed(split.X_train, split.periods, split.X_train).var(axis=0).sum()
    features = Nystroem(gamma=1 / spread, n_components=400, random_state=0)
    peer = make_pipeline(features, LinearSVC(loss=loss, C=10, random_state=0))
    options = {"kernel": "joint_von_mises", "n_landmarks": 400, "C": 10}
    return at_equal_accuracy(split, options, peer)


def run(settings: Settings) -> Report:
    def load(name: str, rows: int) -> Split:
        return load_split(settings.data, name, rows // 40 if settings.quick else rows)

    beijing = load("beijing_pm25", 328_115)
    splits = [beijing, load("protein_ss", 432_288), load("synthetic", 1_000_000)]
    rows, fits, predictions = zip(*map(against_boosting, splits), strict=True)
    mean, fit, predict = geometric_mean(fits), min(fits), min(predictions)
    checks = [
        Check("Fit against default boosting, geometric mean", "2x", ratio(mean), mean >= 2),
        Check("Fit against default boosting, worst case", "0.7x", ratio(fit), fit >= 0.7),
        Check("Predict against default boosting, worst case", "10x", ratio(predict), predict >= 10),
    ]
    few, some = load("beijing_pm25", 20_000), load("beijing_pm25", 100_000)
    hinge, landmarks = '`LinearSVC(loss="hinge")`', "400 landmarks, C = 10"
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Liblinear", ConvergenceWarning)
        default_linear = at_equal_accuracy(beijing, {"kernel": "cosine", "C": 1}, LinearSVC())
        contests = [
            ("`triangle`, C = 1", few, "`SVC`, with its matrix", 100, against_precomputed(few)),
            ("`cosine`, C = 1", beijing, "`LinearSVC()`", 1, default_linear),
            ("`cosine`, C = 1", beijing, hinge, 10, against_linear(beijing, 1)),
            ("`cosine`, C = 100", some, hinge, 100, against_linear(some, 100)),
            (
                landmarks,
                some,
                "`Nystroem`, `LinearSVC`",
                1,
                against_nystroem(some, "squared_hinge"),
            ),
            (landmarks, some, f"`Nystroem`, {hinge}", 10, against_nystroem(some, "hinge")),
        ]
    solvers = []
    for problem, split, peer, goal, (timings, quality, as_good) in contests:
        solvers.append([problem, f"{len(split.y_train):,}", peer, *times(timings), quality])
        met = as_good and lead(timings) >= goal
        checks.append(Check(f"{problem}, against {peer}", f"{goal}x", ratio(lead(timings)), met))
    boosted = [row for group in rows for row in group]
    page = f"""# Summed kernels by Newton's method

## Against boosting

Default `DirectionalSVC`, with its choice of C, against `HistGradientBoostingClassifier`. Brackets
give boosting's time over ours. Boosting runs with its defaults, and then at equal accuracy: with
the fewest rounds that reach our test accuracy, and no early stopping. That number is picked on the
test rows, and the time to find it is not counted.

The default kernel is a sum of one curve a column, so boosting can be more accurate where columns
interact. A table named synthetic has six columns and a label made from such a sum, which suits our
model. The others are real.

{table(["Table", "Model", "Fit", "Predict", "Accuracy"], boosted)}

## Against other SVM solvers

On {beijing.name}, with the same C on both sides and `class_weight=None`. `SVC` and
`LinearSVC(loss="hinge")` solve our problem, though the latter may stop at its limit on iterations.
By default `LinearSVC` squares the hinge. That is an easier problem, and the one to compare with if
only accuracy matters.

{table(["Problem", "Rows", "Peer", "Our fit", "Peer's fit", "Ratio", "Quality"], solvers)}"""
    return Report(page, checks)
