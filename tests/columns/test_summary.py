import pickle
from functools import reduce

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from circlearn.columns import fit_columns, learn_state, merge, read_columns, summarise

PERIODS = {"wind": 360, "angle": 360}


def sample():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "time": pd.date_range("2021", periods=90, freq="31h", tz="Europe/Lisbon"),
            "wind": pd.Series([None] * 30 + ["N", "SW", "calm"] * 20, dtype=object),
            "angle": rng.uniform(0, 360, 90),
            "x": np.r_[np.full(40, np.nan), rng.normal(1e6, 2, 50)],
            "site": pd.Categorical(np.repeat(["c", "a", "b"], 30)),
            "flag": pd.Series([None] * 60 + [True, False] * 15, dtype=object),
        }
    )


@pytest.mark.parametrize("scale", ["standard", "minmax"])
@pytest.mark.parametrize("order", [1, -1])
def test_partitions_give_the_whole_table_s_state(scale, order):
    X, weights = sample(), np.r_[np.zeros(10), np.arange(80.0)]
    parts = [slice(0, 0), slice(0, 10), slice(10, 30), slice(30, 30), slice(30, 70), slice(70, 90)]
    summaries = [
        pickle.loads(pickle.dumps(summarise(X[part], PERIODS, weights[part]))) for part in parts
    ]
    state = learn_state(reduce(merge, summaries[::order]), scale, centre=True)
    expected, table = fit_columns(X, PERIODS, scale, weights, centre=True)
    assert state.keys() == expected.keys()
    for key, value in expected.items():
        if isinstance(value, np.ndarray):
            assert_allclose(state[key], value, rtol=1e-9, atol=1e-9)
        else:
            assert state[key] == value
    pieces = [read_columns(state, X[part]) for part in parts]
    assert_allclose(np.vstack([piece.phases for piece in pieces]), table.phases)
    assert_allclose(np.vstack([piece.linear for piece in pieces]), table.linear, atol=1e-8)


def test_missing_value_codes_are_judged_on_the_whole_table():
    code = summarise([[999]], 360)
    assert learn_state(merge(code, summarise([[900]], 360)), None)["phase_name"] == ["x0"]
    with pytest.raises(ValueError, match="missing-value code"):
        learn_state(merge(code, summarise([[90]], 360)), None)


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda X: X.drop(columns="x"), "differ in their columns"),
        (lambda X: X.assign(time=X["time"].dt.tz_convert("UTC")), "different time zones"),
        (lambda X: X.assign(site=1.0), "categories in one partition and numbers in another"),
    ],
)
def test_partitions_that_do_not_fit_together(other, message):
    with pytest.raises(ValueError, match=message):
        merge(summarise(sample(), PERIODS), summarise(other(sample()), PERIODS))


def test_only_empty_partitions():
    with pytest.raises(ValueError, match="Training needs rows"):
        learn_state(summarise(np.empty((0, 2)), None), None)


def learn_in_parts(X, periods, parts=8):
    step = len(X) // parts
    summaries = [summarise(X[at : at + step], periods) for at in range(0, len(X), step)]
    return learn_state(reduce(merge, summaries), None)


def test_values_and_cycles_are_judged_on_the_whole_table():
    X = pd.DataFrame(
        {
            "time": pd.date_range("2021", periods=400, freq="22h"),
            "wind": np.linspace(0, 48, 400),  # the first part alone looks like radians
            "level": np.linspace(10, 30, 400),
            "size": np.repeat(["S", "M", "L", "XL"], 100),  # and like a compass point
        }
    )
    assert learn_in_parts(X, {"wind": 360})["phase_kind"] == ["day", "week", "year", "angle"]
    for column, code in (("wind", 5000), ("level", -9999)):
        with pytest.raises(ValueError, match=f"'{column}' holds {code}"):
            learn_in_parts(X.assign(**{column: X[column].mask(X.index == 7, code)}), {"wind": 360})
    with pytest.raises(ValueError, match="looks like radians"):
        learn_in_parts(X.assign(wind=np.linspace(0, 6.28, 400)), {"wind": 360})


def test_the_limit_on_one_hot_columns_counts_the_levels_of_all_partitions():
    halves = (pd.DataFrame({"c": pd.Categorical(range(at, at + 600))}) for at in (0, 500))
    summary = merge(*(summarise(half, None) for half in halves))
    assert learn_state(summary, None, codes=True)["code_levels"].tolist() == [1100]
    with pytest.raises(ValueError, match="limit is 1,000 "):
        learn_state(summary, None)
