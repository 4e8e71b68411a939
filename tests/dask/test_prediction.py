import dask.array as da
import dask.dataframe as dd
import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

import circlearn.dask
from circlearn import GLVQ, CircularEncoder, DirectionalSVC, VonMisesNB
from dask_cases import COLUMNS, PERIODS, make_frame, never_read

CASES = [
    (DirectionalSVC([360, 24, None]), "predict"),
    (DirectionalSVC([360, 24, None]), "decision_function"),
    (VonMisesNB([360, 24, None]), "predict_proba"),
    (GLVQ(), "decision_function"),
    (make_pipeline(CircularEncoder([360, 24, None]), LogisticRegression()), "predict_log_proba"),
]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("model", "method"), CASES)
def test_frames_and_arrays_with_an_empty_partition(model, method, classes):
    frame = make_frame(300, classes).set_axis(range(1000, 1300))
    X, y = frame[COLUMNS], np.array(["rain", "fog", "sun"])[frame["label"]]
    kept = (X.index < 1100) | (X.index >= 1200)
    parts = dd.from_pandas(X.assign(kept=kept), npartitions=3).query("kept")[COLUMNS]
    lazy = circlearn.dask.predict(model.fit(X, y), parts, method=method)
    dd.assert_eq(lazy, lazy.compute())
    assert lazy.compute().index.equals(X.index[kept])
    assert_same(lazy.compute().to_numpy(), getattr(model, method)(X[kept]))
    if lazy.ndim == 2:
        assert lazy.columns.tolist() == model.classes_.tolist()

    blocks = da.from_array(X.to_numpy(), chunks=((120, 0, 180), (2, 1)))
    lazy = circlearn.dask.predict(model.fit(X.to_numpy(), y), blocks, method=method)
    expected = getattr(model, method)(X.to_numpy())
    assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
    assert_same(lazy.compute(), expected)


def assert_same(found, expected):
    if expected.dtype.kind == "f":
        np.testing.assert_allclose(found, expected, atol=1e-9)
    else:
        assert found.tolist() == expected.tolist()


def test_a_regressor_on_chunks_of_unknown_size_is_not_changed_by_a_refit():
    frame = make_frame(200)
    X = frame[COLUMNS].to_numpy()
    model = Ridge().fit(X, frame["label"])
    lazy = circlearn.dask.predict(model, dd.from_pandas(frame[COLUMNS], npartitions=2).values)
    expected = model.predict(X)
    model.fit(X, -frame["label"])
    assert_same(lazy.compute(), expected)


def test_nothing_is_computed_and_mistakes_show_at_once():
    frame = make_frame(200)
    model = DirectionalSVC(PERIODS).fit(frame[COLUMNS], frame["label"])
    unread = dd.from_pandas(frame, npartitions=2).map_partitions(never_read, meta=frame[:0])
    assert circlearn.dask.predict(model, unread[COLUMNS]).npartitions == 2
    with pytest.raises(NotFittedError):
        circlearn.dask.predict(DirectionalSVC(), unread)
    with pytest.raises(ValueError, match="4 columns, but 3"):
        circlearn.dask.predict(model, unread)
    with pytest.raises(AttributeError, match="predict_proba"):
        circlearn.dask.predict(model, unread[COLUMNS], method="predict_proba")
    with pytest.raises(ValueError, match="method must"):
        circlearn.dask.predict(model, unread[COLUMNS], method="fit")
    with pytest.raises(TypeError, match="estimator's own predict"):
        circlearn.dask.predict(model, frame[COLUMNS])


def test_series_with_channels():
    X, y = np.random.default_rng(0).normal(size=(40, 2, 32)), np.arange(40) % 3
    model = circlearn.FourierGMLVQ().fit(X, y)
    for method in ("predict", "predict_proba"):
        found = circlearn.dask.predict(model, da.from_array(X, (15, 1, 16)), method=method)
        np.testing.assert_allclose(found.compute(), getattr(model, method)(X))


def test_a_frame_may_lack_the_columns_that_a_pipeline_drops():
    frame = make_frame(100, 2)
    picker = make_column_transformer(("passthrough", COLUMNS[:1]))
    model = make_pipeline(picker, VonMisesNB(360)).fit(frame[COLUMNS], frame["label"])
    found = circlearn.dask.predict(model, dd.from_pandas(frame[COLUMNS[:1]], npartitions=2))
    np.testing.assert_array_equal(found.compute(), model.predict(frame[COLUMNS]))
