from datetime import UTC, date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from circlearn.columns import fit_columns, read_columns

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
        ZoneInfo("Africa/Casablanca"),  # by name, pandas 2 would use the older rules of pytz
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
        ([datetime(2024, 1, 2, 6), None], None, [0.25, 1.25 / 7, 1.25 / 366]),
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
    assert_allclose(fit_columns(days, None, None)[1].phases, [[1 / 7, 2 / 365], [np.nan] * 2])
    assert fit_columns(days.astype("M8[m]"), None, None)[0]["phase_kind"] == ["day", "week", "year"]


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
    with pytest.raises(ValueError, match=r"'t' holds text.*parse it"):
        fit(["2020-01-01"], "day")
    with pytest.raises(ValueError, match="holds numbers, but it held timestamps"):
        read(fit(times)[0], [1.6e9])
    with pytest.raises(ValueError, match="holds timestamps, but it held numbers"):
        read(fit([1.0])[0], times)
