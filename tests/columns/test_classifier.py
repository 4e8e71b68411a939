import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

from circlearn.columns import TabularClassifier

X = pd.DataFrame({"wind": [10.0, 200, 30, 40], "speed": [1.0, 2, 3, 10]})
y = np.array(["b", "a", "a", "c"])


class Reader(TabularClassifier):
    def __init__(self, periods=None, class_weight=None):
        self.periods = periods
        self.class_weight = class_weight

    def fit(self, X, y, sample_weight=None):
        self._read_training(X, y, sample_weight)
        return self


def test_fitted_attributes():
    model = Reader({"wind": 360}).fit(X, y)
    assert model.classes_.tolist() == ["a", "b", "c"]
    assert model.feature_names_in_.tolist() == ["wind", "speed"]
    assert model.n_features_in_ == 2


def test_class_weights_affect_scaling_only_by_leaving_a_class_out():
    assert Reader(class_weight={"c": 9}).fit(X, y).columns_["linear_mean"][1] == pytest.approx(4)
    assert Reader(class_weight={"c": 0}).fit(X, y).columns_["linear_mean"][1] == pytest.approx(2)


@pytest.mark.parametrize(
    ("later", "message"),
    [
        (X.rename(columns={"speed": "gust"}), "(?s)gust.*speed"),
        (X[["wind"]], "(?s)missing.*speed"),
        (X[["speed", "wind"]], r"\['speed', 'wind'\].*\['wind', 'speed'\]"),
        (X[:0], "no rows"),
    ],
)
def test_other_columns_are_named(later, message):
    with pytest.raises(ValueError, match=message):
        Reader().fit(X, y).read_table(later)


def test_an_array_in_place_of_a_frame_warns():
    with pytest.warns(UserWarning, match="feature names"):
        Reader().fit(X, y).read_table(X.to_numpy())


def test_unfitted_and_mismatched():
    with pytest.raises(NotFittedError):
        Reader().read_table(X)
    with pytest.raises(ValueError, match="4 and 3"):
        Reader().fit(X, y[:3])
    with pytest.raises(ValueError, match="1 features, but Reader is expecting 2"):
        Reader().fit(X.to_numpy(), y).read_table([[1.0]])


def test_dask_collections_are_refused():
    lazy = dd.from_pandas(X)
    for arguments in ((lazy, y), (da.ones((4, 2)), y), (X, lazy["wind"]), (X, y, da.ones(4))):
        with pytest.raises(TypeError, match=r"Dask.*circlearn\.dask\.fit"):
            Reader().fit(*arguments)
    with pytest.raises(TypeError, match=r"circlearn\.dask\.predict"):
        Reader().fit(X, y).read_table(lazy)
