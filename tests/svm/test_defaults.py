"""`C="auto"` and `class_weight="auto"`, on rows in time order, on rare classes and on noise."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import log_loss, roc_auc_score

import circlearn
from circlearn import DirectionalLogisticRegression, DirectionalSVC, PegasosSVC
from circlearn.datasets import load_weather
from circlearn.effects import effect_curves
from dependent_rows import slow_noise, weather_like
from primal_cases import PERIODS, make_rows

WIND = {"wind": 360}
SVMS = {
    "default": ("DirectionalSVC", {}),
    "given C": ("DirectionalSVC", {"C": 0.01}),
    "joint": ("DirectionalSVC", {"kernel": "joint_von_mises", "n_landmarks": 30}),
    "search": ("DirectionalSVCCV", {"kernels": "spline"}),
    "pegasos": ("PegasosSVC", {}),
    "wave": ("WaveSVC", {}),
    "asymmetric": ("AsymmetricKernelSVC", {"C": 0.01}),
}


@cache
def rare_table(share):
    """No cell of it has the rare class in the majority."""
    (X, y), (later, truth) = (weather_like(20_000, share, seed) for seed in (0, 1))
    return X.drop(columns="time"), y, later.drop(columns="time"), truth


def auc(model, X, y):
    return roc_auc_score(y, model.decision_function(X))


def test_the_embedded_year_is_smooth_and_its_probabilities_hold():
    weather = load_weather(as_frame=True)
    X, y = weather.data, weather.target
    held = X["day_of_year"] // 7 % 5 == 4
    model = DirectionalSVC(weather.periods, probability=True).fit(X[~held], y[~held])
    assert log_loss(y[held], model.predict_proba(X[held])) <= 0.55
    year = effect_curves(model, X, "day_of_year")[0].effect[:, 0]
    assert np.abs(np.diff(year)).sum() < 5 * np.ptp(year)  # one hump gives 2, and C = 1 about 50


def test_the_calendar_is_not_memorised_even_from_shuffled_rows():
    (later, truth), order = (
        weather_like(20_000, seed=99),
        np.random.default_rng(0).permutation(8760),
    )
    losses = []
    for seed in range(5):
        X, y = weather_like(8760, seed=seed)
        auto, fixed = (DirectionalSVC(WIND, C=C, probability=True) for C in ("auto", 1))
        assert auto.fit(X.iloc[order], y[order]).C_ == DirectionalSVC(WIND).fit(X, y).C_
        blind = DirectionalLogisticRegression(WIND).fit(X[["wind", "speed"]], y)
        chances = [model.predict_proba(later) for model in (auto, fixed.fit(X, y))]
        chances.append(blind.predict_proba(later[["wind", "speed"]]))
        losses.append([log_loss(truth, each) for each in chances])
    auto, fixed, blind = np.mean(losses, axis=0)
    assert auto < min(blind + 0.03, fixed - 0.05)


@pytest.mark.parametrize("name", ["DirectionalSVC", "AsymmetricKernelSVC"])
def test_groups_keep_a_model_from_trusting_what_it_memorised(name):
    rng = np.random.default_rng(0)
    patients = rng.permutation(np.arange(4000) % 100)
    X, y = rng.uniform(0, 360, (100, 2))[patients], rng.integers(0, 2, 100)[patients]
    model = getattr(circlearn, name)(360, probability=True)
    new = rng.uniform(0, 360, (1000, 2))
    assert model.fit(X, y).predict_proba(new).max(axis=1).mean() > 0.7
    assert model.fit(X, y, groups=patients).predict_proba(new).max(axis=1).mean() < 0.6


def test_independent_rows_get_the_detail_that_they_can_support():
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 360, (12_000, 1))
    y = np.sin(np.radians(20 * X[:, 0])) + rng.normal(0, 0.3, len(X)) > 0
    fit = lambda C: DirectionalSVC(360, C=C).fit(X[:4000], y[:4000])  # noqa: E731
    best = max(fit(C).score(X[4000:], y[4000:]) for C in 10.0 ** np.arange(-3, 3))
    assert fit("auto").score(X[4000:], y[4000:]) > best - 0.005


@pytest.mark.parametrize("probability", [False, True])
def test_the_chosen_C_gives_the_model_of_that_C_in_any_unit_of_weight(probability):
    X, y = make_rows(2000, classes=3)
    model = DirectionalSVC(PERIODS, probability=probability).fit(X, y)
    assert_array_equal(model.dual_coef_, DirectionalSVC(PERIODS, C=model.C_).fit(X, y).dual_coef_)
    assert pytest.approx(model.C_ / 1000) == DirectionalSVC(PERIODS).fit(X, y, 1000.0).C_


def test_auto_is_one_for_joint_kernels_and_few_rows():
    assert DirectionalSVC(PERIODS, kernel="joint_laplace").fit(*make_rows(500)).C_ == 1
    assert DirectionalSVC(PERIODS).fit(*make_rows(99)).C_ == 1


@pytest.mark.parametrize("share", [0.5, 0.03])
def test_slow_noise_gives_the_classes_shares(share):
    X, ratios = weather_like(17_520)[0], []
    for seed in range(6):
        noise = slow_noise(len(X), 48, np.random.default_rng(seed))
        y = noise > np.quantile(noise, 1 - share)
        model = DirectionalSVC(WIND, probability=True).fit(X[:8760], y[:8760])
        constant = log_loss(y[8760:], np.full(8760, y[:8760].mean()))
        ratios.append(log_loss(y[8760:], model.predict_proba(X[8760:])) / constant)
    assert np.mean(ratios) < 1.02


@pytest.mark.parametrize("share", [0.1, 0.01])
@pytest.mark.parametrize("kind", SVMS)
def test_a_rare_class_is_ranked_and_keeps_its_true_share(kind, share):
    X, y, later, truth = rare_table(share)
    name, options = SVMS[kind]
    model = getattr(circlearn, name)(WIND, **options).fit(X, y)
    assert getattr(model, "best_estimator_", model).rebalanced_.tolist() == [True]
    peer = DirectionalLogisticRegression(WIND).fit(X, y)
    assert auc(model, later, truth) > auc(peer, later, truth) - 0.03 > 0.7
    assert model.score(later, truth) > 1 - share - 0.002
    chances = model.set_params(probability=True).fit(X, y).predict_proba(later)[:, 1]
    assert chances.mean() == pytest.approx(share, rel=0.15)
    assert log_loss(truth, chances) < 0.95 * log_loss(truth, np.full(len(truth), share))


def test_none_stays_the_plain_problem_which_is_flat():
    X, y, later, _ = rare_table(0.1)
    model = DirectionalSVC(WIND, C=1, class_weight=None).fit(X, y)
    assert not model.rebalanced_.any()
    assert_allclose(model.decision_function(later), -1, atol=0.02)


def test_rows_that_are_flat_but_for_one_site_are_ranked():
    X, y, later, truth = rare_table(0.1)
    site = np.arange(len(y)) % 50 == 0
    model = DirectionalSVC(WIND, C=1).fit(X.assign(site=site), y | site)
    assert auc(model, later.assign(site=False), truth) > 0.7
    assert model.predict(later.assign(site=True)).mean() > 0.9


def test_only_the_flat_pairs_change():
    X, y = make_rows(6000)
    y[np.random.default_rng(1).random(6000) < 0.02 * (X[:, 3] > 3)] = 2
    y[X[:, 3] < -1] = 3  # rare, but easy to tell apart
    auto, plain = (
        DirectionalSVC(PERIODS, C=0.1, class_weight=given).fit(X, y) for given in ("auto", None)
    )
    assert auto.rebalanced_.tolist() == [False, True, False, True, False, False]
    kept = ~auto.rebalanced_
    assert_array_equal(auto.objective_[kept], plain.objective_[kept])
    assert_array_equal(auto.intercept_[kept], plain.intercept_[kept])
    pair = np.isin(y, [0, 2])
    balanced = DirectionalSVC(PERIODS, C=0.1, class_weight="balanced", scale=None)
    scaled = np.c_[X[:, :2], X[:, 2:] / X[:, 2:].std(axis=0)]
    assert auto.objective_[1] == pytest.approx(
        balanced.fit(scaled[pair], y[pair]).objective_[0], rel=1e-4
    )


@pytest.mark.parametrize("size", [25, 2000])
def test_a_stream_ranks_a_rare_class_that_its_first_batches_lack(size):
    X, y, later, truth = rare_table(0.03)
    order = np.random.default_rng(0).permutation(len(y))
    X, y = X.to_numpy()[order], y[order]
    model = PegasosSVC({0: 360}).partial_fit(X[~y][:size], y[~y][:size], classes=[False, True])
    for start in range(0, len(y), size):
        model.partial_fit(X[start : start + size], y[start : start + size])
    assert auc(model, later.to_numpy(), truth) > 0.75
    assert model.score(later.to_numpy(), truth) > 0.965
    assert len(model.stream_["recent"][0]) <= 1000


def test_a_stream_carries_on_from_a_rebalanced_fit():
    X, y, later, _ = rare_table(0.03)
    model = PegasosSVC(WIND).fit(X, y)
    before = model.decision_function(later)
    assert_allclose(model.partial_fit(X[:20], y[:20]).decision_function(later), before, atol=0.02)


def test_a_table_of_counts_chooses_as_its_rows_do():
    X, y = weather_like(20_000, share=0.2)
    rows = pd.DataFrame({"wind": X["wind"] // 30 * 30, "speed": X["speed"].round(), "y": y})
    counts = rows.value_counts().reset_index()
    model = DirectionalSVC(WIND, probability=True)
    expected = log_loss(y, model.fit(rows[["wind", "speed"]], y).predict_proba(rows.iloc[:, :2]))
    model.fit(counts[["wind", "speed"]], counts["y"], counts["count"])
    assert log_loss(y, model.predict_proba(rows.iloc[:, :2])) < expected + 0.005
