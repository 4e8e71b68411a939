"""Ctrl-C lands within a second, and leaves the earlier model whole."""

import _thread
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from circlearn import DirectionalSVC, kernel_matrix
from estimators import ALL, calls, each, make, outputs
from primal_cases import PERIODS, make_rows

DELAY = 0.15


def assert_stops(work):
    """Judged by this thread's processor time, which other programs' load does not stretch."""

    def keep_working():
        timer.start()
        while True:  # the fastest estimators finish before the key is pressed
            work()

    timer = threading.Timer(DELAY, _thread.interrupt_main)
    start = time.thread_time()
    try:
        with pytest.raises(KeyboardInterrupt):
            keep_working()
    finally:
        timer.cancel()
    assert time.thread_time() - start < DELAY + 1


@pytest.fixture(scope="module")
def noise():
    return make_rows(300_000)[0], np.random.default_rng(0).integers(0, 3, 300_000)


@each(ALL)
def test_in_fit(name, noise):
    X, y = make_rows(60)
    model = make(name).fit(X, y)
    states = [outputs(model, X)]

    def refit():
        states.append(outputs(model.fit(*noise), X))

    assert_stops(refit)
    found = outputs(model, X)
    if not np.array_equal(found, states[-1]):  # the key came just after a fit had ended
        assert_array_equal(found, outputs(make(name).fit(*noise), X))


@each(ALL)
def test_in_predict(name, noise):
    X, y = make_rows(600, classes=60)
    model = make(name, max_iter=1) if name in ("wave", "asymmetric") else make(name)
    expected = outputs(model.fit(X, y), X[:5])
    assert_stops(lambda: calls(model)[0](noise[0]))
    assert_array_equal(outputs(model, X[:5]), expected)


def test_in_kernel_matrix():
    X = np.tile(make_rows(4000)[0], 200)
    assert_stops(lambda: kernel_matrix(X, periods=PERIODS[0], kernel="laplace"))


def test_in_a_large_factorisation():
    X = np.random.default_rng(0).uniform(0, 360, (5000, 70))
    model = DirectionalSVC(360, kernel="von_mises", kappa=10, solver="newton")
    assert_stops(lambda: model.fit(X, np.arange(5000) % 2))
