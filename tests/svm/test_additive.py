"""What PegasosSVC, WaveSVC and AsymmetricKernelSVC must all do."""

import _thread
import pickle
import threading
import time

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from circlearn import AsymmetricKernelSVC, PegasosSVC, WaveSVC
from primal_cases import PERIODS, make_rows

MODELS = [
    PegasosSVC(PERIODS),
    WaveSVC(PERIODS),
    WaveSVC(PERIODS, wave="asymmetric"),
    AsymmetricKernelSVC(PERIODS),
]
REPEATED_ROWS = {
    PegasosSVC: "Repeated rows fall into other mini-batches, so the steps differ.",
    WaveSVC: "Sub-gradient steps in single precision amplify the rounding of a different sum.",
    AsymmetricKernelSVC: "Each repeat of a row is a support vector with coefficients of its own.",
}


@pytest.fixture(params=MODELS, ids=["pegasos", "triangle", "asymmetric", "kernel"])
def model(request):
    return clone(request.param)


@parametrize_with_checks(
    [PegasosSVC({0: 5.0}), WaveSVC({0: 5.0}), AsymmetricKernelSVC({0: 5.0})],
    expected_failed_checks=lambda model: {
        "check_sample_weight_equivalence_on_dense_data": REPEATED_ROWS[type(model)]
    },
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_generalises(model):
    X, y = make_rows(3000, classes=3)
    assert model.fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) > 0.72


@pytest.mark.parametrize("classes", [2, 3])
def test_any_number_of_threads_gives_one_model(model, classes):
    X, y = make_rows(1500 if isinstance(model, AsymmetricKernelSVC) else 30_000, classes)
    one, three = (clone(model).set_params(n_jobs=n).fit(X, y).decision_function(X) for n in (1, 3))
    np.testing.assert_array_equal(one, three)


def test_rows_of_weight_zero_are_as_good_as_dropped(model):
    X, y = make_rows(classes=3)
    kept = np.arange(len(y)) % 3 > 0
    weighted = clone(model).fit(X, y, kept * 1.0).decision_function(X)
    dropped = model.fit(X[kept], y[kept]).decision_function(X)
    # A score is whole votes plus a confidence. On a pair's boundary, rounding decides the vote.
    np.testing.assert_allclose(weighted - weighted.round(), dropped - dropped.round(), atol=0.01)
    assert np.mean(weighted.round() == dropped.round()) > 0.99


def test_weights_are_nearly_repeats(model):
    X, y = make_rows(600)
    counts = 1 + 3 * (X[:, 0] < 180) * y
    repeated = clone(model).fit(X.repeat(counts, axis=0), y.repeat(counts)).predict(X)
    assert np.mean(clone(model).fit(X, y, counts).predict(X) == repeated) > 0.98
    assert np.mean(model.fit(X, y).predict(X) == repeated) < 0.97


def test_whole_turns_change_nothing(model):
    X, y = make_rows()
    model.fit(X, y)
    turned = model.decision_function(X + np.array([-360, 24_000, 0, 0]))
    np.testing.assert_allclose(turned, model.decision_function(X), atol=1e-8)


def test_rotation_and_units_keep_the_predictions(model):
    X, y = make_rows()
    moved = (X + np.array([77.7, 5, 0, 0])) * [np.pi / 180, 1, 1, 1]
    other = clone(model).set_params(periods={0: "radians", 1: 24}).fit(moved, y)
    scores = model.fit(X, y).decision_function(X)
    np.testing.assert_allclose(other.decision_function(moved), scores, atol=0.1)


def test_an_unknown_angle_scores_the_mean_over_the_circle(model):
    model.fit(*make_rows(gaps=0.1))
    circle = np.tile([0.0, 7, 3, 3], (36_000, 1))
    circle[:, 0] = np.arange(36_000) / 100
    unknown = model.decision_function([[np.nan, 7, 3, 3]])[0]
    assert unknown == pytest.approx(model.decision_function(circle).mean(), abs=1e-4)


def test_huge_values_give_a_right_model_or_an_error(model):
    X, y = make_rows()
    expected = clone(model).fit(X, y).predict(X)
    shifted = X + np.array([0, 0, 1e9, 0])
    model.set_params(scale=None)
    assert np.mean(model.fit(shifted, y).predict(shifted) == expected) > 0.97
    with pytest.raises(ValueError, match=r"large|overflow"):
        model.fit(X * [1, 1, 1e200, 1], y)


@pytest.mark.parametrize("X", [np.full((6, 4), 10.0), np.full((6, 4), [np.nan, np.nan, 1, 1])])
def test_constant_columns_give_the_larger_class(model, X):
    assert model.fit(X, [0, 1, 1, 1, 1, 0]).predict(X).tolist() == [1] * 6


def test_damaged_attributes_raise(model):
    X, y = make_rows(classes=3)
    saved = pickle.dumps(model.fit(X, y))
    np.testing.assert_array_equal(pickle.loads(saved).predict(X), model.predict(X))
    names = "coef_ intercept_ harmonic_coef_ amplitudes_ peaks_ asymmetries_ pieces_ piece_bounds_"
    for name in set(names.split()) & set(vars(model)):
        damaged = pickle.loads(saved)
        setattr(damaged, name, getattr(model, name)[:-1])
        with pytest.raises(ValueError, match=r"match|must|range|shapes"):
            damaged.predict(X)


def test_bad_parameters_are_named(model):
    numbers = "alpha n_harmonics batch_size max_iter tol C learning_rate stiffness"
    for name in {*numbers.split(), "wave", "init", "probability"} & set(model.get_params()):
        with pytest.raises(ValueError, match=f"{name} must be .* got -1"):
            clone(model).set_params(**{name: -1}).fit(*make_rows(20))


def test_ctrl_c_stops_a_fit_and_keeps_the_earlier_model(model):
    X, y = make_rows()
    before = model.fit(X, y).decision_function(X)
    model.set_params(max_iter=2**31 - 1, **({"tol": None} if hasattr(model, "tol") else {}))
    threading.Timer(0.1, _thread.interrupt_main).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, 1 - y)
    assert time.monotonic() - start < 5
    np.testing.assert_array_equal(model.decision_function(X), before)
