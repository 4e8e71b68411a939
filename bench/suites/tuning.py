"""How long DirectionalSVCCV takes, beside GridSearchCV and gradient boosting."""

from functools import partial
from typing import Any, NamedTuple

from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold

from circlearn import DirectionalSVC, DirectionalSVCCV

from ..harness import Check, Report, Settings, duration, race, ratio, table
from ..tables import Split, load_split

TABLES = ("arrhythmia", "continents", "wall", "temperature_beijing", "magic")
# How far apart two choices' cross-validated accuracies may be and count as equally good.
EQUALLY_GOOD = 0.003
SAME_TERMS: dict[str, Any] = {
    "cv": StratifiedKFold(3, shuffle=True, random_state=0),
    "scoring": "accuracy",
}


class Comparison(NamedTuple):
    split: Split
    ours: float
    theirs: float
    shortfall: float  # of our choice from the best, both as GridSearchCV scored them
    accuracies: tuple[float, float]


def grid_search(split: Split, candidates: list[dict[str, Any]]) -> GridSearchCV:
    grid = [{name: [value] for name, value in params.items()} for params in candidates]
    search = GridSearchCV(
        DirectionalSVC(split.periods, class_weight=None), grid, n_jobs=-1, **SAME_TERMS
    )
    return search.fit(split.X_train, split.y_train)


def our_search(split: Split, **options: Any) -> DirectionalSVCCV:
    return DirectionalSVCCV(split.periods, **options).fit(split.X_train, split.y_train)


def compare(split: Split) -> Comparison:
    plain_search = partial(our_search, split, class_weight=None, **SAME_TERMS)
    candidates = plain_search().cv_results_["params"]
    grid_search(split, candidates[:4])  # starts the worker processes
    contestants = {
        "ours": plain_search,
        "theirs": partial(grid_search, split, candidates),
    }
    ours, theirs = race(contestants, repeats=3, patience=2.0).values()
    scores = theirs.result.cv_results_["mean_test_score"]
    return Comparison(
        split,
        ours.seconds,
        theirs.seconds,
        scores.max() - scores[ours.result.best_index_],
        (
            ours.result.score(split.X_test, split.y_test),
            theirs.result.score(split.X_test, split.y_test),
        ),
    )


def run(settings: Settings) -> Report:
    if settings.quick or settings.data is None:
        rows = 300 if settings.quick else 8000
        splits = [load_split(settings.data, "magic", rows)]
    else:
        splits = [load_split(settings.data, name) for name in TABLES]
    comparisons = list(map(compare, splits))

    rows = 1500 if settings.quick else 330_000
    large = load_split(settings.data, "beijing_pm25", rows)
    boosting = HistGradientBoostingClassifier(random_state=0)
    contestants = {
        "search": partial(our_search, large),
        "boosting": partial(boosting.fit, large.X_train, large.y_train),
    }
    search, boosted = race(contestants).values()
    fits = search.seconds / boosted.seconds

    speed = table(
        [
            *("Table", "Rows", "`DirectionalSVCCV`", "`GridSearchCV`", "Ratio", "Shortfall"),
            "Test accuracy, ours / theirs",
        ],
        [
            [
                *(each.split.name, f"{len(each.split.y_train):,}"),
                *(duration(each.ours), duration(each.theirs), ratio(each.theirs / each.ours)),
                f"{100 * each.shortfall:.2f}",
                " / ".join(f"{accuracy:.1%}" for accuracy in each.accuracies),
            ]
            for each in comparisons
        ],
    )
    scale = table(
        ["Model", "Time", "Test accuracy"],
        [
            [name, duration(seconds), f"{model.score(large.X_test, large.y_test):.1%}"]
            for name, (seconds, model) in (
                (f"`DirectionalSVCCV`, which chose `{search.result.best_params_}`", search),
                ("`HistGradientBoostingClassifier`, one default fit", boosted),
            )
        ],
    )
    magic, shortfall = comparisons[-1], max(each.shortfall for each in comparisons)
    checks = [
        Check(
            f"Accuracy on {magic.split.name}",
            "87%",
            f"{magic.accuracies[0]:.1%}",
            magic.accuracies[0] >= 0.87,
        ),
        *(
            Check(
                f"Against `GridSearchCV` on {each.split.name}",
                "3x",
                ratio(each.theirs / each.ours),
                each.theirs >= 3 * each.ours,
            )
            for each in comparisons
        ),
        Check(
            "Largest shortfall",
            f"at most {100 * EQUALLY_GOOD:g} points",
            f"{100 * shortfall:.2f}",
            shortfall <= EQUALLY_GOOD,
        ),
        Check(f"Search on {large.name}, in boosting fits", "at most 30", f"{fits:.1f}", fits <= 30),
    ]
    page = f"""# Tuning: time

## Against GridSearchCV

Both search the default grid of `DirectionalSVCCV` on the same three stratified folds, by accuracy
and with `class_weight=None`. Both use every core and refit the winner.
`GridSearchCV` runs over `DirectionalSVC`, with its worker processes already
started. The shortfall is how many points of accuracy our choice lies below the best in
`GridSearchCV`'s own results.

{speed}

## A large table

The {len(large.y_train):,} training rows of {large.name}, with every default on both sides.

{scale}

[Accuracy on every table](tuning_accuracy.md) has its own page.
"""
    return Report(page, checks)
