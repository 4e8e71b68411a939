import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer

from circlearn import CircularEncoder

FRAME = pd.DataFrame(
    {
        "speed": [1.0, np.nan, 5.0],
        "wind": ["N", "calm", "E"],
        "time": pd.to_datetime(["2024-01-01 06:00", None, "2024-01-01 12:00"]),
        "site": pd.Categorical(["a", "b", "a"]),
    }
)
PERIODS = {"wind": 360, "time": "day"}
NAMES = ["wind_cos", "wind_sin", "time_day_cos", "time_day_sin", "speed", "site_a", "site_b"]


@pytest.mark.parametrize("rows", [1, 50_000])
def test_harmonics_agree_with_numpy(rows):
    X = np.random.default_rng(0).uniform(-50, 50, (rows, 3))
    angles = 2 * np.pi * X[:, [0, 2]] / [24, 7]
    waves = [wave(m * angle) for angle in angles.T for m in (1, 2, 3) for wave in (np.cos, np.sin)]
    encoder = CircularEncoder([24, None, 7], n_harmonics=3, n_jobs=2)
    assert_allclose(encoder.fit_transform(X), np.column_stack([*waves, X[:, 1]]), atol=1e-13)
    assert encoder.get_feature_names_out()[:4].tolist() == [
        "x0_cos",
        "x0_sin",
        "x0_cos2",
        "x0_sin2",
    ]


@pytest.mark.parametrize(("library", "kind"), [("pandas", pd.DataFrame), ("polars", pl.DataFrame)])
def test_frames_in_and_out(library, kind):
    encoded = CircularEncoder(PERIODS).set_output(transform=library).fit_transform(FRAME)
    assert isinstance(encoded, kind)
    assert list(encoded.columns) == NAMES
    expected = [[1, 0, 0, 1, 1, 1, 0], [0, 0, 0, 0, 3, 0, 1], [0, 1, -1, 0, 5, 1, 0]]
    assert_allclose(encoded.to_numpy(), expected, atol=1e-15)


def test_names_pass_through_a_column_transformer():
    steps = make_column_transformer(
        (CircularEncoder(PERIODS), list(FRAME)), verbose_feature_names_out=False
    )
    assert steps.fit(FRAME).get_feature_names_out().tolist() == NAMES


def test_given_names_replace_the_numbered_ones():
    encoder = CircularEncoder({1: 360, 2: "day"}).fit(FRAME.to_numpy()[:, :3])
    assert encoder.get_feature_names_out(list(FRAME)[:3]).tolist() == NAMES[:5]


@pytest.mark.parametrize("harmonics", [0, 1.5, 1001])
def test_bad_harmonics(harmonics):
    with pytest.raises(ValueError, match="n_harmonics"):
        CircularEncoder(n_harmonics=harmonics).fit([[1]])


def test_one_record_gives_a_frame_of_one_row():
    encoder = CircularEncoder(PERIODS).set_output(transform="pandas").fit(FRAME)
    assert_allclose(encoder.transform(FRAME.iloc[2]), [[0, 1, -1, 0, 5, 1, 0]], atol=1e-15)
