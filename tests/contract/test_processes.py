"""Forks, joblib's workers, a single core, and each instruction set."""

import multiprocessing
import os
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from circlearn import _core
from circlearn.base import count_threads
from estimators import ALL, SELF_TUNING, SUPERVISED, UNTRAINABLE, each, make, make_exact, outputs
from primal_cases import make_rows
from processes import in_fresh_process, run_python

EXIT_AT_WORK = """
import sys, threading, time
import numpy as np
from estimators import TABULAR, calls, make
from primal_cases import make_rows

def repeat(call, *arguments):
    ready.wait()
    while True:
        call(*arguments)

class SlowToFree:  # keeps Python shutting down until the threads have asked for the GIL
    def __del__(self, sleep=time.sleep):
        sleep(0.5)

ready, sys.modules["slow"] = threading.Event(), SlowToFree()
for name in {names}:
    X, y = make_rows(3000)
    X = X if name in TABULAR else np.tile(X, 16)
    predict = calls(make(name).fit(X[:100], y[:100]))[0]
    for work in [(make(name, max_iter=1000).fit, X, y), (predict, X)]:
        threading.Thread(target=repeat, args=work, daemon=True).start()
ready.set()
time.sleep(0.5)
print("working")
"""


@each(ALL)
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif(sys.platform != "linux", reason="needs a safe fork")
def test_fit_fork_and_fit_again(name):
    X, y = make_rows(2000, classes=3)
    model = make(name, n_jobs=2)
    expected = outputs(model.fit(X, y), X)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: assert_array_equal(outputs(model.fit(X, y), X), expected), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_a_parallel_search_scores_as_a_serial_one():
    # The perceptron is left to the fork test: each worker would take seconds to import PyTorch.
    grid = {"model": [make(name) for name in SUPERVISED if name != "mlp"]}
    pipeline, rows = Pipeline([("model", make("newton"))]), make_rows(classes=3)
    serial, parallel = (
        GridSearchCV(pipeline, grid, cv=2, n_jobs=n_jobs, error_score="raise").fit(*rows)
        for n_jobs in (1, 2)
    )
    assert_array_equal(*(search.cv_results_["mean_test_score"] for search in (serial, parallel)))


def test_joblib_s_workers_share_the_cores():
    def threads(model, X, y):
        return count_threads(model.n_jobs)

    search = GridSearchCV(make("newton"), {"C": [1]}, scoring=threads, cv=2, n_jobs=2)
    assert search.fit(*make_rows()).best_score_ <= max(count_threads(-1) // 2, count_threads(None))


def threads_on_one_core():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    accuracy = make("smo", n_jobs=8).fit(*make_rows(3000)).score(*make_rows(seed=1))
    return count_threads(None), count_threads(-1), accuracy


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs a way to set the quota")
def test_a_quota_of_one_core_means_one_thread_and_more_do_not_hang():
    accuracy = make("smo").fit(*make_rows(3000)).score(*make_rows(seed=1))
    assert in_fresh_process(threads_on_one_core, OMP_NUM_THREADS="4") == (1, 1, accuracy)


def outputs_of_all():
    found = {}
    for name in set(ALL) - {"mlp", *UNTRAINABLE}:  # the perceptron trains outside the core
        for seed, rows in enumerate([37, 150, 601]):
            X, y = make_rows(rows, classes=2 + seed % 2, seed=seed)
            found[name, seed] = outputs(make_exact(name).fit(X, y), X)
    return _core.LEVEL, found


@pytest.mark.parametrize("level", _core.LEVELS)
def test_every_instruction_set_fits_the_same_models(level):
    loaded, found = in_fresh_process(outputs_of_all, CIRCLEARN_ISA=level)
    assert loaded == level
    for (name, seed), expected in outputs_of_all()[1].items():
        if name in ("pegasos", "wave", "asymmetric"):
            # Sub-gradient steps amplify rounding, and a changed vote moves a score by 1.
            assert np.mean(np.abs(found[name, seed] - expected) < 0.1) > 0.97, name
        elif name in SELF_TUNING:
            # Single precision's rounding can turn a step of the smoothing or move a landmark.
            errors = found[name, seed] - expected
            assert np.sqrt(np.square(errors).mean()) < 0.05 * expected.std(), name
        else:
            assert_allclose(found[name, seed], expected, rtol=1e-4, atol=1e-4, err_msg=name)


@pytest.mark.parametrize("names", [["mlp"], sorted(set(ALL) - {"mlp"})], ids=["mlp", "others"])
def test_python_exits_cleanly_while_daemon_threads_work(names):
    if names == UNTRAINABLE:
        pytest.skip("needs PyTorch")
    assert run_python(EXIT_AT_WORK.format(names=names)).split() == [b"working"]
