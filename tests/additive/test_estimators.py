"""The self-tuning models as users call them."""

import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, softmax
from scipy.stats import norm
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold, LeaveOneOut, ShuffleSplit, TimeSeriesSplit
from sklearn.utils.estimator_checks import parametrize_with_checks

from circlearn import AngleRegressor, DirectionalClassifier, DirectionalRegressor
from circlearn.additive import estimator
from dependent_rows import slow_noise

PERIODS = {"wind": 360, "hour": 24}


def make_table(rows, seed=0):
    """The wind matters only with the hour, the speed on its own, and the rest not at all."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["a", "speed", "b"])
    X["wind"], X["hour"] = rng.uniform(0, 360, rows), rng.integers(0, 24, rows)
    truth = 1.5 * np.cos(np.radians(X["wind"] - 15 * X["hour"])) + np.tanh(2 * X["speed"])
    return X, truth.to_numpy(), rng


def rms(errors):
    return np.sqrt(np.mean(np.square(errors)))


@parametrize_with_checks(
    [
        DirectionalClassifier(),
        DirectionalClassifier({0: 5.0}, interactions="pairs"),
        DirectionalRegressor(),
        DirectionalRegressor(loss="poisson", interactions=None),
        DirectionalRegressor(loss="quantile", interactions=None),
        AngleRegressor(target_period=(12, "unchecked")),
    ]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("interactions", ["auto", "pairs", [("hour", "wind")]])
def test_planted_pairs_and_columns_are_found(interactions):
    X, truth, rng = make_table(4000)
    y = truth + rng.normal(0, 0.5, 4000)
    model = DirectionalRegressor(PERIODS, interactions=interactions).fit(X, y)
    assert model.interactions_[0] == ("wind", "hour")
    assert model.relevances_.sum() == pytest.approx(1)
    assert model.relevances_[[0, 2]].max() < 0.01 < 0.1 < model.relevances_[[1, 3, 4]].min()
    new, expected, _ = make_table(2000, seed=1)
    assert rms(model.predict(new) - expected) < 0.1


def test_curves_alone_leave_the_pair_out():
    X, truth, _ = make_table(2000)
    model = DirectionalRegressor(PERIODS, interactions=None).fit(X, truth)
    assert model.interactions_ == []
    assert rms(model.predict(X) - np.tanh(2 * X["speed"])) < 0.15


def test_the_joint_term_finds_what_no_pair_shows():
    X = np.random.default_rng(0).uniform(0, 360, (5000, 5))
    y = np.cos(np.radians(X[:, 0] + X[:, 2] - X[:, 3]))
    model = DirectionalRegressor(360).fit(X[:4000], y[:4000])
    assert model.score(X[4000:], y[4000:]) > 0.95
    assert model.relevances_[[1, 4]].max() < 0.01


@pytest.mark.parametrize("rows", [3000, 15_000])
@pytest.mark.parametrize("classes", [2, 4])
def test_probabilities_are_near_the_true_ones(classes, rows):
    def draw(rows, seed):
        X, truth, rng = make_table(rows, seed)
        chances = softmax(truth[:, None] * np.arange(classes), axis=1)
        return X, (rng.random((rows, 1)) > chances.cumsum(axis=1)).sum(axis=1), chances

    (X, y, _), (new, labels, chances) = draw(rows, 0), draw(5000, 1)
    model = DirectionalClassifier(PERIODS).fit(X, y)
    assert log_loss(labels, model.predict_proba(new)) < 1.03 * log_loss(labels, chances)


@pytest.mark.parametrize("rows", [300, 5000])
@pytest.mark.parametrize("share", [0.5, 0.05])
def test_noise_labels_give_the_constants_loss(rows, share):
    new, excesses = make_table(20_000, seed=99)[0], []
    for seed in range(8 if rows < 1000 else 1):
        X, _, rng = make_table(rows, seed)
        y, labels = rng.random(rows) < share, rng.random(20_000) < share
        found = log_loss(labels, DirectionalClassifier(PERIODS).fit(X, y).predict_proba(new))
        values = DirectionalRegressor(PERIODS).fit(X, rng.normal(size=rows)).predict(new)
        constant = log_loss(labels, np.full(20_000, y.mean()))
        excesses.append([found / constant, np.sqrt(1 + values.var())])
    assert (np.mean(excesses, axis=0) < 1.01).all()
    assert (np.array(excesses[0]) < 1.03).all()


def test_the_years_curve_stays_flat_on_slow_noise():
    rng, days = np.random.default_rng(0), np.arange(3 * 8760)[:, None] / 24 % 365
    y = slow_noise(len(days), 48, rng)
    year = DirectionalRegressor(365).fit(days, y).predict(days[:8760])
    order = rng.permutation(len(y))
    memorised = DirectionalRegressor(365).fit(days[order], y[order]).predict(days[:8760])
    assert year.std() < 0.12 < 0.35 < memorised.std()


@pytest.mark.parametrize("loss", ["poisson", "gamma"])
def test_the_log_links_find_the_mean(loss):
    X, truth, rng = make_table(5000)
    mean = 3 * np.exp(truth / 2)
    y = rng.poisson(mean) if loss == "poisson" else rng.gamma(3, mean / 3)
    model = DirectionalRegressor(PERIODS, loss=loss).fit(X, y)
    assert rms(np.log(model.predict(X) / mean)) < 0.1
    with pytest.raises(ValueError, match=f"loss='{loss}', y must be .* row 7 has -1"):
        model.fit(X, np.where(np.arange(5000) == 7, -1, y))


@pytest.mark.parametrize(("quantile", "rows"), [(0.1, 4000), (0.5, 4000), (0.9, 15_000)])
def test_a_quantile_follows_a_changing_spread(quantile, rows):
    def draw(rows, seed):
        X, truth, rng = make_table(rows, seed)
        spread = 0.6 + 0.4 * np.tanh(X["a"].to_numpy())
        return X, truth + spread * rng.normal(size=rows), truth + spread * norm.ppf(quantile)

    (X, y, _), (new, values, expected) = draw(rows, 0), draw(10_000, 1)
    found = DirectionalRegressor(PERIODS, loss="quantile", quantile=quantile).fit(X, y).predict(new)
    assert np.mean(values < found) == pytest.approx(quantile, abs=0.025)
    peer = HistGradientBoostingRegressor(loss="quantile", quantile=quantile).fit(X, y).predict(new)
    assert rms(found - expected) < 0.7 * rms(peer - expected)


@pytest.mark.parametrize("loss", ["squared_error", "gamma", "quantile"])
def test_the_units_of_y_and_of_the_weights_make_no_difference(loss):
    X, truth, rng = make_table(500)
    y, weights = np.exp(truth + rng.normal(0, 0.3, 500)), rng.uniform(0.5, 2, 500)
    y = np.round(y * 2**20) / 2**20  # so that the offset is exact, and both fits see one table
    model, offset = DirectionalRegressor(PERIODS, loss=loss), 0 if loss == "gamma" else 2.0**-30
    expected = model.fit(X, y, weights).predict(X)
    found = (model.fit(X, y * 2.0**-50 + offset, weights * 2.0**90).predict(X) - offset) * 2.0**50
    assert rms(found - expected) < 0.02 * y.std()


def test_a_gap_and_thousands_of_levels_carry_information():
    rng = np.random.default_rng(0)
    sites, effects = rng.integers(0, 3000, 40_000), rng.normal(size=3000)
    X = pd.DataFrame({"site": pd.Categorical(sites), "x": rng.normal(size=40_000)})
    truth = effects[sites] + 2 * (is_gap := rng.random(40_000) < 0.2) + X["x"] * ~is_gap
    X["x"] = X["x"].mask(is_gap)
    model = DirectionalRegressor().fit(X[:30_000], truth[:30_000] + rng.normal(0, 0.5, 30_000))
    assert rms(model.predict(X[30_000:]) - truth[30_000:]) < 0.22
    new = pd.DataFrame({"site": pd.Categorical([-1, -1]), "x": [np.nan, 0.0]})
    assert_allclose(model.predict(new), [2, 0], atol=0.15)


def test_a_trend_continues_a_little_beyond_the_training_range():
    x = np.random.default_rng(0).uniform(0, 10, (2000, 1))
    assert DirectionalRegressor().fit(x, 3 * x[:, 0]).predict([[12]]) == pytest.approx(36, abs=0.7)


def test_groups_keep_patients_from_being_memorised():
    rng = np.random.default_rng(0)
    patients = rng.permutation(np.arange(3000) % 100)
    X, y, new = rng.random((100, 3))[patients], rng.normal(size=100)[patients], rng.random((500, 3))
    assert DirectionalRegressor().fit(X, y).predict(new).std() > 0.4
    assert DirectionalRegressor().fit(X, y, groups=patients).predict(new).std() < 0.3


@pytest.mark.parametrize(
    "cv", [3, KFold(5), TimeSeriesSplit(3), [(range(1000), range(1000, 2000))]]
)
def test_any_splitter_serves(cv):
    X, truth, rng = make_table(2000)
    model = DirectionalClassifier(PERIODS, cv=cv).fit(X, rng.random(2000) < expit(3 * truth))
    assert model.score(X, truth > 0) > 0.94


def test_a_long_table_is_finished_on_all_its_rows(monkeypatch):
    monkeypatch.setattr(estimator, "SAMPLE_ROWS", 2000)
    X, truth, rng = make_table(40_000)
    y = truth + rng.normal(0, 2, len(X))
    whole, sample = (DirectionalRegressor(PERIODS).fit(X[:rows], y[:rows]) for rows in (None, 2000))
    assert rms(whole.predict(X) - truth) < 0.5 * rms(sample.predict(X) - truth)


def test_a_few_of_a_thousand_columns_are_found():
    X = np.random.default_rng(0).normal(size=(2500, 1000)).astype(np.float32)
    y = np.abs(X[:, 5]) + X[:, 700] * (1 + X[:, 5])
    model = DirectionalRegressor().fit(X[:2000], y[:2000])
    assert set(np.argsort(model.relevances_)[-2:]) == {5, 700}
    assert model.score(X[2000:], y[2000:]) > 0.9


@pytest.mark.parametrize("rows", [2, 19, 20, 40])
def test_short_tables_and_constants(rows):
    hours = np.linspace(0, 24, rows, endpoint=False)[:, None]
    is_night = np.cos(hours[:, 0] * np.pi / 12) > 0.01
    assert DirectionalClassifier(24).fit(hours, is_night).score(hours, is_night) >= 0.85
    assert_allclose(DirectionalRegressor(24).fit(hours, np.full(rows, 7.0)).predict(hours), 7)
    blind = DirectionalRegressor().fit(0 * hours, hours[:, 0])
    assert_allclose(blind.predict(hours), hours.mean(), rtol=1e-3)


@pytest.mark.parametrize("model", [DirectionalClassifier, DirectionalRegressor, AngleRegressor])
def test_threads_frames_and_saving_change_nothing(model, capsys):
    X, truth, _ = make_table(3000)
    y = truth > 0 if model is DirectionalClassifier else 100 * truth
    one = model(PERIODS, n_jobs=1).fit(X, y)
    three = model(PERIODS, n_jobs=3, verbose=True).fit(pl.from_pandas(X), y)
    assert_array_equal(one.scorer_["weights"], three.scorer_["weights"])
    assert_array_equal(pickle.loads(pickle.dumps(three)).predict(X), one.predict(X))
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"interactions": "all"}, "interactions.*'all'"),
        ({"interactions": ["wind", "hour"]}, "must be a pair"),
        ({"interactions": [("wind", "wind")]}, "with itself"),
        ({"interactions": [("wind", "rain")]}, "'rain', which the model lacks"),
        ({"cv": LeaveOneOut()}, "more than 10 splits"),
        ({"cv": []}, "none has rows"),
        ({"loss": "huber"}, "loss must be one of"),
        ({"quantile": 1}, "quantile must be below 1"),
    ],
)
def test_bad_parameters_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        DirectionalRegressor(PERIODS, **options).fit(*make_table(60)[:2])


@pytest.mark.parametrize("order", ["by cell", "by label", "shuffled"])
def test_a_table_of_counts_gives_its_shares(order):
    rng, hours = np.random.default_rng(0), np.arange(48)[:, None] / 2
    chances = expit(2 * np.cos(hours * np.pi / 12) + np.sin(hours * np.pi / 4))[:, 0]
    hits = rng.binomial(1000, chances)
    X, y, counts = np.tile(hours, (2, 1)), np.repeat([0, 1], 48), np.append(1000 - hits, hits)
    keys = {"by cell": X[:, 0], "by label": y, "shuffled": rng.random(96)}
    rows = np.argsort(keys[order], kind="stable")
    model = DirectionalClassifier(24).fit(X[rows], y[rows], counts[rows])
    assert rms(model.predict_proba(hours)[:, 1] - chances) < rms(hits / 1000 - chances)


def test_a_median_ignores_a_wild_value():
    X, truth, rng = make_table(1000)
    y = np.where(np.arange(1000) == 7, 1e30, truth + rng.normal(0, 0.3, 1000))
    assert rms(DirectionalRegressor(PERIODS, loss="quantile").fit(X, y).predict(X) - truth) < 0.25


def test_rows_sorted_by_class_give_as_good_a_model():
    def draw(rows, seed):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(rows, 12))
        radius = np.linalg.norm(X[:, :3] - X[:, 3:6] / 2, axis=1)
        return X, rng.random(rows) < expit(6 * (radius - 1.7))

    (X, y), (new, labels) = draw(3000, 0), draw(10_000, 1)
    as_drawn, by_class = (
        log_loss(labels, DirectionalClassifier().fit(X[rows], y[rows]).predict_proba(new))
        for rows in (slice(None), np.argsort(y, kind="stable"))
    )
    assert by_class < 1.03 * as_drawn


def test_a_factorial_trial_keeps_its_interaction():
    X = np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (50, 1))
    y = X[:, 0] ^ X[:, 1]
    assert (DirectionalClassifier().fit(X, y).predict_proba(X)[np.arange(200), y] > 0.8).all()
    assert_allclose(DirectionalRegressor().fit(X, y).predict(X), y, atol=0.05)
    assert_allclose(DirectionalRegressor(interactions=None).fit(X, y).predict(X), 0.5, atol=1e-6)


def test_a_slope_follows_a_long_tail():
    rng = np.random.default_rng(0)
    X = rng.lognormal(size=(10_000, 1))
    model = DirectionalRegressor().fit(X, X[:, 0] + rng.normal(size=len(X)))
    assert_allclose(model.predict([[5], [13], [18]]), [5, 13, 18], rtol=0.15)


def test_a_regular_time_step_hides_no_hours():
    hours = np.arange(46_080)[:, None] % 24
    y = (hours[:, 0] == 7) + np.random.default_rng(0).normal(0, 0.1, len(hours))
    model = DirectionalRegressor(24, interactions=None).fit(hours, y)
    assert_allclose(model.predict(hours[:24]), np.arange(24) == 7, atol=0.03)


@pytest.mark.parametrize("seed", range(3))
def test_a_signal_survives_a_column_that_misleads_between_groups(seed):
    (X, _, rng), groups = make_table(1000, seed), np.arange(1000) % 5
    X["a"] += 3 * groups
    y = X["speed"] + 3 * rng.normal(size=5)[groups] + rng.normal(0, 0.3, 1000)
    model = DirectionalRegressor(PERIODS).fit(X, y, groups=groups)
    assert (model.predict(X.assign(speed=0.5)) - model.predict(X.assign(speed=-0.5))).mean() > 0.6


@pytest.mark.parametrize("levels", [12, 24, 50])
def test_counts_for_each_level_give_its_rate(levels):
    rng = np.random.default_rng(levels)
    hits = rng.binomial(500, rng.uniform(0.1, 0.9, levels))
    X = pd.DataFrame({"site": [f"site {number}" for number in range(levels)] * 2})
    model = DirectionalClassifier().fit(X, np.repeat([1, 0], levels), [*hits, *(500 - hits)])
    assert rms(model.predict_proba(X[:levels])[:, 1] - hits / 500) < 0.02


def test_class_weights_leave_a_table_of_counts_its_shares():
    rng = np.random.default_rng(0)
    cells = np.indices((8, 8)).reshape(2, -1).T * np.pi / 4
    truth = expit(2 * np.sin(cells[:, 0]) * np.cos(cells[:, 1]))
    hits = rng.binomial(40, truth)
    model = DirectionalClassifier("radians", class_weight={0: 1, 1: 1.001})
    model.fit(np.tile(cells, (2, 1)), np.repeat([0, 1], 64), np.append(40 - hits, hits))
    assert rms(model.predict_proba(cells)[:, 1] - truth) < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_flag_gets_its_share_of_the_relevance(seed):
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.normal(size=4000), rng.permutation(4000) < 8])
    model = DirectionalRegressor().fit(X, X @ [1, 100])
    assert model.relevances_[1] == pytest.approx(20 / 21, abs=0.04)


def test_relevances_follow_the_weights():
    X = np.random.default_rng(0).normal(size=(400, 2))
    X[::2, 1] *= 10
    model = DirectionalRegressor().fit(X, X.sum(axis=1), np.tile([1e-6, 1], 200))
    assert model.relevances_[1] == pytest.approx(0.5, abs=0.15)


def test_a_low_quantile_of_mostly_dry_days_is_zero():
    X, _, rng = make_table(2000)
    rain = (rng.random(2000) < 0.2) * rng.lognormal(5, 1, 2000)
    model = DirectionalRegressor(PERIODS, loss="quantile", quantile=0.1).fit(X, rain)
    assert not model.predict(X).any()


def test_groups_that_are_the_classes_fall_back_on_runs():
    X = np.random.default_rng(0).normal(size=(1000, 6))
    y = X[:, 0] * X[:, 1] > 0
    with pytest.warns(UserWarning, match="groups is ignored"):
        assert DirectionalClassifier().fit(X, y, groups=y).score(X, y) > 0.9


def test_too_many_pairs_and_overlaps_are_refused():
    X = np.random.default_rng(0).normal(size=(300, 12))
    with pytest.raises(ValueError, match="66 pairs, and the limit is 50"):
        DirectionalRegressor(interactions=list(combinations(range(12), 2))).fit(X, X[:, 0])
    with pytest.raises(ValueError, match="limit is 32"):
        DirectionalRegressor(cv=ShuffleSplit(10, test_size=0.5, random_state=0)).fit(X, X[:, 0])
