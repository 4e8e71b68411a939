"""Past a limit the refusal is quick and takes no memory; a failed allocation is a MemoryError."""

import os
import re
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import circlearn as cl
from estimators import CLASSIFIERS, REGRESSORS, SELF_TUNING, TABULAR, make
from primal_cases import make_rows
from processes import in_fresh_process

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or "san" in os.environ.get("LD_PRELOAD", ""),
    reason="needs Linux's cap on address space, under which sanitizers cannot run",
)
SPARE_BYTES = 400 * 2**20
X, Y = make_rows(200)


def repeated(value, *shape):
    """An array of any size that takes no memory."""
    return np.broadcast_to(value, shape)


def fit(name, X=X, y=Y, **options):
    return partial(make(name, **options).fit, X, y)


def refusals():
    """Each case's name, with its call and what the error must say."""
    many = 200_000
    table, ids = repeated(X[0], many, 4), np.arange(many)
    frame = pd.DataFrame(table).assign(id=pd.Categorical(ids % 5000)).rename(columns=str)
    serials = pd.DataFrame(repeated(X[0], 10**6 + 1, 4)).rename(columns=str)
    serials["id"] = pd.Categorical(serials.index)
    cases, endless = {}, (repeated(X[0], 2**31, 4), repeated(np.int8(0), 2**31))
    for name in CLASSIFIERS:
        if name != "mlp":  # importing PyTorch alone would pass the cap
            cases[f"continuous-{name}"] = fit(name, table, ids / 7), "continuous"
            cases[f"classes-{name}"] = fit(name, table, ids), "1000 distinct labels"
            cases[f"rows-{name}"] = fit(name, *endless), "limit"
    for name in REGRESSORS:
        cases[f"rows-{name}"] = fit(name, *endless), "limit"
    for name in SELF_TUNING:
        cases[f"columns-{name}"] = fit(name, np.tile(X, 501)), "limit is 2,000"
        cases[f"splits-{name}"] = fit(name, cv=50), "10 splits, the limit"
    for name in TABULAR:
        if name in SELF_TUNING or isinstance(make(name), cl.DirectionalSVC | cl.DirectionalSVCCV):
            cases[f"categories-{name}"] = (
                fit(name, serials, serials.index % 2),
                "limit is 1,000,000",
            )
        elif name != "mlp":
            cases[f"categories-{name}"] = fit(name, frame, ids % 2), "limit is 1,000 "
    long = repeated(1.0, 200, 10**6 + 1)
    for name in ("glvq", "fourier_gmlvq", "fourier", "chebyshev"):
        cases[f"length-{name}"] = fit(name, long), "limit is 1,000,000"
    return cases | {
        "classes": (fit("classifier", table, ids % 101), "limit is 100"),
        "kappa": (fit("newton", kernel="von_mises", kappa=10.1), "at most 10"),
        "joint kappa": (fit("smo", kappa=1e16), r"at most 1e\+15"),
        "degree": (fit("newton", kernel="cosine", degree=10**9), "1 to 20"),
        "landmarks": (fit("landmarks", n_landmarks=10**9), "1 to 5000"),
        "harmonics": (fit("pegasos", n_harmonics=10**9), "1 to 64"),
        "encoded harmonics": (fit("encoder", n_harmonics=10**9), "1 to 1000"),
        "candidates": (fit("search", Cs=np.arange(1.0, 10**4)), "1 to 10000"),
        "prototypes": (fit("glvq", prototypes_per_class=10**9), "limit is 10,000"),
        "relevances": (fit("gmlvq", repeated(1.0, 200, 10**5)), "limit is 16,777,216"),
        "coefficients": (fit("fourier", n_coefficients=10**9), "n_coefficients"),
    }


def allocations():
    """Within the limits, but not within the cap."""
    table = make_rows(200_000)[0]
    wide = repeated(X[:, :1], 200, 300_000)
    return {
        "columns": fit(
            "newton", repeated(table[:, :1], len(table), 300), np.arange(len(table)) % 2
        ),
        "kernel matrix": partial(cl.kernel_matrix, table),
        "encoded columns": partial(make("encoder", n_harmonics=1000).fit_transform, table),
        "series": fit("glvq", wide),
        "self-tuning": fit("regressor", repeated(table[:, :1], len(table), 300), table[:, 1]),
    }


def outcomes_under_a_cap():
    import resource

    work = {case: call for case, (call, _) in refusals().items()} | allocations()
    work["afterwards"] = fit("smo", cache_size=1e6)
    fit("landmarks")()  # BLAS takes its buffers now, and would abort if it could not
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + SPARE_BYTES,) * 2)
    outcomes = {}
    for case, call in work.items():
        start, kind, message = time.thread_time(), None, ""
        try:
            call()
        except (ValueError, MemoryError) as error:
            kind, message = type(error), str(error)
        outcomes[case] = kind, message, time.thread_time() - start
    return outcomes


@pytest.fixture(scope="module")
def outcomes():
    return in_fresh_process(outcomes_under_a_cap)


def test_each_limit_is_refused_by_name_within_a_second(outcomes):
    faults = {}
    for case, (_, words) in refusals().items():
        kind, message, seconds = outcomes[case]
        if kind is not ValueError or not re.search(words, message) or seconds > 1:
            faults[case] = outcomes[case]
    assert not faults


def test_a_failed_allocation_is_a_memory_error_and_the_process_goes_on(outcomes):
    for case in allocations():
        assert issubclass(outcomes[case][0] or object, MemoryError), (case, outcomes[case])
    assert outcomes["afterwards"][0] is None
