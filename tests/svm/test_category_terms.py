"""Categories as terms of the core's additive models, against the one-hot columns they stand for."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from circlearn import _core
from circlearn.base import Job
from circlearn.kernels.specification import make_kernel

JOB, NONE = Job(2), np.empty((0, 0))


def make_rows(count, levels, classes=2, seed=0):
    rng = np.random.default_rng(seed)
    levels = np.array(levels, dtype=np.int32)
    phases, linear = rng.random((count, 2)), rng.random((count, 1))
    codes = rng.integers(-1, levels, (count, len(levels)), dtype=np.int32)
    signal = np.cos(2 * np.pi * phases[:, 0]) + np.sin(codes).sum(axis=1) + rng.normal(0, 1, count)
    phases[rng.random(count) < 0.1, 1] = np.nan
    labels = (stats.rankdata(signal) * classes // (count + 1)).astype(np.int32)
    return {"phases": phases, "linear": linear, "codes": codes, "levels": levels}, labels


def one_hot(table, train, ranked):
    def spread(own):
        return np.hstack(
            [own["codes"][:, [i]] == np.arange(n) for i, n in enumerate(own["levels"])]
        )

    hot = spread(table)
    if ranked:
        ranks = (stats.rankdata(spread(train), axis=0) - 0.5) / len(train["codes"])
        hot = np.where(hot, ranks.max(axis=0), ranks.min(axis=0))
    return {"phases": table["phases"], "linear": np.hstack([table["linear"], hot])}


def fit(kernel, table, labels, C=1.0, newton=True, tol=1e-7, landmarks=NONE, whitening=NONE):
    [machine] = _core.dual.fit_path(
        kernel,
        landmarks,
        whitening,
        **table,
        labels=labels,
        weights=np.ones(len(labels)),
        classes=labels.max() + 1,
        costs=np.array([C]),
        newton=newton,
        tolerance=tol,
        max_steps=0,
        cache_bytes=1e8,
        job=JOB,
    )
    assert not machine["stops"].any()
    return machine


def score(kernel, machine, table, landmarks=NONE):
    return _core.kernels.score_collapsed(
        kernel,
        landmarks,
        **machine["collapsed"],
        intercepts=machine["intercepts"],
        **table,
        job=JOB,
    )


@pytest.mark.parametrize("newton", [True, False])
@pytest.mark.parametrize("ranked", [False, True])
@pytest.mark.parametrize(
    ("name", "rows", "levels"),
    [("spline", 900, [3, 0, 1, 12]), ("cosine", 900, [100, 70]), ("triangle", 60, [200, 4])],
)
def test_codes_give_the_model_of_one_hot_columns(name, rows, levels, ranked, newton):
    (train, labels), (test, _) = make_rows(rows, levels, 3), make_rows(200, levels, seed=1)
    kernel = make_kernel(name, ranked=ranked)
    coded = fit(kernel, train, labels, newton=newton)
    plain = fit(kernel, one_hot(train, train, ranked), labels)
    np.testing.assert_allclose(coded["objectives"], plain["objectives"], rtol=1e-6)
    np.testing.assert_allclose(
        score(kernel, coded, test), score(kernel, plain, one_hot(test, train, ranked)), atol=1e-4
    )


def test_landmarks_compare_codes_too():
    (train, labels), (test, _) = make_rows(300, [3, 12]), make_rows(50, [3, 12], seed=1)
    kernel, scores = make_kernel("joint_von_mises", kappa=0.3), []
    whitening = np.random.default_rng(0).normal(size=(40, 30))
    for own, other in ((train, test), (one_hot(train, train, False), one_hot(test, train, False))):
        points = np.ascontiguousarray(_core.kernels.embed(kernel, **own)[:40])
        machine = fit(kernel, own, labels, landmarks=points, whitening=whitening)
        scores.append(score(kernel, machine, other, points))
    np.testing.assert_allclose(*scores, atol=1e-4)


@pytest.mark.parametrize("C", [0.001, 1])
@pytest.mark.parametrize("levels", [[1_000_000], [5000, 3000, 8]], ids=str)
def test_many_levels_reach_the_optimum(levels, C):
    """The gap is recomputed from β, of which each level's weight is a sum."""
    table, labels = make_rows(20_000, levels)
    table["phases"], kernel = table["phases"][:, :0], make_kernel("spline")
    machine = fit(kernel, table, labels, C, tol=1e-3)
    beta, signs = np.zeros(len(labels)), 2 * labels - 1
    beta[machine["support"]] = machine["coefficients"][:, 0]
    assert abs(beta.sum()) < 1e-8
    assert np.all((beta * signs >= 0) & (beta * signs <= C))
    sums = [
        np.bincount(c + 1, beta, n + 1)[1:] for c, n in zip(table["codes"].T, levels, strict=True)
    ]
    dual = np.abs(beta).sum() - np.square(np.hstack([*sums, beta @ table["linear"]])).sum() / 2
    losses = np.maximum(1 - signs * score(kernel, machine, table)[:, 0], 0)
    primal = np.square(machine["collapsed"]["feature_weights"]).sum() / 2 + C * losses.sum()
    assert -1e-12 < 1 - dual / primal < 1e-5


@pytest.mark.parametrize("ranked", [False, True])
def test_a_partitioned_pass_over_every_row_gives_the_model_in_memory(ranked):
    table, labels = make_rows(800, [3, 90])
    kernel, levels, bits = make_kernel("spline", ranked=ranked), table["levels"], 8
    table["phases"], table["linear"] = (np.floor(table[k] * 64) / 64 for k in ("phases", "linear"))
    landmarks = SimpleNamespace(points=NONE, whitening=NONE)
    basis = SimpleNamespace(kernel=kernel, angles=2, linear=1, landmarks=landmarks)
    curves, others = _core.partitioned.shape(basis, levels=levels)
    zero = np.zeros((curves * (2**bits + 1) + others + 1, 1))
    sums, ones = zero.copy(), np.ones(len(labels))
    rows = {**table, "labels": labels, "costs": ones, "classes": 2, "ties": np.zeros(1), "job": JOB}
    residuals, _, losses, _ = _core.partitioned.sum_rows(
        basis, bits, zero, bits, zero, sums=sums, **rows
    )
    step, bends, *_ = _core.partitioned.refine(
        basis,
        bits,
        zero,
        sums,
        **rows,
        inflations=ones,
        residuals=residuals,
        objectives=losses,
        radii=np.ones(1),
        relative_gap=1e-10,
        share_of_gain=0,
        max_steps=0,
    )
    collapsed, intercepts = _core.partitioned.collapse(basis, bits, step, bends, JOB, levels=levels)
    found = score(kernel, {"collapsed": collapsed, "intercepts": intercepts}, table)
    machine = fit(kernel, table, labels)
    np.testing.assert_allclose(found, score(kernel, machine, table), atol=1e-3)
    losses = _core.partitioned.sum_rows(basis, bits, step, bits, zero, sums=sums, **rows)[2]
    penalties = _core.partitioned.penalties(basis, bits, step, JOB, levels=levels)
    np.testing.assert_allclose(penalties + losses, machine["objectives"], rtol=1e-6)


def test_codes_that_do_not_fit_the_model_are_refused():
    (table, labels), kernel = make_rows(50, [3]), make_kernel("spline")
    machine = fit(kernel, table, labels)
    with pytest.raises(ValueError, match="code is out of range"):
        score(kernel, machine, {**table, "codes": table["codes"] + 1})
    with pytest.raises(ValueError, match="do not fit together"):
        score(kernel, machine, {**table, "levels": table["levels"] + 1})
