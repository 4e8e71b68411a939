import itertools

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, log_expit, log_softmax
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import NotFittedError
from sklearn.metrics import log_loss
from sklearn.utils.estimator_checks import parametrize_with_checks

import circlearn
from circlearn import PegasosSVC, _core
from circlearn.base import Job
from primal_cases import PERIODS, make_rows


@pytest.fixture(params=["DirectionalSVC", "PegasosSVC", "WaveSVC", "AsymmetricKernelSVC"])
def make(request):
    return lambda **options: getattr(circlearn, request.param)(PERIODS, **options)


@parametrize_with_checks(
    [PegasosSVC({0: 5.0}, probability=True)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "Repeated rows fall into other folds."
    },
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_sigmoid_minimises_platts_weighted_loss():
    rng = np.random.default_rng(0)
    y = (rng.random(20_000) < 0.2).astype(np.int32)
    scores, weights = 1e-3 * (y + rng.normal(size=len(y))) - 1, rng.uniform(0.1, 2, len(y))
    goal = np.where(y, (y.sum() + 1) / (y.sum() + 2), 1 / (len(y) - y.sum() + 2))

    def loss(p):
        z = p[0] * 1e3 * (scores + 1) + p[1]
        return -np.average(goal * log_expit(z) + (1 - goal) * log_expit(-z), weights=weights)

    a, b = minimize(loss, [0, 0], tol=1e-9).x
    slope, offset = _core.pairs.fit_sigmoids(np.c_[scores, scores], y, weights, Job(2))[0]
    np.testing.assert_allclose(slope * scores + offset, a * 1e3 * (scores + 1) + b, atol=1e-4)


def test_misleading_scores_give_the_prior_and_keep_their_order():
    y = np.repeat(np.int32([0, 1]), [300, 100])
    slope, offset = _core.pairs.fit_sigmoids(np.c_[-y, -y] * 1.0, y, np.ones(400), Job(1))[0]
    assert 0 < slope < 1e-4
    assert expit(offset) == pytest.approx(0.25, abs=1e-3)


def test_coupling_recovers_consistent_probabilities():
    expected = log_softmax(np.random.default_rng(0).normal(0, 20, (3000, 5)), axis=1)
    pairs = list(itertools.combinations(range(5), 2))
    log_odds = np.column_stack([expected[:, b] - expected[:, a] for a, b in pairs])
    found = _core.pairs.calibrate((log_odds - 1) / 2, np.tile([2.0, 1.0], (10, 1)), 5, Job(2))
    np.testing.assert_allclose(found, expected, atol=1e-10)


@pytest.mark.parametrize("classes", [2, 4])
def test_scores_probabilities_and_labels_agree(make, classes):
    X, codes = make_rows(1500, classes)
    y = np.array(["b", "a", "d", "c"])[codes]
    model = make(probability=True).fit(X[:500], y[:500])
    X, y = np.r_[X[500:], [[0, 0, 1e12, 0]]], y[500:]
    probabilities, logs = model.predict_proba(X), model.predict_log_proba(X)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_allclose(np.exp(logs), probabilities)
    assert np.isfinite(logs).all()
    np.testing.assert_array_equal(model.predict(X), model.classes_[probabilities.argmax(axis=1)])
    expected = logs[:, 1] - logs[:, 0] if classes == 2 else logs
    np.testing.assert_allclose(model.decision_function(X), expected, atol=1e-12)
    correct = model.predict(X[:-1]) == y
    assert probabilities[:-1].max(axis=1).mean() == pytest.approx(correct.mean(), abs=0.05)


def test_log_loss_is_no_worse_than_scikit_learns_calibration():
    X, y = make_rows(4000, classes=4)
    models = (
        PegasosSVC(PERIODS, probability=True),
        CalibratedClassifierCV(PegasosSVC(PERIODS), ensemble=False),
    )
    ours, theirs = (
        log_loss(y[1000:], m.fit(X[:1000], y[:1000]).predict_proba(X[1000:])) for m in models
    )
    assert ours <= theirs


def test_a_model_that_memorises_noise_is_not_confident():
    rng = np.random.default_rng(0)
    confidence = []
    for _ in range(5):
        X, y = rng.normal(size=(200, 300)), rng.integers(0, 2, 200)
        assert PegasosSVC(alpha=0.01).fit(X, y).score(X, y) == 1
        model = PegasosSVC(alpha=0.01, probability=True).fit(X, y)
        confidence.append(model.predict_proba(rng.normal(size=(500, 300))).max(axis=1))
    assert np.mean(confidence) < 0.6


def test_balanced_class_weights_keep_their_recall(make):
    X, grade = make_rows(20_000, classes=20)
    y = grade == 19
    plain, calibrated = (
        make(class_weight="balanced", probability=flag).fit(X[:6000], y[:6000]).predict(X[y]).mean()
        for flag in (False, True)
    )
    assert plain > 0.8
    assert calibrated == pytest.approx(plain, abs=0.06)


def test_sample_weights_set_the_prior(make):
    X, y = np.full((400, 4), 10.0), np.arange(400) % 2
    model = make(probability=True).fit(X, y, 1 + 3 * y)
    np.testing.assert_allclose(model.predict_proba(X[:1]), [[0.2, 0.8]], atol=0.02)


def test_rows_of_weight_zero_do_not_reach_the_calibration():
    X, y = make_rows(classes=3)
    kept = np.arange(len(y)) % 3 > 0
    weighted = PegasosSVC(PERIODS, probability=True).fit(X, y, kept * 1.0)
    dropped = PegasosSVC(PERIODS, probability=True).fit(X[kept], y[kept])
    np.testing.assert_allclose(weighted.calibration_, dropped.calibration_, atol=1e-3)


@pytest.mark.parametrize("sizes", [(1, 1), (2, 2, 2), (30, 3, 6)])
def test_tiny_classes_are_still_predicted(make, sizes):
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = np.c_[120 * y, 8 * y, y, -y] + np.random.default_rng(0).normal(0, 0.05, (len(y), 4))
    np.testing.assert_array_equal(make(probability=True).fit(X, y).predict(X), y)


def test_is_repeatable_by_default_and_follows_the_seed(make):
    X, y = make_rows(classes=3)
    first, again, other = (
        make(probability=True, **options).fit(X, y).calibration_
        for options in ({}, {"n_jobs": 1}, {"random_state": 7})
    )
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_probabilities_exist_only_when_asked_for(make):
    X, y = make_rows()
    model = make().fit(X, y)
    assert not hasattr(model, "predict_proba")
    assert not hasattr(model, "predict_log_proba")
    with pytest.raises(NotFittedError, match="probability=True"):
        model.set_params(probability=True).predict_proba(X)
    model.fit(X, y).calibration_[0, 0] = np.nan
    with pytest.raises(ValueError, match="calibration_"):
        model.predict(X)


@pytest.mark.parametrize("probability", [False, True])
def test_blocks_of_rows_change_nothing(monkeypatch, probability):
    X, y = make_rows(classes=4)
    model = PegasosSVC(PERIODS, probability=probability)
    whole = model.fit(X, y).decision_function(X)
    monkeypatch.setattr("circlearn.base.pairs._BLOCK_SCORES", 100)
    np.testing.assert_allclose(model.fit(X, y).decision_function(X), whole, atol=1e-10)


def test_one_progress_bar_covers_the_folds(capsys):
    PegasosSVC(PERIODS, probability=True, verbose=True).fit(*make_rows())
    assert capsys.readouterr().err.count("\n") == 1


@pytest.mark.parametrize("unit", [1, 1 / 997])
@pytest.mark.parametrize("name", ["DirectionalSVC", "AsymmetricKernelSVC"])
def test_a_table_of_counts_gives_the_probabilities_of_its_rows(name, unit):
    rng = np.random.default_rng(0)
    hours = rng.integers(0, 24, 6000)
    y = rng.random(6000) < expit(1.5 * np.cos(hours * np.pi / 12))
    cells, counts = np.unique(np.column_stack([hours, y]), axis=0, return_counts=True)
    model = getattr(circlearn, name)(24, C=1, probability=True)
    expected = log_loss(y, model.fit(hours[:, None], y).predict_proba(hours[:, None]))
    model.set_params(C=1 / unit).fit(cells[:, :1], cells[:, 1], unit * counts)
    assert log_loss(y, model.predict_proba(hours[:, None])) < expected + 0.01 < np.log(2) - 0.05


def test_whole_weights_leak_no_row_into_its_own_fold():
    X, y = make_rows(300)
    weights = np.random.default_rng(0).integers(1, 10, 300)
    model = circlearn.DirectionalSVC(PERIODS, kernel="joint_von_mises", probability=True, tol=1e-8)
    whole = model.fit(X, y, weights).calibration_
    scaled = model.set_params(C=np.pi).fit(X, y, weights / np.pi).calibration_
    np.testing.assert_allclose(whole, scaled, rtol=1e-4)
