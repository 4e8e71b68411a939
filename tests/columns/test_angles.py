from datetime import time

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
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


@pytest.mark.parametrize(
    ("cells", "period", "expected"),
    [
        (["Monday", " tue", "THURS", "Sun.", ""], 7, [0, 1, 3, 6, np.nan]),
        (["January", "feb", "Sept", "DEC"], 12, [1, 2, 9, 0]),
        (["06:30", "6:30:36 PM", "12:15 am", "24:00", "7"], 24, [6.5, 18.51, 0.25, 0, 7]),
        (["06:30", "NA"], 1440, [390, np.nan]),
        ([time(6, 30), None], 24, [6.5, np.nan]),
        (["270°", "90 deg", "1e2", "−10"], 360, [270, 90, 100, 350]),
        (["270°"], 2 * np.pi, [1.5 * np.pi]),
        (pd.PeriodIndex(["2024-03", "1999-12", None], freq="M"), 12, [3, 0, np.nan]),
        (pd.PeriodIndex(["2024Q1", "2023Q3"], freq="Q"), 4, [1, 3]),
    ],
)
def test_angles_as_people_write_them(cells, period, expected):
    for X in (pd.DataFrame({"a": cells}), pd.DataFrame({"a": cells}, dtype=object)):
        state, table = fit_columns(X, period, None)
        assert_allclose(table.phases[:, 0] * period, expected)
        assert_array_equal(read_columns(state, X).phases, table.phases)


@pytest.mark.parametrize(
    ("word", "period", "needed"),
    [("Monday", 12, 7), ("May", 365, 12), ("06:30", 360, 24), ("9°", 24, 360)],
)
def test_a_word_names_the_period_that_it_needs(word, period, needed):
    with pytest.raises(ValueError, match=f"'{word}', which needs the period {needed}"):
        phases([word], period)


DAYS = ["lun", "mar", "mié", "jue", "vie", "sáb", "dom"]
ORDERED = pd.DataFrame({"day": pd.Categorical(["dom", "mar", None], DAYS, ordered=True)})


@pytest.mark.parametrize(
    "X",
    [
        ORDERED,
        pa.table(ORDERED),
        pa.table(ORDERED).to_pandas(types_mapper=pd.ArrowDtype),
        pl.DataFrame({"day": ["dom", "mar", None]}).cast(pl.Enum(DAYS)),
    ],
)
def test_an_ordered_category_with_a_level_for_each_step(X):
    state, table = fit_columns(X, 7, None)
    assert_allclose(table.phases[:, 0] * 7, [6, 1, np.nan])
    assert_allclose(read_columns(state, [["jue"], ["Lun "]]).phases[:, 0] * 7, [3, 0])
    with pytest.raises(ValueError, match="'Monday', which is not among its levels"):
        read_columns(state, [["Monday"]])


@pytest.mark.parametrize(
    ("levels", "steps"),
    [([1, 2, 3, 4], [1, 2, 3, 0]), ([0, 6, 12, 18], [0, 1, 2, 3]), (list("ENSW"), [1, 0, 2, 3])],
)
def test_ordered_levels_keep_their_own_values_only_if_those_are_the_steps(levels, steps):
    X = pd.DataFrame({"a": pd.Categorical(levels, levels, ordered=True)})
    assert_allclose(fit_columns(X, 4, None)[1].phases[:, 0] * 4, steps)
