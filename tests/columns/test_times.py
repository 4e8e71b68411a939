from datetime import UTC, date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from circlearn import PegasosSVC
from circlearn.columns import fit_columns, read_columns
from circlearn.columns.cells import open_table
from circlearn.columns.reading import fit_cells

NEW_YORK = "America/New_York"


def fit(values, period=None):
    return fit_columns(pd.DataFrame({"t": values}), {"t": period}, None)


def read(state, values):
    return read_columns(state, pd.DataFrame({"t": values})).phases


def cycles_by_pandas(times):
    day = (times.hour + times.minute / 60 + times.second / 3600) / 24
    year = (times.day_of_year - 1 + day) / (365 + times.is_leap_year)
    return np.column_stack([day, (times.day_of_week + day) / 7, year])


def random_times(rows, start="1890", stop="2110"):
    low, high = (np.datetime64(end, "s").astype(int) for end in (start, stop))
    return pd.DatetimeIndex(np.random.default_rng(0).integers(low, high, rows).astype("M8[s]"))


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_a_timestamp_gives_three_cycles(unit):
    times = random_times(2000).as_unit(unit)
    state, table = fit(times)
    assert_allclose(table.phases, cycles_by_pandas(times), atol=1e-10)
    assert table.linear.shape == (2000, 0)
    assert state["phase_name"] == ["t_day", "t_week", "t_year"]
    assert state["phase_kind"] == ["day", "week", "year"]


def test_chosen_cycles_and_the_true_length_of_the_year():
    times = pd.to_datetime(["2023-07-02 12:00", "2024-07-02 00:00", "2024-01-01 00:00", None])
    assert_array_equal(fit(times, "year")[1].phases[:, 0], [0.5, 0.5, 0, np.nan])
    assert fit(times, ["week", "day"])[0]["phase_kind"] == ["week", "day"]


@pytest.mark.parametrize(
    "zone",
    [
        NEW_YORK,
        "Australia/Lord_Howe",
        ZoneInfo("Africa/Casablanca"),
        "UTC",
        "dateutil/Europe/London",
        timezone(timedelta(hours=-3.5)),
    ],
)
@pytest.mark.parametrize("span", [(40, "1975", "2035"), (5000, "2021", "2023")])
def test_the_training_zone_is_remembered(zone, span):
    utc = random_times(*span).tz_localize("UTC")
    local = utc.tz_convert(zone)
    state, table = fit(local)
    assert_allclose(table.phases, cycles_by_pandas(local), atol=1e-12)
    assert_array_equal(read(state, utc), table.phases)
    assert_array_equal(read(state, utc.tz_convert("Asia/Tokyo")), table.phases)


def test_clock_changes_to_the_second():
    utc = pd.to_datetime(
        ["2021-03-14 06:59:59", "2021-03-14 07:00:00", "2021-03-14 07:30:00"], utc=True
    )
    _, table = fit(utc.tz_convert(NEW_YORK), "day")
    assert_allclose(table.phases[:, 0] * 24, [2 - 1 / 3600, 3, 3.5])


def test_naive_and_aware_do_not_mix():
    naive = random_times(3)
    aware = naive.tz_localize("UTC")
    with pytest.raises(ValueError, match=r"'t' is naive.*zone-aware \(UTC\) in training"):
        read(fit(aware)[0], naive)
    with pytest.raises(ValueError, match=r"'t' is zone-aware.*naive"):
        read(fit(naive)[0], aware)
    with pytest.raises(ValueError, match="with and without a time zone"):
        fit(np.array([naive[0], aware[0]], dtype=object))


def test_offsets_that_differ_by_row_serve_for_prediction_only():
    moments = [
        datetime.fromisoformat(text)
        for text in ("2021-01-01T12:00+01:00", "2021-07-01T12:00+02:00")
    ]
    with pytest.raises(ValueError, match="no single, named time zone"):
        fit(moments)
    assert_allclose(
        read(fit([datetime(2020, 1, 1, tzinfo=UTC)], "day")[0], moments) * 24, [[11], [10]]
    )


@pytest.mark.parametrize(
    ("cells", "period", "expected"),
    [
        ([datetime(2024, 1, 2, 6), None], ["day", "week", "year"], [0.25, 1.25 / 7, 1.25 / 366]),
        ([datetime(2024, 7, 1, 6, tzinfo=ZoneInfo(NEW_YORK)), None], "day", [0.25]),
        ([date(2023, 1, 3), None], ["week", "year"], [1 / 7, 2 / 365]),
        ([time(18, 0, 36), None], None, [18.01 / 24]),
        ([timedelta(hours=30), None], "day", [0.25]),
    ],
)
def test_every_library_reads_times_alike(cells, period, expected):
    polars = pl.DataFrame({"t": pl.Series(cells)})
    arrow = polars.to_pandas(use_pyarrow_extension_array=True)
    objects = np.array(cells, dtype=object)[:, None]
    for X in (polars, arrow, polars.to_arrow(), pd.DataFrame({"t": cells}), objects):
        phases = fit_columns(X, {0: period}, None)[1].phases
        assert_allclose(phases, [expected, [np.nan] * len(expected)])


def test_numpy_times():
    days = np.array([["2023-01-03"], ["NaT"]], dtype="M8[D]")
    phases = fit_columns(days, {0: ["week", "year"]}, None)[1].phases
    assert_allclose(phases, [[1 / 7, 2 / 365], [np.nan] * 2])
    assert_array_equal(fit_columns(days.astype("M8[m]"), "day", None)[1].phases, [[0], [np.nan]])


def test_a_duration_without_a_period_is_seconds():
    assert_array_equal(fit(pd.to_timedelta(["1min", "3min", None]))[1].linear[:, 0], [60, 180, 120])


def test_a_row_whose_time_is_missing():
    state, _ = fit(random_times(3).tz_localize("UTC").tz_convert(NEW_YORK))
    for gap in (None, np.nan, pd.NaT):
        assert np.isnan(read(state, [gap])).all()


def test_times_and_numbers_are_never_confused():
    times = random_times(3)
    with pytest.raises(ValueError, match=r"'t' holds timestamps.*'day', 'week', 'year'.*24"):
        fit(times, 24)
    with pytest.raises(ValueError, match=r"'t' holds numbers.*24 for hours"):
        fit([1, 2], "day")
    with pytest.raises(ValueError, match=r"'t' holds times of day.*'year'"):
        fit([time(1)], "year")
    with pytest.raises(ValueError, match=r"'t' holds text.*Parse it"):
        fit(["2020-01-01"], "day")
    with pytest.raises(ValueError, match="holds numbers, but it held timestamps"):
        read(fit(times)[0], [1.6e9])
    with pytest.raises(ValueError, match="holds timestamps, but it held numbers"):
        read(fit([1.0])[0], times)


def hours(days):
    return pd.date_range("2023-01-01", periods=int(24 * days), freq="h")


@pytest.mark.parametrize(
    ("times", "cycles"),
    [
        (hours(1), ["day"]),
        (hours(5), ["day"]),
        (hours(21), ["day", "week"]),
        (hours(304), ["day", "week"]),
        (hours(350), ["day", "week", "year"]),
        (hours(21).insert(0, pd.Timestamp("1970")), ["day", "week"]),
        (hours(400)[hours(400).month == 1], ["day", "week"]),
        (hours(10)[(hours(10).hour >= 9) & (hours(10).hour < 17)], ["day", "week"]),
        (hours(7)[::24], ["week"]),
        (hours(7).date, ["week"]),
        (pd.period_range("2023-01", periods=12, freq="M"), ["year"]),
        (pd.period_range("2023-01", periods=30, freq="D"), ["week"]),
        (pd.period_range("2023-01", periods=30, freq="h"), ["day"]),
        ([time(9), time(11)], ["day"]),
    ],
)
def test_a_default_cycle_needs_nearly_a_whole_turn(times, cycles):
    assert fit(times)[0]["phase_kind"] == cycles


def test_too_short_a_time_leaves_no_cycle_unless_one_is_named():
    X = pd.DataFrame({"t": hours(0.5), "x": np.arange(12.0)})
    assert fit_columns(X, None, None)[1].phases.shape == (12, 0)
    with pytest.raises(ValueError, match=r"'t' spans too little time.*\{'t': 'day'\}"):
        fit(X["t"])
    assert fit(X["t"], ["day", "year"])[0]["phase_kind"] == ["day", "year"]


def test_a_stream_and_a_fold_keep_every_cycle():
    X = pd.DataFrame({"t": hours(365)})
    stream = PegasosSVC().partial_fit(X[:4], [0, 1, 0, 1], classes=[0, 1])
    assert stream.columns_["phase_kind"] == ["day", "week", "year"]
    whole, table = fit_columns(X, None, None)
    fold = fit_cells(open_table(X[:4]), None, None, np.ones(4), False, 1, whole=whole)[1]
    assert_array_equal(fold.phases, table.phases[:4])


def test_periods_and_clock_text_are_times():
    months = pd.PeriodIndex(["2023-02", None], freq="M")
    assert_allclose(fit(months, "year")[1].phases[:, 0], [31 / 365, np.nan])
    state, table = fit(["06:00", None], "day")
    assert_array_equal(table.phases[:, 0], [0.25, np.nan])
    assert read(state, ["6:00 pm"]) == read(state, [time(18)]) == 0.75


def test_another_fixed_offset_asks_for_a_named_zone():
    state, _ = fit(pd.to_datetime(["2024-01-01 12:00+01:00"]), "day")
    summer = pd.to_datetime(["2024-07-01 12:00+02:00"])
    with pytest.raises(ValueError, match=r"'t' has the offset UTC\+02:00.*UTC\+01:00.*named zone"):
        read(state, summer)
    for zone in ("UTC", "Europe/Paris", "+01:00"):
        assert_allclose(read(state, summer.tz_convert(zone)) * 24, 11)


def test_dates_cannot_stand_for_a_time_of_day():
    with pytest.raises(ValueError, match=r"'t' holds dates.*'day' cycle.*\['week', 'year'\]"):
        read(fit(hours(21))[0], [date(2024, 1, 2)])
    for state in (fit(hours(21), "week")[0], fit(hours(21)[::24])[0]):
        assert_allclose(read(state, [date(2024, 1, 2)]), 1 / 7)


@pytest.mark.parametrize(("unit", "ticks"), [("s", 1), ("ms", 10**3), ("ns", 10**9)])
def test_unix_times_get_advice_that_works(unit, ticks):
    column = pd.Series([1_704_088_800 * ticks])
    with pytest.raises(ValueError, match=rf"to_datetime\(column, unit='{unit}', utc=True\)"):
        fit(column, "day")
    assert fit(pd.to_datetime(column, unit=unit, utc=True), "day")[1].phases == 0.25
