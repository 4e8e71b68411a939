from datetime import time

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from circlearn import AngleRegressor
from circlearn.additive import arcs
from circlearn.metrics import angular_error


def breeze(rows, seed=0):
    """The wind follows the sun, more tightly when it is warm."""
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.uniform(0, 24, rows), rng.uniform(0, 1, rows)])
    return X, (15 * X[:, 0] + np.degrees(rng.vonmises(0, 1 + 20 * X[:, 1] ** 2))) % 360


def test_angular_error_takes_the_shorter_arc_in_any_form():
    assert angular_error([350, 0], [10, 180], period=360, sample_weight=[3, 1]) == pytest.approx(60)
    assert angular_error(["N", "SW"], [350, 235], period=360) == pytest.approx(10)
    assert angular_error([time(23, 30)], [0.5], period="day") == pytest.approx(1)
    assert angular_error([0.1], [-0.1], period="radians") == pytest.approx(0.2)
    with pytest.raises(ValueError, match=r"y_pred contains NaN.*row 1"):
        angular_error([1, 2], [1, np.nan], period=360)
    with pytest.raises(ValueError, match="2 and 1"):
        angular_error([1, 2], [1], period=360)


def test_the_best_constant_and_the_median_agree_with_a_search():
    rng = np.random.default_rng(0)
    turns, weights = rng.vonmises(1, 1, 300) / (2 * np.pi) % 1, rng.uniform(0, 2, 300)
    grid = np.linspace(0, 1, 5001)
    means = np.abs((grid[:, None] - turns + 0.5) % 1 - 0.5) @ weights / weights.sum()
    assert arcs.least_mean_arc(turns, weights) == pytest.approx(means.min(), abs=1e-5)
    moments = arcs.to_moments(np.average(arcs.to_targets(turns), axis=0, weights=weights)[None])
    assert np.interp(arcs.find_medians(moments)[0] % 1, grid, means) < 1.002 * means.min()


def test_turning_the_target_turns_the_predictions():
    X, y = breeze(2000)
    found, turned = (AngleRegressor({0: 24}).fit(X, y + turn).predict(X) for turn in (0, 123.4))
    assert angular_error(found + 123.4, turned, period=360) < 0.05
    assert angular_error(found, 15 * X[:, 0], period=360) < 4
    assert ((found >= 0) & (found < 360)).all()


def test_the_prediction_takes_the_larger_of_two_modes():
    rng = np.random.default_rng(0)
    y = np.where(rng.random(3000) < 0.7, 40, 160) + rng.normal(0, 5, 3000)
    found = AngleRegressor().fit(rng.random((3000, 1)), y).predict([[0.5]])
    assert found == pytest.approx(45, abs=7)  # the mean direction is 65


@pytest.mark.parametrize("coverage", [0.5, 0.8, 0.95])
def test_arcs_cover_new_rows_and_narrow_where_the_angle_is_sure(coverage):
    (X, y), (new, truth) = breeze(5000), breeze(10_000, seed=1)
    start, end = AngleRegressor({0: 24}).fit(X, y).predict_interval(new, coverage).T
    lengths = (end - start) % 360
    assert np.mean((truth - start) % 360 <= lengths) == pytest.approx(coverage, abs=0.02)
    assert lengths[new[:, 1] > 0.8].mean() < 0.6 * lengths[new[:, 1] < 0.2].mean()


def test_the_score_compares_with_the_best_constant():
    X, y = breeze(1000)
    model = AngleRegressor({0: 24}).fit(X, y)
    best = min(angular_error(y, np.full(1000, guess), period=360) for guess in y)
    error = angular_error(y, model.predict(X), period=360)
    assert model.score(X, y) == pytest.approx(1 - error / best)


def test_compass_points_times_and_axes_are_targets():
    x = np.resize([0.0, 1.0], (200, 1))
    forms = [
        (360, pd.Series(["NW", "E"] * 100), [315, 90]),
        (24, ["23:30", "06:00"] * 100, [23.5, 6]),
        ("day", [time(23, 30), time(6)] * 100, [23.5, 6]),
        (180, [10, 120, 190, 300] * 50, [10, 120]),
    ]
    for period, y, expected in forms:
        assert_allclose(
            AngleRegressor(target_period=period).fit(x, y).predict(x[:2]), expected, atol=0.1
        )
    with pytest.raises(ValueError, match="missing angle, first in row 1"):
        AngleRegressor().fit(x, ["N", "calm"] * 100)
    with pytest.raises(ValueError, match="radians"):
        AngleRegressor().fit(x, np.linspace(0, 6.28, 200))


@pytest.mark.parametrize(("rows", "columns"), [(10, 2), (18, 6)])
def test_arcs_cover_new_rows_on_a_table_too_short_for_folds(rows, columns):
    rng, shares = np.random.default_rng(0), []
    for _ in range(20):
        X, y = rng.normal(size=(rows + 500, columns)), rng.normal(0, 40, rows + 500) % 360
        start, end = AngleRegressor().fit(X[:rows], y[:rows]).predict_interval(X[rows:]).T
        shares.append(np.mean((y[rows:] - start) % 360 <= (end - start) % 360))
    assert np.mean(shares) == pytest.approx(0.8, abs=0.08)


@pytest.mark.parametrize(("copies", "weight"), [(1, 5), (1, 100), (2, 1)])
def test_weights_and_repeats_do_not_narrow_a_short_tables_arcs(copies, weight):
    rng, rows, shares = np.random.default_rng(0), np.tile(np.arange(18), copies), []
    for _ in range(20):
        X, y = rng.normal(size=(518, 6)), rng.normal(0, 40, 518) % 360
        model = AngleRegressor().fit(X[rows], y[rows], np.full(len(rows), weight))
        start, end = model.predict_interval(X[18:]).T
        shares.append(np.mean((y[18:] - start) % 360 <= (end - start) % 360))
    assert np.mean(shares) == pytest.approx(0.8, abs=0.08)


def test_one_heavy_row_gives_the_arcs_of_its_repeats():
    rng, counts, shares = np.random.default_rng(0), np.array([40] + [1] * 17), []
    rows = np.arange(18).repeat(counts)
    for _ in range(20):
        X, y = rng.normal(size=(518, 6)), rng.normal(0, 40, 518) % 360
        start, end = AngleRegressor().fit(X[:18], y[:18], counts).predict_interval(X[18:]).T
        repeated = AngleRegressor().fit(X[rows], y[rows]).predict_interval(X[18:])
        assert angular_error(repeated[:, 1], end, period=360) < 0.01
        shares.append(np.mean((y[18:] - start) % 360 <= (end - start) % 360))
    assert np.mean(shares) == pytest.approx(0.8, abs=0.08)
