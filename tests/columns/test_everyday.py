"""Ordinary input that lies close to what the checks refuse."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from circlearn import CircularEncoder, DirectionalLogisticRegression


def test_a_steady_wind_is_read_with_a_warning_and_other_units_are_refused():
    encoder, rng = CircularEncoder(360).fit(np.arange(360)[:, None]), np.random.default_rng(0)
    batch = rng.normal(18, 6, 300).round().clip(0, 36)
    batch[:2] = 0, 36
    with pytest.warns(UserWarning, match="tens of degrees"):
        assert_allclose(encoder.transform(batch[:, None])[:, 0], np.cos(np.radians(batch)))
    with pytest.raises(ValueError, match=r"tens of degrees.*under 100 rows is not checked"):
        encoder.transform(rng.integers(1, 37, (300, 1)))
    with pytest.raises(ValueError, match="looks like radians"):
        encoder.transform(np.pi + rng.vonmises(0, 1, (400, 1)))


def test_midnights_are_doubted_only_by_a_model_of_the_time_of_day(recwarn):
    hours = pd.DataFrame({"time": pd.date_range("2024-01-01", periods=2000, freq="h")})
    CircularEncoder({"time": "week"}).fit(hours).transform(hours[::24])
    encoder = CircularEncoder().fit(hours)
    encoder.transform(hours[:1]), encoder.transform(hours[:49])
    assert not recwarn
    with pytest.warns(UserWarning, match="only midnights"):
        encoder.transform(hours[::24])


def test_weekday_names_are_refused_after_days_that_count_from_one():
    names = pd.DataFrame({"day": ["Mon", "Sun"]})
    from_zero, from_one = (
        CircularEncoder(7).fit(pd.DataFrame({"day": np.arange(7) + first})) for first in (0, 1)
    )
    assert_allclose(from_zero.transform(names), from_zero.transform(names.assign(day=[0, 6])))
    with pytest.raises(ValueError, match=r"names of weekdays.*numbers up to 7"):
        from_one.transform(names)


def test_booleans_match_their_text_either_way():
    truths = pd.DataFrame({"wet": [True, None, False]})
    texts = pd.DataFrame({"wet": ["True", None, "False"]})
    for trained in (truths, texts):
        encoder = CircularEncoder().fit(trained)
        assert_array_equal(encoder.transform(truths), [[0, 1], [0, 0], [1, 0]])
        assert_array_equal(encoder.transform(texts), [[0, 1], [0, 0], [1, 0]])


def test_a_flag_that_is_always_no_is_not_north():
    assert_array_equal(CircularEncoder().fit_transform(pd.DataFrame({"flag": ["N", "N"]})), 1)


def test_bins_serve_as_keys_of_class_weights_and_in_one_record():
    x = np.linspace(-2, 2, 50)
    X, y = pd.DataFrame({"x": x, "bin": pd.cut(x, 3)}), pd.cut(x, [-9, 0, 9])
    by_bin, by_text = (
        DirectionalLogisticRegression(class_weight={key: 5}).fit(X, y) for key in (y[0], str(y[0]))
    )
    assert_allclose(by_bin.predict_proba(X.iloc[3]), by_text.predict_proba(X)[3:4])
