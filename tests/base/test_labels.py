import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from circlearn.base import read_targets

WORDS = ["b", "a", "c", "b"]


def text_forms(words):
    return [
        np.array(words, dtype=object),
        *(pd.Series(words, dtype=kind) for kind in (object, "string")),
        pd.Series(pd.Categorical(words, categories=["c", "unused", "b", "a"])),
        *(
            pl.Series(words).cast(kind)
            for kind in (pl.String, pl.Categorical, pl.Enum(list("cxba")))
        ),
        pa.array(words).dictionary_encode(),
        pa.chunked_array([pa.array(words).dictionary_encode()]),
        pl.Series(words).cast(pl.Categorical).to_pandas(use_pyarrow_extension_array=True),
    ]


@pytest.mark.parametrize("y", [WORDS, np.array(WORDS), *text_forms(WORDS)])
def test_text_labels_are_sorted(y):
    targets = read_targets(y)
    assert targets.classes.tolist() == ["a", "b", "c"]
    assert targets.labels.tolist() == [1, 0, 2, 1]


@pytest.mark.parametrize("kind", ["int64", "Int64", "category", object])
def test_whole_numbers_stay_whole(kind):
    classes = read_targets(pd.Series([10, 2, 10], dtype=kind)).classes
    assert classes.tolist() == [2, 10]
    assert classes.dtype.kind == "i"


@pytest.mark.parametrize("classes", [2, 30])
def test_a_rare_class_is_found(classes):
    y = np.arange(50_000) % classes
    y[7] = -1
    targets = read_targets(y)
    assert_array_equal(targets.classes[targets.labels], y)


@pytest.mark.parametrize(
    "y",
    [
        *text_forms(["a", None, "b"]),
        [0, np.nan, 1],
        pa.chunked_array([pa.array([0, None, 1]).dictionary_encode()]),
        pa.array(["a", None, "b"]).dictionary_encode(null_encoding="encode"),
        pa.table({"y": pa.array(["a", None, "b"]).dictionary_encode()}),
        pd.cut([1, 50, 5], [0, 2, 9]),
        pl.Series([0, None, 1]),
        np.ma.array([0, 1, 2], mask=[0, 1, 0]),
    ],
)
def test_a_missing_label_is_refused(y):
    with pytest.raises(ValueError, match=r"(?i)drop th\w+ rows"):
        read_targets(y)


@pytest.mark.parametrize(
    "y", [np.linspace(0, 1, 9), np.arange(5000), pd.Series(np.arange(5000)).astype(str)]
)
def test_a_continuous_target_is_refused(y):
    with pytest.raises(ValueError, match="regressor"):
        read_targets(y)


def test_balanced_class_weights_use_the_sample_weights():
    assert_allclose(read_targets([0, 0, 1, 1], [3, 3, 1, 1], "balanced").class_weight, [2 / 3, 2])


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, -1], "negative"),
        ([0, 0], "zero"),
        ([1, np.nan], "finite"),
        ([1], "shape"),
        ([1, 0], "one class"),
    ],
)
def test_bad_weights(weights, message):
    with pytest.raises(ValueError, match=message):
        read_targets([0, 1], weights)


@pytest.mark.parametrize("form", [pd.Categorical, pd.Series, np.asarray, list])
def test_bins_are_classes(form):
    targets = read_targets(form(pd.cut([5, 1, 5], [0, 2, 9])))
    assert targets.classes.tolist() == ["(0, 2]", "(2, 9]"]
    assert targets.labels.tolist() == [1, 0, 1]
