import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from threadpoolctl import threadpool_info, threadpool_limits

from circlearn import DirectionalMLPClassifier

SMALL = {"hidden_layer_sizes": (32, 32), "learning_rate": 0.02, "max_iter": 40, "random_state": 0}


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def sample(classes, seed=0):
    """The class is the sector of the angles' difference, which no sum over columns can tell."""
    X = np.random.default_rng(seed).uniform(0, 360, (800, 2))
    return X, ((X[:, 0] - X[:, 1]) % 360 * classes // 360).astype(int)


def hide_torch(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "circlearn.baselines.network", raising=False)


@pytest.mark.parametrize("classes", [2, 3])
def test_it_learns_an_interaction(torch, classes):
    model = DirectionalMLPClassifier(360, **SMALL).fit(*sample(classes))
    assert model.score(*sample(classes, seed=1)) > 0.94
    assert model.loss_curve_[-1] < model.loss_curve_[0] / 2


def test_a_seed_fixes_the_model_and_torch_is_left_as_it_was(torch):
    X, y = sample(2)
    before = torch.get_rng_state(), torch.get_num_threads()
    first, second = (
        DirectionalMLPClassifier(360, **SMALL | {"max_iter": 2}).fit(X, y) for _ in "12"
    )
    assert_array_equal(first.decision_function(X), second.decision_function(X))
    assert torch.equal(torch.get_rng_state(), before[0])
    assert torch.get_num_threads() == before[1]


def test_weights_shift_the_probabilities(torch):
    model = DirectionalMLPClassifier(**SMALL | {"max_iter": 150, "tol": 0, "dropout": 0})
    model.fit(np.zeros((4, 1)), [0, 1, 0, 1], [1, 3, 0, 0])
    assert model.predict_proba([[0]])[0, 1] == pytest.approx(0.75, abs=0.03)


def test_a_plateau_ends_training(torch):
    assert DirectionalMLPClassifier(**SMALL, tol=9, n_iter_no_change=3).fit(*sample(2)).n_iter_ == 4


def test_values_beyond_single_precision_are_refused(torch):
    with pytest.raises(ValueError, match="too large"):
        DirectionalMLPClassifier(scale=None).fit([[0], [1e30]], [0, 1])


def test_a_fitted_model_needs_no_torch(torch, monkeypatch):
    X, y = sample(2)
    model = DirectionalMLPClassifier(360, **SMALL | {"max_iter": 1}).fit(X, y)
    saved, expected = pickle.dumps(model), model.predict_proba(X)
    hide_torch(monkeypatch)
    assert_array_equal(pickle.loads(saved).predict_proba(X), expected)


def test_without_torch_fit_says_what_to_install(monkeypatch):
    hide_torch(monkeypatch)
    with pytest.raises(ImportError, match="pip install torch"):
        DirectionalMLPClassifier().fit(*sample(2))


@pytest.mark.parametrize("mode", ["inference_mode", "no_grad"])
def test_a_fit_where_the_caller_has_turned_gradients_off(torch, mode):
    X, y = sample(2)
    model = DirectionalMLPClassifier(360, **SMALL | {"max_iter": 2})
    expected = model.fit(X, y).decision_function(X)
    with getattr(torch, mode)():
        assert_array_equal(model.fit(X, y).decision_function(X), expected)


def test_overlapping_fits_leave_the_process_its_threads(torch, monkeypatch):
    from circlearn.baselines import network

    def counts():
        with ThreadPoolExecutor(1) as new_thread:
            fresh = new_thread.submit(torch.get_num_threads).result()
        return fresh, torch.get_num_threads(), [pool["num_threads"] for pool in threadpool_info()]

    def fit():
        return DirectionalMLPClassifier(360, **SMALL | {"max_iter": 2}).fit(X, y).coefs_[0]

    def pause(*arguments):
        """The first fit to start is the first to end, which nested settings would get wrong."""
        is_first = not started[0].is_set()
        started[not is_first].set()
        started[1].wait(60) if is_first else first.result(60)
        return prepare(*arguments)

    X, y = sample(2)
    expected, before = fit(), counts()
    started, prepare = [threading.Event(), threading.Event()], network._weighted_rows
    monkeypatch.setattr(network, "_weighted_rows", pause)
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(fit)
        started[0].wait(60)
        assert_array_equal(pool.submit(fit).result(), expected)
    assert_array_equal(first.result(), expected)
    assert counts() == before


def test_blas_threads_do_not_change_the_model():
    pytest.importorskip("torch")
    X = np.random.default_rng(0).uniform(0, 360, (900, 3))
    model = DirectionalMLPClassifier(360, max_iter=2)
    expected = model.fit(X, X[:, 0] > 180).decision_function(X)
    with threadpool_limits(1):
        found = model.fit(X, X[:, 0] > 180).decision_function(X)
    np.testing.assert_array_equal(found, expected)
