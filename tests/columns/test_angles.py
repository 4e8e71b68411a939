import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from circlearn.columns import fit_columns, read_columns


def phases(values, period=360):
    return fit_columns(np.array(values)[:, None], period, None)[1].phases[:, 0]


def test_whole_turns_make_no_difference():
    assert_array_equal(phases([0, 360, -1e-20, -360, 720]), 0)
    assert_array_equal(phases([-10, 350, 350 + 360_000, 350 + 360 * 2.0**40]), 350 / 360)
    hours = np.arange(24)
    assert_array_equal(phases(hours + 24_000, 24), hours / 24)
    assert_array_equal(phases([1e200]), 1e200 % 360 / 360)


@pytest.mark.parametrize("period", [0.1, 2 * np.pi, 24, 1e-200])
def test_phases_stay_below_one(period):
    turns = np.arange(-2000, 2000) * period
    found = phases(np.r_[turns, np.nextafter(turns, np.inf), np.nextafter(turns, -np.inf)], period)
    assert ((found >= 0) & (found < 1)).all()
    assert np.minimum(found, 1 - found).max() < 1e-11


def test_degrees_and_radians_agree():
    degrees = np.linspace(-715, 725, 50)
    assert_allclose(phases(degrees, "degrees"), phases(np.radians(degrees), "radians"), atol=1e-14)


def test_every_spelling_of_periods():
    X = pd.DataFrame({"a": [10.0, 20], "b": [1.0, 2], "c": [3.0, 30]})
    for periods in (
        {"a": 360, "c": 24},
        {0: "degrees", np.int64(2): 24, "b": None},
        [360, None, 24],
    ):
        state, _ = fit_columns(X, periods, None)
        assert state["phase_name"] == ["a", "c"]
        assert state["phase_period"].tolist() == [360, 24]
        assert state["linear_source"].tolist() == [1]


@pytest.mark.parametrize(
    "periods",
    [
        {"wind": 0},
        {"wind": -1},
        {"wind": np.nan},
        {"wind": np.inf},
        {"wind": True},
        {"wind": []},
        {"gust": 360},
        {2: 360},
        [360],
        0,
        "deg",
    ],
)
def test_a_bad_period_lists_the_columns(periods):
    with pytest.raises(ValueError, match=r"periods.*\['wind', 'speed'\]"):
        fit_columns(pd.DataFrame({"wind": [10.0], "speed": [1.0]}), periods, None)


@pytest.mark.parametrize("code", [999, 9999, -999, -9999])
def test_missing_value_codes_are_refused(code):
    with pytest.raises(ValueError, match=f"{code}.*missing-value code.*NaN"):
        phases([10, 350, code])
    with pytest.raises(ValueError, match="missing-value code"):
        phases([code, code])
    state, _ = fit_columns([[10], [350]], 360, None)
    with pytest.raises(ValueError, match=f"{code}.*missing-value code.*NaN"):
        read_columns(state, [[code]])
    assert read_columns(state, [[code + 1]]).phases[0, 0] == (code + 1) % 360 / 360


def test_a_code_near_the_other_values_is_an_angle():
    assert phases([700, 999])[1] == 279 / 360
    assert phases([999, 0], 1440)[0] == 999 / 1440
    assert fit_columns([[0], [999]], None, None)[1].linear[1, 0] == 999


def test_radians_given_as_degrees_are_noticed(recwarn):
    phases([0.1, 7.0])
    phases([0.1, 3.0], 24)
    phases(["N", "N"])
    assert not recwarn
    with pytest.warns(UserWarning, match="look like radians"):
        phases([0.1, -3.0, 2 * np.pi])


WORDS = ["NNE", " nne ", "VRB", "calm", None, "South-West", "270", "E"]


@pytest.mark.parametrize(
    "X",
    [
        np.array(WORDS, dtype=object)[:, None],
        pd.DataFrame({"wind": WORDS}),
        pd.DataFrame({"wind": WORDS}, dtype=object),
        pd.DataFrame({"wind": WORDS}, dtype="string[python]"),
        pd.DataFrame({"wind": WORDS}, dtype="category"),
        pl.DataFrame({"wind": WORDS}),
        pl.DataFrame({"wind": WORDS}).cast(pl.Categorical),
    ],
)
def test_compass_points(X):
    state, table = fit_columns(X, 360, None)
    expected = [1 / 16, 1 / 16, np.nan, np.nan, np.nan, 5 / 8, 3 / 4, 1 / 4]
    assert_array_equal(table.phases[:, 0], expected)
    assert_array_equal(read_columns(state, X).phases[:, 0], expected)
    assert state["phase_kind"] == ["compass"]


def test_compass_points_follow_the_period():
    assert_allclose(phases(["NNE", "W"], "radians"), [1 / 16, 3 / 4])
    assert_array_equal(phases(["N", "S", "E", "W"], 180), [0, 0, 0.5, 0.5])


def test_compass_points_and_degrees_stand_for_each_other():
    words, degrees = [["N"], ["W"]], [[0], [270]]
    for trained, asked in ((words, degrees), (degrees, words)):
        state, table = fit_columns(trained, 360, None)
        assert_array_equal(read_columns(state, asked).phases, table.phases)


@pytest.mark.parametrize("word", ["xyz", "12,5", "inf"])
def test_other_words_are_refused(word):
    with pytest.raises(ValueError, match=f"'wind'.*'{word}'"):
        fit_columns(pd.DataFrame({"wind": ["N", word]}), 360, None)
