"""The SMO solver against scikit-learn-intelex and `SVC`, on the same RBF problem."""

from importlib.util import find_spec
from statistics import geometric_mean
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from circlearn import DirectionalSVC

from ..harness import Check, Report, Settings, duration, race, ratio, table
from ..memory import peak_extra_megabytes
from ..tables import Split, embed, load_split

CASES = {"magic": 15_216, "beijing_pm25": 30_000, "protein_ss": 50_000}
KERNEL = "joint_von_mises"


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


def compare(split: Split, C: float, peer: Any) -> dict[str, float]:
    train, test = (embed(X, split.periods, split.X_train) for X in (split.X_train, split.X_test))
    gamma = 1 / train.var(axis=0).sum()
    single_train, single_test = train.astype(np.float32), test.astype(np.float32)
    fits = {
        "ours": lambda: DirectionalSVC(split.periods, kernel=KERNEL, C=C).fit(
            split.X_train, split.y_train
        ),
        "peer": lambda: peer(C=C, gamma=gamma).fit(single_train, split.y_train),
    }
    if C == 1:
        fits["svc"] = lambda: SVC(C=C, gamma=gamma).fit(train, split.y_train)
    fitted = race(fits, repeats=3, patience=2.0)
    ours, theirs = fitted["ours"].result, fitted["peer"].result
    predicted = race(
        {"ours": lambda: ours.predict(split.X_test), "peer": lambda: theirs.predict(single_test)}, 3
    )
    return {
        **{name: timing.seconds for name, timing in fitted.items()},
        "predict": predicted["peer"].seconds / predicted["ours"].seconds,
        "accuracy": np.mean(predicted["ours"].result == split.y_test),
        "peer accuracy": np.mean(predicted["peer"].result == split.y_test),
        "lead": dual_objective(ours, train, gamma) / dual_objective(theirs, train, gamma) - 1,
    }


def small_table_ratio(split: Split) -> float:
    X, y = split.X_train, split.y_train
    embedded = embed(X, split.periods, X)
    timings = race(
        {
            "ours": lambda: DirectionalSVC(split.periods, kernel=KERNEL).fit(X, y).predict(X),
            "svc": lambda: SVC().fit(embedded, y).predict(embedded),
        },
        repeats=51,
    )
    return timings["svc"].seconds / timings["ours"].seconds


def run(settings: Settings) -> Report:
    peer_name, peer = fastest_peer()
    rows, results = [], []
    for name, size in CASES.items():
        split = load_split(settings.data, name, size // 20 if settings.quick else size)
        for C in 1, 10, 100:
            found = compare(split, C, peer)
            results.append(found)
            rows.append(
                [
                    f"{split.name}, {len(split.y_train):,} rows",
                    C,
                    duration(found["ours"]),
                    f"{duration(found['peer'])} ({ratio(found['peer'] / found['ours'])})",
                    f"{duration(found['svc'])} ({ratio(found['svc'] / found['ours'])})"
                    if C == 1
                    else "",
                    ratio(found["predict"]),
                    f"{found['accuracy']:.1%} / {found['peer accuracy']:.1%}",
                    f"{found['lead']:+.0e}",
                ]
            )
    fits = [found["peer"] / found["ours"] for found in results]
    svc = min(found["svc"] / found["ours"] for found in results if "svc" in found)
    predict, lead = (min(found[key] for found in results) for key in ("predict", "lead"))
    small = min(small_table_ratio(load_split(settings.data, name, 200)) for name in CASES)
    memory = peak_extra_megabytes(
        DirectionalSVC(split.periods, kernel=KERNEL, C=10), split.X_train, split.y_train
    )
    allowed = 200 + 10 * split.X_train.nbytes / 1e6
    header = [
        "Table",
        "C",
        "circlearn",
        "Peer",
        "`SVC`",
        "Predict",
        "Accuracy, ours / peer",
        "Dual objective, over the peer's",
    ]
    checks = [
        Check(
            "Fit against the peer, geometric mean",
            "3x",
            ratio(geometric_mean(fits)),
            geometric_mean(fits) >= 3,
        ),
        Check("Fit against the peer, worst case", "1.5x", ratio(min(fits)), min(fits) >= 1.5),
        Check("Fit against `SVC` at C = 1, worst case", "15x", ratio(svc), svc >= 15),
        Check("Predict against the peer, worst case", "2x", ratio(predict), predict >= 2),
        Check(
            "200 rows, fit and predict against `SVC`, worst case", "1x", ratio(small), small >= 1
        ),
        Check(
            "Dual objective over the peer's, worst case", "-1e-05", f"{lead:+.0e}", lead >= -1e-5
        ),
        Check(
            f"Peak extra memory, {len(split.y_train):,} rows",
            f"{allowed:.0f} MB",
            f"{memory:.0f} MB",
            memory <= allowed,
        ),
    ]
    page = f"""# Joint kernels by SMO

`kernel="{KERNEL}"` against an RBF kernel on (cos, sin) columns, which is the same problem. The
peer is {peer_name}, on float32 columns prepared outside the timing.

{table(header, rows)}

On 200 rows, a fit and a prediction are at least {ratio(small)} as fast as `SVC`'s. At C = 10,
{len(split.y_train):,} rows of {split.name} take {memory:.0f} MB of extra memory at the peak."""
    return Report(page, checks)
