"""The SMO solver against scikit-learn-intelex and `SVC`, on the same RBF problem."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from itertools import chain, compress
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from circlearn import DirectionalSVC, _core

from ..harness import Check, Report, Settings, duration, race, ratio, table
from ..memory import peak_extra_megabytes
from ..tables import Split, embed, load_split

TUNED = {"magic": 15_216, "beijing_pm25": 30_000, "protein_ss": 50_000}
UNTUNED = {
    "pen_strokes": 8_793,
    "disulfides": 13_413,
    "occupancy": 16_448,
    "electricity_price": 20_000,
}
COSTS = 1, 10, 100
KERNEL = "joint_von_mises"
MOST_ROWS_FOR_SVC = 20_000


class Result(NamedTuple):
    fit: float  # seconds
    predict: float
    accuracy: float
    objective: float


def fastest_peer() -> tuple[str, Any]:
    if find_spec("sklearnex") is None:
        return "SVC (scikit-learn-intelex is not installed)", SVC
    from sklearnex.svm import SVC as IntelSVC

    return "scikit-learn-intelex", IntelSVC


def dual_objective(model: Any, rows: Any, gamma: float) -> float:
    """Summed over the pairs of classes, in double precision."""
    points, coefficients = rows[model.support_], np.asarray(model.dual_coef_, dtype=np.float64)
    groups = np.split(np.arange(len(points)), np.cumsum(model.n_support_)[:-1])
    total = float(np.abs(coefficients).sum())
    for first, second in zip(*np.triu_indices(len(groups), 1), strict=True):
        beta = np.append(
            coefficients[second - 1, groups[first]], coefficients[first, groups[second]]
        )
        own = points[np.append(groups[first], groups[second])][beta != 0]
        beta = beta[beta != 0]
        for start in range(0, len(own), 500):
            block, later = slice(start, start + 500), slice(start, None)
            mirrored = np.where(np.arange(start, len(own)) < start + 500, 1, 2) * beta[later]
            total -= beta[block] @ rbf_kernel(own[block], own[later], gamma=gamma) @ mirrored / 2
    return total


def load_filled(data: Path | None, name: str, rows: int) -> Split:
    """The peer takes no gaps, so both sides get a column's mean in their place."""
    split = load_split(data, name, rows)
    means = np.nanmean(split.X_train, axis=0)
    train, test = (np.where(np.isnan(X), means, X) for X in (split.X_train, split.X_test))
    return split._replace(X_train=train, X_test=test)


def make_model(split: Split, C: float) -> DirectionalSVC:
    return DirectionalSVC(split.periods, kernel=KERNEL, C=C, class_weight=None)


def measure(split: Split, C: float, peer: Any = None) -> Result:
    """Of circlearn, or of `peer` on float32 columns."""
    train, test = (embed(X, split.periods, split.X_train) for X in (split.X_train, split.X_test))
    gamma = 1 / train.var(axis=0).sum()
    if peer is None:
        model, X_train, X_test = make_model(split, C), split.X_train, split.X_test
    else:
        model = peer(C=C, gamma=gamma, class_weight=None)
        X_train, X_test = train.astype(np.float32), test.astype(np.float32)
    fit = race({"fit": lambda: model.fit(X_train, split.y_train)}, 3, patience=0.7)["fit"]
    predict = race({"predict": lambda: model.predict(X_test)}, 3)["predict"]
    accuracy = np.mean(predict.result == split.y_test)
    return Result(fit.seconds, predict.seconds, accuracy, dual_objective(model, train, gamma))


def time_svc(split: Split) -> float:
    train = embed(split.X_train, split.periods, split.X_train)
    model = SVC(C=1, gamma=1 / train.var(axis=0).sum(), class_weight=None)
    return race({"svc": lambda: model.fit(train, split.y_train)}, 1)["svc"].seconds


def measure_with(level: str, cases: list[tuple[Split, int]]) -> list[Result]:
    """In a fresh process, because the instruction set is chosen on import."""
    with (
        patch.dict(os.environ, CIRCLEARN_ISA=level),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
    ):
        return list(pool.map(measure, *zip(*cases, strict=True)))


def small_table_ratio(split: Split) -> float:
    X, y = split.X_train, split.y_train
    embedded = embed(X, split.periods, X)
    timings = race(
        {
            "ours": lambda: make_model(split, 1).fit(X, y).predict(X),
            "svc": lambda: SVC(C=1, class_weight=None).fit(embedded, y).predict(embedded),
        },
        repeats=51,
    )
    return timings["svc"].seconds / timings["ours"].seconds


def level_checks(
    level: str, ours: list[Result], peers: list[Result], untuned: list[bool]
) -> list[Check]:
    pairs = list(zip(ours, peers, strict=True))
    fits = [peer.fit / own.fit for own, peer in pairs]
    mean = geometric_mean(compress(fits, untuned))
    predict = min(peer.predict / own.predict for own, peer in pairs)
    lead = min(own.objective / peer.objective - 1 for own, peer in pairs)
    goal = 8 if level == "avx512" else 5
    return [
        Check(f"{level}: fit, geometric mean, untuned", f"{goal}x", ratio(mean), mean >= goal),
        Check(f"{level}: fit, worst case", "1.5x", ratio(min(fits)), min(fits) >= 1.5),
        Check(f"{level}: predict, worst case", "3x", ratio(predict), predict >= 3),
        Check(f"{level}: dual objective, worst case", "-1e-05", f"{lead:+.0e}", lead >= -1e-5),
    ]


def run(settings: Settings) -> Report:
    peer_name, peer = fastest_peer()
    splits = {
        name: load_filled(settings.data, name, size // 20 if settings.quick else size)
        for name, size in (TUNED | UNTUNED).items()
    }
    cases = [(split, C) for split in splits.values() for C in COSTS]
    untuned = [name in UNTUNED for name in splits for _ in COSTS]
    peers = [measure(split, C, peer) for split, C in cases]
    levels = [level for level in _core.LEVELS if level in (_core.LEVEL, "avx2")]
    ours = {level: measure_with(level, cases) for level in levels}

    rows, svc_ratios = [], []
    for (split, C), is_untuned, theirs, *own in zip(
        cases, untuned, peers, *ours.values(), strict=True
    ):
        if C == 1 and len(split.y_train) <= MOST_ROWS_FOR_SVC:
            svc_ratios.append(time_svc(split) / own[0].fit)
        rows.append(
            [
                f"{split.name}, {len(split.y_train):,} rows",
                "no" if is_untuned else "yes",
                C,
                duration(theirs.fit),
                *(f"{duration(each.fit)} ({ratio(theirs.fit / each.fit)})" for each in own),
                *(ratio(theirs.predict / each.predict) for each in own),
                f"{own[0].accuracy:.1%} / {theirs.accuracy:.1%}",
                f"{min(each.objective for each in own) / theirs.objective - 1:+.0e}",
            ]
        )
    header = [
        "Table",
        "Tuned on",
        "C",
        "Peer's fit",
        *(f"Fit, {level}" for level in levels),
        *(f"Predict, {level}" for level in levels),
        "Accuracy, ours / peer",
        "Dual objective, over the peer's",
    ]
    svc = min(svc_ratios)
    small = min(small_table_ratio(load_split(settings.data, name, 200)) for name in TUNED)
    large = splits["protein_ss"]
    memory = peak_extra_megabytes(make_model(large, 10), large.X_train, large.y_train)
    allowed = 200 + 10 * large.X_train.nbytes / 1e6
    by_level = {level: level_checks(level, ours[level], peers, untuned) for level in levels}
    means = " and ".join(f"{own[0].measured} with {level}" for level, own in by_level.items())
    checks = [
        *chain.from_iterable(by_level.values()),
        Check("Fit against `SVC` at C = 1, worst case", "15x", ratio(svc), svc >= 15),
        Check(
            "200 rows, fit and predict against `SVC`, worst case", "1x", ratio(small), small >= 1
        ),
        Check(
            f"Peak extra memory, {len(large.y_train):,} rows",
            f"{allowed:.0f} MB",
            f"{memory:.0f} MB",
            memory <= allowed,
        ),
    ]
    page = f"""# Joint kernels by SMO

`kernel="{KERNEL}"` against an RBF kernel on (cos, sin) columns, which is the same problem. The
peer is {peer_name}, on float32 columns prepared outside the timing. It chooses its own
instruction set, and ours is set by `CIRCLEARN_ISA`. Each runs all its cases in turn.
Missing values are filled with the mean for both.

{table(header, rows)}

On the tables that played no part in tuning the solver, the geometric mean of the fits' speed-ups is
{means}.
At C = 1 and up to {MOST_ROWS_FOR_SVC:,} rows, a fit is at least {ratio(svc)} as fast as `SVC`'s.
On 200 rows, a fit and a prediction are at least {ratio(small)} as fast as `SVC`'s. At C = 10,
{len(large.y_train):,} rows of {large.name} take {memory:.0f} MB of extra memory at the peak."""
    return Report(page, checks)
