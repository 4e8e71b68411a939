"""Categories given to the core as codes, against the one-hot columns that they stand for."""

from typing import NamedTuple

import numpy as np
import pytest
from scipy import stats
from sklearn.svm import SVC

from circlearn import _core
from circlearn.base import Job
from circlearn.kernels.specification import make_kernel
from reference_kernels import KERNELS

LEVELS = np.array([3, 12], dtype=np.int32)
JOB = Job(1)
SPECS = [(name, False) for name in KERNELS if name != "joint_laplace"] + [
    (name, True) for name in KERNELS if name != "joint_von_mises"
]
SMO_SPECS = [spec for spec in SPECS if spec[0].endswith("laplace") or "joint" in spec[0]]


class Rows(NamedTuple):
    phases: np.ndarray
    linear: np.ndarray
    codes: np.ndarray
    labels: np.ndarray


def make_rows(count, seed=0):
    rng = np.random.default_rng(seed)
    phases, linear = rng.random((count, 2)), rng.random((count, 1))
    codes = rng.integers(-1, LEVELS, (count, 2), dtype=np.int32)
    signal = np.cos(2 * np.pi * phases[:, 0]) + np.sin(codes).sum(axis=1) + rng.normal(0, 1, count)
    phases[rng.random(count) < 0.1, 1] = np.nan
    return Rows(phases, linear, codes, (signal > 0).astype(np.int32))


def one_hot(rows):
    return np.hstack([rows.codes[:, [i]] == np.arange(size) for i, size in enumerate(LEVELS)])


def one_hot_matrix(kernel, rows, train):
    def columns(own):
        hot = one_hot(own)
        if kernel["ranked"]:
            known = one_hot(train)
            ranks = (stats.rankdata(known, axis=0) - 0.5) / len(known)
            hot = np.where(hot, ranks.max(axis=0), ranks.min(axis=0))
        return own.phases, np.hstack([own.linear, hot])

    return _core.kernels.matrix(kernel, *columns(rows), *columns(train), JOB)


def fit(kernel, rows, levels, tol):
    none, weights = np.empty((0, 0)), np.ones(len(rows.labels))
    problem = (kernel, none, none, rows.phases, rows.linear, rows.labels, weights, 2, np.ones(1))
    return _core.dual.fit_path(*problem, False, tol, 0, 1e8, JOB, codes=rows.codes, levels=levels)[
        0
    ]


def score(kernel, machine, train, rows, levels, precision):
    support = machine["support"]
    phases, linear, codes, _ = (part[support] for part in train)
    points = _core.kernels.embed(kernel, phases, linear, codes=codes, levels=levels)
    origin = _core.kernels.origin(kernel, phases.shape[1], points, categories=len(levels))
    single = precision == np.float32
    return (_core.kernels.score_expansion_single if single else _core.kernels.score_expansion)(
        kernel,
        (points - origin).astype(precision),
        origin,
        True,
        machine["coefficients"].astype(precision),
        machine["class_sizes"],
        machine["intercepts"],
        rows.phases,
        rows.linear,
        JOB,
        codes=rows.codes,
        levels=levels,
    )[:, 0]


@pytest.mark.parametrize(("name", "ranked"), SPECS)
def test_the_matrix_is_that_of_one_hot_columns(name, ranked):
    kernel = make_kernel(name, kappa=0.7, ranked=ranked)
    train, rows = make_rows(200), make_rows(40, seed=1)
    found = _core.kernels.matrix(
        kernel, *rows[:2], *train[:2], JOB, rows.codes, train.codes, LEVELS
    )
    if ranked and name != "joint_laplace":  # the terms in one row alone
        found += LEVELS.sum() - (rows.codes >= 0).sum(axis=1)[:, None] - (train.codes >= 0).sum(1)
    np.testing.assert_allclose(found, one_hot_matrix(kernel, rows, train), atol=1e-12)


@pytest.mark.parametrize(("name", "ranked"), SMO_SPECS)
@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_scores_match_libsvm_on_one_hot_columns(name, ranked, precision):
    kernel = make_kernel(name, kappa=0.4, ranked=ranked)
    train, rows = make_rows(700), make_rows(70, seed=1)
    peer = SVC(kernel="precomputed", tol=1e-6).fit(
        one_hot_matrix(kernel, train, train), train.labels
    )
    found = score(kernel, fit(kernel, train, LEVELS, 1e-6), train, rows, LEVELS, precision)
    expected = peer.decision_function(one_hot_matrix(kernel, rows, train))
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize(("name", "ranked"), SMO_SPECS)
def test_neighbouring_codes_among_millions_stay_apart_in_single_precision(name, ranked):
    kernel = make_kernel(name, kappa=0.4, ranked=ranked)
    train, results = make_rows(700), []
    for shift in 0, 2**24 - 12:
        rows = train._replace(codes=np.where(train.codes < 0, -1, train.codes + shift))
        machine = fit(kernel, rows, LEVELS + shift, 1e-3)
        results.append(score(kernel, machine, rows, rows, LEVELS + shift, np.float32))
    np.testing.assert_array_equal(*results)


def test_codes_that_do_not_fit_are_refused():
    kernel, rows = make_kernel("joint_von_mises"), make_rows(50)
    with pytest.raises(ValueError, match="out of range"):
        _core.kernels.embed(kernel, *rows[:3], LEVELS - 1)
    with pytest.raises(ValueError, match="given together"):
        _core.kernels.matrix(kernel, *rows[:2], *rows[:2], JOB, row_codes=rows.codes, levels=LEVELS)
    with pytest.raises(ValueError, match="lack some"):
        _core.kernels.origin(kernel, 2, np.zeros((3, 5)), categories=2)
