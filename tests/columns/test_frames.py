from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from circlearn.columns import fit_columns, read_columns


def linear(values, **options):
    return fit_columns(pd.DataFrame({"c": values}), None, "standard", **options)


@pytest.mark.parametrize("rows", [5, 10_001])
def test_pandas_polars_and_numpy_agree(rows):
    rng = np.random.default_rng(0)
    data = {
        "wind": rng.uniform(0, 360, rows),
        "hour": rng.integers(0, 24, rows),
        "x": rng.random(rows),
    }
    expected = fit_columns(np.column_stack(list(data.values())), [360, 24, None], "standard")[1]
    for X in (pd.DataFrame(data), pl.DataFrame(data)):
        table = fit_columns(X, {"wind": 360, "hour": 24}, "standard")[1]
        assert_array_equal(table.phases, expected.phases)
        assert_array_equal(table.linear, expected.linear)


@pytest.mark.parametrize(
    "X",
    [
        *(pd.DataFrame({"a": [90, gap]}, dtype=object) for gap in (None, np.nan, pd.NA, pd.NaT)),
        *(
            pd.DataFrame({"a": [90, None]}, dtype=kind)
            for kind in ("Int64", "Float32", "int64[pyarrow]", "category")
        ),
        pd.DataFrame({"a": pd.arrays.SparseArray([90, np.nan])}),
        pl.DataFrame({"a": [90, None]}),
        pl.DataFrame({"a": [90, None]}).cast(pl.Int128),
        pl.DataFrame({"a": [90.0, np.nan]}),
        pl.DataFrame({"a": [Decimal(90), None]}),
        [[Decimal(90)], [None]],
        np.ma.array([[90], [1]], mask=[[False], [True]], dtype=object),
    ],
)
def test_every_spelling_of_missing(X):
    assert_array_equal(fit_columns(X, 360, None)[1].phases, [[0.25], [np.nan]])


SITES = ["b", "a", None, "b"]


@pytest.mark.parametrize(
    "X",
    [
        pd.DataFrame({"site": pd.Categorical(SITES, categories=["unused", "b", "a"])}),
        pl.DataFrame({"site": SITES}).cast(pl.Categorical),
        pl.DataFrame({"site": SITES}).cast(pl.Enum(["unused", "b", "a"])),
        pl.DataFrame({"site": SITES}).cast(pl.Categorical).to_arrow(),
    ],
)
def test_categories_are_one_hot_and_unscaled(X):
    state, table = fit_columns(X, None, "standard")
    assert_array_equal(table.linear, [[0, 1], [1, 0], [0, 0], [0, 1]])
    assert state["linear_name"] == ["site_a", "site_b"]
    assert state["linear_category"].tolist() == [0, 1]
    for later in (pd.Categorical(["new", "b"]), ["new", "b"], [None, "b"]):
        assert_array_equal(
            read_columns(state, pd.DataFrame({"site": later})).linear, [[0, 0], [0, 1]]
        )


def test_booleans_are_one_hot():
    flags = [True, False, None]
    for X in (
        pd.DataFrame({"f": flags}),
        pd.DataFrame({"f": flags}, dtype="boolean"),
        pl.DataFrame({"f": flags}),
    ):
        state, table = fit_columns(X, None, "standard")
        assert_array_equal(table.linear, [[0, 1], [1, 0], [0, 0]])
        assert_array_equal(read_columns(state, [[1.0], [0.0], [np.nan]]).linear, table.linear)
    assert linear([True, False])[0]["linear_name"] == ["c_False", "c_True"]


def test_categories_follow_the_weights():
    state, table = linear(pd.Categorical(list("abcb")), sample_weight=[1, 1, 0, 2], centre=True)
    assert state["linear_name"] == ["c_a", "c_b"]
    assert_allclose(state["centre"], [0.25, 0.75])
    assert_allclose(table.linear + state["centre"], [[1, 0], [0, 1], [0, 0], [0, 1]])


def test_categories_of_any_type_are_stored_as_builtins():
    bins = pd.cut([1, 5], [0, 2, 9])
    state, table = linear(bins)
    assert state["categories"] == {0: ["(0, 2]", "(2, 9]"]}
    assert_array_equal(read_columns(state, pd.DataFrame({"c": bins})).linear, table.linear)
    assert [type(label) for label in linear(pd.Categorical([10, 2]))[0]["categories"][0]] == [
        int
    ] * 2


def test_codes_do_not_pass_for_unseen_categories():
    state, _ = linear(pd.Categorical(["a", "b"]))
    with pytest.raises(ValueError, match="'c' holds numbers, but it held categories such as 'a'"):
        read_columns(state, pd.DataFrame({"c": [0, 1]}))


def test_the_limit_on_categories():
    assert linear(pd.Categorical(range(1000)))[1].linear.shape == (1000, 1000)
    with pytest.raises(ValueError, match=r"'c' has 1,001 .* limit is 1,000 .* DirectionalSVC"):
        linear(pd.Categorical(range(1001)))


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize(
    "text",
    ["1,5", "1.5", "12%", "3.5 km", "NNE", "2024-03-01T06:00Z", "1/3/24", "3 Mar 2024", "06:30"],
)
def test_numbers_times_and_directions_as_text_are_not_categories(library, text):
    X = library.DataFrame({"c": [text, None]})
    with pytest.raises(ValueError, match=f"'c' holds text, such as '{text}'.*'category'"):
        fit_columns(X, None, None)
    with pytest.raises(ValueError, match="'c' holds text"):
        read_columns(linear([1.0, 2.0])[0], X)


@pytest.mark.parametrize("names", [["a", "b"], [0, 1]])
def test_columns_must_be_those_of_training(names):
    X = pd.DataFrame([[1.0, 2.0]], columns=names)
    state, _ = fit_columns(X, None, None)
    with pytest.raises(ValueError, match="in training they were"):
        read_columns(state, X[names[::-1]])
    with pytest.raises(ValueError, match="1 columns, but 2 in training"):
        read_columns(state, [[1.0]])


def test_a_lazy_frame_is_refused():
    with pytest.raises(TypeError, match="collect"):
        fit_columns(pl.LazyFrame({"a": [1]}), None, None)


@pytest.mark.parametrize("word", ["trace", "NA", "−3", "4,5"])
def test_the_word_among_numbers_is_the_one_shown(word):
    with pytest.raises(ValueError, match=f"such as '{word}'"):
        linear(["0.5", word, "12"])


def test_repeated_names_are_refused():
    with pytest.raises(ValueError, match=r"more than one column named \['a'\]"):
        fit_columns(pd.DataFrame([[10, 20]], columns=["a", "a"]), {"a": 360}, None)


def test_names_on_several_levels():
    X = pd.DataFrame({("wind", "speed"): [3], ("wind", "from"): [90]})
    assert fit_columns(X, {("wind", "from"): 360}, None)[1].phases.tolist() == [[0.25]]


def test_arrow_categories_of_numbers_are_categories():
    frame = pd.DataFrame({"station": pd.Categorical([10, 30, None, 20])})
    table = pa.concat_tables([pa.table(frame[:2]), pa.table(frame[2:])])
    expected = [[1, 0, 0], [0, 0, 1], [0, 0, 0], [0, 1, 0]]
    assert_array_equal(fit_columns(table, None, None)[1].linear, expected)


def test_arrow_categories_from_polars_and_from_a_slice():
    table = pa.table(pl.DataFrame({"wind": ["?", "E", None, "S"]}, {"wind": pl.Categorical}))
    assert_array_equal(fit_columns(table[1:], 360, None)[1].phases[:, 0], [0.25, np.nan, 0.5])


def test_arrow_dates_have_no_time_of_day():
    dates = pa.table({"when": pa.array([date(2024, 3, 1), date(2022, 1, 1), None], pa.date64())})
    assert fit_columns(dates, None, None)[0]["phase_kind"] == ["week", "year"]


@pytest.mark.parametrize(
    ("trained", "given"),
    [
        (pd.cut([1, 5], [0, 3, 10]), pd.cut([1, 5], [0.0, 3, 10])),
        (pd.cut([1, 5], [0.0, 3, 10]), ["(0.0, 3.0]", "(3.0, 10.0]"]),
        (pd.Categorical([0.1, 0.2]), np.float32([0.1, 0.2])),
        (pd.Categorical(np.float32([0.1, 0.2])), [0.1, 0.2]),
    ],
)
def test_categories_survive_a_change_of_type(trained, given):
    assert_array_equal(
        read_columns(linear(trained)[0], pd.DataFrame({"c": given})).linear, np.eye(2)
    )


def test_long_identifiers_are_matched_exactly_or_refused():
    ids = np.array([2**60 + 1, 2**60 + 2])
    state = linear(pd.Categorical(ids))[0]
    assert_array_equal(read_columns(state, pd.DataFrame({"c": ids})).linear, np.eye(2))
    with pytest.raises(ValueError, match="too long"):
        read_columns(state, pd.DataFrame({"c": ids.astype(np.uint64)}))


def test_each_column_of_a_list_of_rows_keeps_its_type():
    hours = [np.timedelta64(6, "h"), np.timedelta64(7, "h")]
    for rows in ([[10.0, True], [20.0, False]], [[hours[0], 1], [hours[1], 2]]):
        frame = pd.DataFrame(dict(enumerate(map(list, zip(*rows, strict=True)))))
        assert_array_equal(*(fit_columns(X, None, None)[1].linear for X in (rows, frame)))


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize(
    "labels", [["Dongsi", "Wanliu"], ["N", "Y"], ["L", "M", "S"], ["1", "2A", "3B"]]
)
def test_other_text_is_categories(library, labels):
    state, table = fit_columns(library.DataFrame({"c": [*labels, None]}), None, None)
    assert state["categories"] == {0: labels}
    assert_array_equal(table.linear, np.eye(len(labels) + 1, len(labels)))


def test_many_numbers_as_text_are_not_taken_for_too_many_categories():
    with pytest.raises(ValueError, match="seems to be numbers"):
        linear([f"{number},5" for number in range(2000)])


def test_case_and_padding_are_overlooked_where_one_category_fits():
    state, _ = linear(["AB", "Hill ", "ab"])
    later = pd.DataFrame({"c": [" HILL", "ab", "Ab"]})
    assert_array_equal(read_columns(state, later).linear, [[0, 1, 0], [0, 0, 1], [0, 0, 0]])


def test_a_polars_category_with_nulls_through_parquet(tmp_path):
    pl.DataFrame({"site": SITES}).cast(pl.Categorical).write_parquet(tmp_path / "sites")
    X = pd.read_parquet(tmp_path / "sites", dtype_backend="pyarrow")
    assert_array_equal(fit_columns(X, None, None)[1].linear, [[0, 1], [1, 0], [0, 0], [0, 1]])


def test_one_fault_among_many_columns_gets_a_short_message():
    X = pd.DataFrame(np.ones((2, 300)), columns=[f"angle_{at}" for at in range(300)])
    state, _ = fit_columns(X, 360, None)
    swapped = X.rename(columns={"angle_200": "angle_201", "angle_201": "angle_200"})
    for call, named in [
        (lambda: read_columns(state, swapped), "angle_201"),
        (lambda: read_columns(state, X.drop(columns="angle_250")), "angle_250"),
        (lambda: fit_columns(X, {"Angle_250": 360}, None), "angle_250"),
    ]:
        with pytest.raises(ValueError, match=named) as caught:
            call()
        assert len(str(caught.value)) < 400


def test_a_record_for_a_model_trained_on_an_array():
    state, table = fit_columns([[90, 1.0], [180, 2.0]], {0: 360}, None)
    for record in (pd.Series([180, 2.0]), {1: 2.0, 0: 180}):
        assert_array_equal(np.hstack(read_columns(state, record).parts), np.hstack(table.parts)[1:])
