from importlib.resources import files

import numpy as np
from numpy.testing import assert_array_equal

from circlearn.columns import fit_columns
from circlearn.datasets import load_weather


def test_the_table_is_small_and_credited():
    assert len((files("circlearn.datasets") / "weather.npz").read_bytes()) < 300_000
    assert "CC0" in load_weather().DESCR


def test_calm_is_missing():
    X = load_weather(as_frame=True).data
    calm = X["wind_speed"] == 0
    assert calm.sum() > 1000
    assert X["wind_dir"][calm].isna().all()
    assert (X["wind_dir"].min(), X["wind_dir"].max()) == (10, 360)


def test_periods_fit_both_forms():
    array, frame = load_weather(), load_weather(as_frame=True)
    tables = [fit_columns(each.data, each.periods, None)[1] for each in (array, frame)]
    assert tables[0].phases.shape == (26114, 3)
    assert_array_equal(tables[0].phases, tables[1].phases)
    assert_array_equal(array.target, frame.target)
    assert np.unique(array.target).tolist() == [0, 1]
