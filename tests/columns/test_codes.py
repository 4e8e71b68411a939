import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from circlearn.columns import TabularEstimator, fit_columns, read_columns, take_rows
from circlearn.columns.categories import MAX_LEVELS

X = pd.DataFrame(
    {
        "site": ["hill", "bay", None, "town"],
        "speed": [1.0, np.nan, 2, 3],
        "unused": pd.Categorical([None] * 4, ["a"]),
        "wet": [True, False, True, True],
    }
)


class Reader(TabularEstimator):
    _takes_codes = _keeps_gaps = True
    periods = None


def test_an_estimator_can_take_codes_and_gaps():
    model = Reader()
    for table in model._read_unlabelled(X), pickle.loads(pickle.dumps(model)).read_table(X):
        assert table.codes.T.tolist() == [[1, 0, -1, 2], [1, 0, 1, 1]]
        assert table.codes.dtype == np.int32
        assert table.codes.flags.f_contiguous
        assert table.levels.tolist() == [3, 2]
        assert_array_equal(table.linear, X[["speed"]])
    assert model.columns_["code_name"] == ["site", "wet"]
    assert take_rows(table, np.array([3, 0])).codes.tolist() == [[2, 1], [1, 1]]
    assert (table.width, table.one_hot_width) == (3, 6)


def test_later_labels_match_loosely_unless_two_levels_fit():
    trained = pd.DataFrame({"c": ["Bay", "Hill", "hill", "town"]})
    state, _ = fit_columns(trained, None, None, codes=True)
    later = pd.DataFrame({"c": ["bay ", "hill", "Hill", "HILL", "TOWN", "moor", None]})
    assert read_columns(state, later).codes[:, 0].tolist() == [0, 2, 1, -1, 3, -1, -1]


def test_reading_a_row_builds_nothing_as_large_as_the_levels():
    labels = [f"Site {number:06}" for number in range(100_000)]
    state, table = fit_columns(pd.DataFrame({"c": labels}), None, None, codes=True)
    assert_array_equal(table.codes[:, 0], np.arange(len(labels)))
    tracemalloc.start()
    codes = [read_columns(state, {"c": c}).codes.item() for c in (labels[7], "site 000009", "new")]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert codes == [7, 9, -1]
    assert peak < len(labels)


def test_the_limit_on_levels():
    ids = pd.DataFrame({"c": pd.Categorical(np.arange(MAX_LEVELS + 1))})
    with pytest.raises(ValueError, match="has 1,000,001 categories, and the limit is 1,000,000"):
        fit_columns(ids, None, None, codes=True)
