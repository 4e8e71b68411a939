import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from circlearn.columns import fit_columns, read_columns
from make_saved_models import FOLDER

RANDOM = np.random.default_rng(0)
WIND = RANDOM.uniform(0, 360, 600)
HOURS = np.arange(600) % 24
WARMTH = RANDOM.uniform(10, 100, 600)

pytestmark = pytest.mark.filterwarnings("error")


def frame(values):
    return pd.DataFrame({"a": values})


def fit(values, period=None):
    return fit_columns(frame(values), {"a": period}, None)


def read(trained, period, values):
    table = read_columns(fit(trained, period)[0], frame(values))
    return table.linear[:, 0] if period is None else table.phases[:, 0] * period


@pytest.mark.parametrize("kind", [np.float64, np.float32])
@pytest.mark.parametrize("code", [990, 999, 999.9, -999, -9998, 9999, 32767, 1e20])
def test_a_code_among_angles_is_refused(code, kind):
    message = r"'a'.* holds .*missing-value code.*NaN.*\{'a': \(360, 'unchecked'\)\}"
    for values in (np.r_[WIND, code], [10, 350, code], [code, code]):
        with pytest.raises(ValueError, match=message):
            fit(kind(values), 360)
    for values in ([code], np.r_[WIND, code], [360_005, code]):
        with pytest.raises(ValueError, match=message):
            read(WIND, 360, kind(values))


def test_one_code_does_not_hide_another():
    with pytest.raises(ValueError, match=r"holds 990 and 999 and 1234 and 9999,"):
        fit(np.r_[WIND, 990, 999, 1234, 9999], 360)
    with pytest.raises(ValueError, match=r"\(row 1\) holds 990"):
        read(WIND, 360, [10, 990, 999])


def test_ordinary_angles_wrap():
    assert_allclose(read(WIND, 360, [710, -10, 1000, 360_005]), [350, 350, 280, 5])
    assert fit(np.r_[WIND, 710], 360)[1].phases[-1] == 350 / 360
    assert fit([700, 999], 360)[1].phases[1] == 279 / 360
    assert fit([999, 0], 1440)[1].phases[0] == 999 / 1440


@pytest.mark.parametrize("trained", [HOURS, np.arange(100), np.arange(1000), HOURS + 24_000])
def test_a_running_counter_is_accepted(trained):
    for later in (np.arange(980, 1000), np.arange(2360), HOURS + 24_000):
        assert_allclose(read(trained, 24, later), later % 24)


def test_a_counter_passes_a_code_one_row_at_a_time():
    assert read(np.arange(100), 24, [999]) == 15
    assert read(np.arange(600), None, [9999]) == 9999
    with pytest.raises(ValueError, match="-9999"):
        fit(np.r_[np.arange(2000), -9999], 24)


@pytest.mark.parametrize("code", [-9999, -999, 999.9, 9999, -32768, 1e20, 9.96921e36])
def test_a_code_among_numbers_is_refused(code):
    message = r"'a'.* holds .*missing-value code.*\{'a': 'unchecked'\}"
    with pytest.raises(ValueError, match=message):
        fit(np.r_[WARMTH, [code] * 3])
    with pytest.raises(ValueError, match=message):
        read(WARMTH, None, [50, code])


@pytest.mark.parametrize(
    ("usual", "rare"),
    [
        (WARMTH / 3, 1048.36),
        (np.exp(WARMTH / 12), 9999),
        (1020 + WARMTH / 100, 999),
        (WARMTH[:50], 999),
        (WARMTH * 100 - 5000, -9999),
    ],
)
def test_outliers_and_heavy_tails_are_accepted(usual, rare):
    assert fit(np.r_[usual, rare])[1].linear[-1] == read(usual, None, [rare]) == rare


CLOCK = HOURS * 100 + RANDOM.integers(0, 60, 600)


@pytest.mark.parametrize(
    ("right", "period", "wrong", "reading"),
    [
        (np.radians(WIND), "radians", WIND, "degrees"),
        (np.radians(WIND - 180), "radians", WIND - 180, "degrees"),
        (WIND, 360, np.radians(WIND), "radians"),
        (WIND, 360, np.radians(WIND - 180), "radians"),
        (WIND / 2, 180, np.radians(WIND / 2), "radians"),
        (WIND, 360, np.ceil(WIND / 10), "tens of degrees"),
        (HOURS, 24, CLOCK, "clock times"),
        (HOURS, 24, HOURS * 100, "clock times"),
    ],
)
def test_a_range_that_fits_other_units_names_both_readings(right, period, wrong, reading):
    message = f"'a' runs from .* looks like {reading}.* its period is {period!r}.*'unchecked'"
    with pytest.raises(ValueError, match=message):
        fit(wrong, period)
    state, _ = fit(right, period)
    with pytest.raises(ValueError, match=message):
        read_columns(state, frame(wrong))
    assert len(read_columns(state, frame(wrong[:5])).phases) == 5


@pytest.mark.parametrize("centre", [-0.1, 2.35, 5.6, 35.7])
def test_coordinates_within_one_city_are_accepted(centre):
    city = centre + WIND / 1000
    assert_allclose(read(city, 360, city), city % 360)
    assert_allclose(read(WIND, 360, city), city % 360)


def test_unchecked_values_are_taken_as_meant():
    for values in (np.r_[WIND, 999], np.radians(WIND)):
        state, table = fit(values, (360, "unchecked"))
        assert_allclose(table.phases[:, 0] * 360, values % 360)
        assert read_columns(state, [[9999]]).phases == 279 / 360
    assert fit_columns([[999, 999]], (360, "unchecked"), None)[1].phases.shape == (1, 2)
    assert fit(np.r_[WARMTH, -9999], "unchecked")[1].linear[-1] == -9999


def test_a_model_from_format_1_reads_what_it_read():
    model, rows, _ = pickle.loads((FOLDER / "format_1" / "encoder.pkl").read_bytes())
    X = pd.DataFrame(rows)
    assert_allclose(model.transform(X.assign(wind=990)), model.transform(X.assign(wind=270)))
    with pytest.raises(ValueError, match="missing-value code"):
        model.transform(X.assign(wind=999))
