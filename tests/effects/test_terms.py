"""Effects of the self-tuning models."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter
from scipy.special import log_softmax

from circlearn import AngleRegressor, DirectionalClassifier, DirectionalRegressor
from circlearn.additive import estimator, uncertainty
from circlearn.effects import contributions, decision_surface, effect_curves

PERIODS = {"wind": 360}


def plume(rows=1500):
    rng = np.random.default_rng(0)
    sites = rng.integers(0, 50, rows)
    X = pd.DataFrame({"site": pd.Categorical(sites), "speed": rng.uniform(0, 2, rows)})
    X["wind"] = rng.uniform(0, 360, rows)
    f = X["speed"] * (1 + 2 * np.sin(np.radians(X["wind"]))) + sites % 2 + rng.normal(0, 0.3, rows)
    X.loc[::17, ["site", "speed"]] = np.nan
    return X.assign(flat=1.0), f.to_numpy()


@pytest.fixture(scope="module")
def fitted():
    X, f = plume()
    return DirectionalRegressor(PERIODS).fit(X, 100 + 10 * f), X


@pytest.mark.parametrize("target", ["squared_error", "gamma", 2, 3])
def test_contributions_sum_to_the_score(target):
    X, f = plume()
    if isinstance(target, str):
        model = DirectionalRegressor(PERIODS, loss=target).fit(X, 10 + f)
        expected = np.log(model.predict(X)) if target == "gamma" else model.predict(X)
    else:
        model = DirectionalClassifier(PERIODS).fit(X, np.digitize(f, [1, 2.5][: target - 1]))
        expected = model.decision_function(X)
    parts = contributions(model, X)
    assert (parts.columns[:4], parts.columns[-1]) == (list(X), "joint")
    assert "speed × wind" in parts.columns
    total = parts.values.sum(axis=1) + parts.intercept
    assert_allclose(log_softmax(total, axis=1) if target == 3 else total, expected, atol=1e-3)


def test_a_term_reads_only_its_own_columns(fitted):
    model, X = fitted
    before = contributions(model, X).to_frame()
    for column in ("site", "speed", "wind"):
        after = contributions(model, X.assign(**{column: X[column].values[::-1]})).to_frame()
        moved = {name for name in before if not np.allclose(before[name], after[name], 0, 1e-9)}
        assert moved - {"joint"} == {name for name in before if column in name}


def test_a_column_s_curve_includes_what_interactions_add_on_average(fitted):
    model, X = fitted
    (curve,) = effect_curves(model, X[:150], "wind", n_points=5)
    expected = np.array([model.predict(X[:150].assign(wind=at)).mean() for at in curve.values])
    assert_allclose(np.diff(curve.effect[:, 0]), np.diff(expected), atol=1e-3)


def test_surfaces_and_the_joint_term_are_entries_that_match_the_contributions(fitted):
    model, X = fitted
    curves, parts = {c.name: c for c in effect_curves(model, X)}, contributions(model, X)
    assert list(curves) == parts.columns
    pair, joint = curves["speed × wind"], curves["joint"]
    rows = pd.DataFrame(pair.values, columns=["speed", "wind"]).assign(site=3, flat=1.0)[list(X)]
    expected = contributions(model, rows.astype({"site": "category"})).to_frame()[pair.name]
    assert_allclose(pair.effect[:, 0], expected, atol=1e-3)
    assert joint.strength == pytest.approx(parts.values[:, -1].std())
    assert np.ptp(joint.effect) == pytest.approx(np.ptp(parts.values[:, -1]))


@pytest.mark.parametrize("backend", ["pandas", "polars", "pyarrow"])
def test_results_become_frames(fitted, backend):
    model, X = fitted
    curves = effect_curves(model, X, n_points=5)
    frame = curves.to_frame(backend)
    assert type(frame).__module__.startswith(backend)
    frame = frame if backend == "pandas" else frame.to_pandas()
    assert len(frame) == sum(curve.effect.size for curve in curves)
    site, wind = (frame[frame["term"] == name] for name in ("site", "wind"))
    assert site["category"].tolist() == [str(label) for label in curves[0].values]
    assert_allclose(wind[["value", "upper"]].T, [curves[2].values, curves[2].upper[:, 0]])
    assert contributions(model, X[:7]).to_frame(backend).shape == (7, len(curves) + 1)
    assert decision_surface(model, X, [0, 2], n_points=3).to_frame(backend).shape == (60, 5)


@pytest.mark.parametrize("period", [360, 24])
def test_an_angle_s_arrows_sum_to_its_mean_vector(period):
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 1, (2000, 2))
    mean = 2 + 2 * X[:, 0]
    y = (mean + rng.normal(0, 0.5, 2000)) / (2 * np.pi) % 1 * period
    model = AngleRegressor(target_period=period, interactions=None).fit(X, y)
    parts = contributions(model, X)
    assert parts.outputs == ["towards 0", f"towards {period // 4}"]
    truth = np.exp(-0.125) * np.column_stack([np.cos(mean), np.sin(mean)])
    assert np.abs(parts.values.sum(axis=1) + parts.intercept - truth).mean() < 0.03
    frame = parts.to_frame()
    assert_array_equal(frame["x0"][frame["output"] == "towards 0"], parts.values[:, 0, 0])
    surface = decision_surface(model, X, n_points=4)
    assert_allclose(surface.predicted.ravel(), model.predict(np.column_stack(surface.points())))


def noisy_wave(seed, correlation, rows=2000):
    rng = np.random.default_rng(seed)
    wind = rng.normal(0, 25, rows).cumsum() % 360
    noise = lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], rng.normal(size=rows))
    return wind[:, None], np.exp(np.cos(np.radians(wind))) + noise


def width(model, X):
    curve = effect_curves(model, X)[0]
    return (curve.upper - curve.lower).mean()


@pytest.mark.parametrize(("correlation", "has_rows"), [(0, True), (0.9, True), (0.9, False)])
def test_bands_hold_the_truth_nine_times_in_ten(correlation, has_rows, monkeypatch):
    if not has_rows:  # as after passes on Dask
        monkeypatch.setattr(
            estimator, "draw_errors", lambda fit, _: uncertainty.draw_errors(fit, None)
        )
    hits = []
    for seed in range(50):
        X, y = noisy_wave(seed, correlation)
        (curve,) = effect_curves(DirectionalRegressor(360, interactions=None).fit(X, y), X)
        truth = np.exp(np.cos(np.radians(curve.values))) - np.exp(np.cos(np.radians(X))).mean()
        hits.append((curve.lower[:, 0] <= truth) & (truth <= curve.upper[:, 0]))
    assert 0.85 <= np.mean(hits) <= 0.96


@pytest.mark.parametrize("levels", [10, 60])
def test_a_category_s_band_is_the_error_of_a_mean(levels):
    rng = np.random.default_rng(0)
    sites = rng.integers(0, levels, 100 * levels)
    X, y = pd.DataFrame({"site": pd.Categorical(sites)}), sites % 3 + rng.normal(size=len(sites))
    model = DirectionalRegressor(interactions=None).fit(X, y)
    assert width(model, X) == pytest.approx(2 * 1.645 / np.sqrt(100), rel=0.2)


def test_a_fit_on_a_sample_has_the_whole_table_s_band(monkeypatch):
    X, y = noisy_wave(0, 0.5, 40_000)
    expected = width(DirectionalRegressor(360, interactions=None).fit(X, y), X)
    monkeypatch.setattr(estimator, "SAMPLE_ROWS", 4000)
    monkeypatch.setattr(uncertainty, "_READ_ROWS", 4000)
    found = width(DirectionalRegressor(360, interactions=None).fit(X, y), X)
    assert found == pytest.approx(expected, rel=0.3)


def test_copies_of_a_row_in_one_group_add_no_certainty():
    X, y = noisy_wave(0, 0, 500)
    rows = np.random.default_rng(0).permutation(np.arange(500).repeat(16))
    model = DirectionalRegressor(360, interactions=None)
    expected = width(model.fit(X, y), X)
    assert width(model.fit(X[rows], y[rows], groups=rows), X) == pytest.approx(expected, rel=0.3)


def test_bands_can_be_absent():
    X, y = noisy_wave(0, 0, 100)
    assert effect_curves(DirectionalRegressor(360).fit(X[:10], y[:10]), X)[0].lower is None
    model = DirectionalRegressor(360).fit(X, y)
    assert effect_curves(model, X, coverage=None)[0].lower is None
    with pytest.raises(ValueError, match="coverage"):
        effect_curves(model, X, coverage=90)
