"""Data as users have it, and the errors that name what is wrong with it."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from circlearn import GLVQ, GMLVQ, LVQ1, ChebyshevTransformer, FourierGMLVQ, FourierTransformer
from lvq_cases import MODELS, blobs

each_model = pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)
SERIES = [FourierGMLVQ, FourierTransformer, ChebyshevTransformer]


class Quantity:
    """Like pint's: NumPy must not be the one to strip the units."""

    units, magnitude = "m", None

    def __init__(self, magnitude):
        self.magnitude = magnitude

    def __iter__(self):
        return map(Quantity, self.magnitude)

    def __array__(self, *arguments, **options):
        raise AssertionError("The unit of the quantity is stripped.")


@each_model
def test_every_form_of_one_array_gives_one_model(make, tmp_path):
    X, y = blobs()
    X = np.round(10 * X)
    np.save(tmp_path / "X.npy", X)
    expected = make().fit(X.copy(), y).predict_proba(X)
    X.flags.writeable = False
    forms = [X, X.astype(np.float32), X.astype(np.int8), X.astype(">f8"), X.astype(object)]
    forms += [np.asfortranarray(X), np.repeat(X, 2, axis=1)[:, ::2], X.tolist(), pd.Series(list(X))]
    forms += [np.load(tmp_path / "X.npy", mmap_mode="r"), np.ma.masked_array(X)]
    forms += [
        pd.DataFrame(X),
        pd.DataFrame(X).astype("Int64"),
        pl.DataFrame(X),
        pa.array(X.tolist()),
    ]
    for form in forms:
        np.testing.assert_array_equal(make().fit(form, y).predict_proba(form), expected)


@each_model
def test_columns_are_checked_by_name(make):
    X, y = blobs()
    frame = pd.DataFrame(X, columns=list("abcdef"))
    model = make().fit(frame, y)
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[list("bacdef")])
    with pytest.raises(ValueError, match="- z"):
        model.predict(frame.rename(columns={"a": "z"}))


@pytest.mark.parametrize("value", ["1,5", pd.NA, pd.Timestamp("2020-01-01")])
def test_a_cell_that_is_no_number_is_named(value):
    X, y = blobs()
    frame = pd.DataFrame(X, columns=list("abcdef")).astype(object)
    frame.loc[4, "c"] = value
    with pytest.raises(ValueError, match=r"Column 'c' holds .* in row 4"):
        GMLVQ().fit(frame, y)


@pytest.mark.parametrize(
    ("make", "value", "message"),
    [
        *[
            (kind, gap, "contains NaN")
            for kind in (LVQ1, GLVQ, GMLVQ)
            for gap in (np.nan, np.ma.masked)
        ],
        *[(make, -np.inf, "contains infinity") for make in MODELS.values()],
    ],
)
def test_an_unusable_value_is_named_by_its_row(make, value, message):
    X, y = blobs()
    model, X = make().fit(X, y), np.ma.masked_array(X)
    X[7, 2] = value
    calls = [model.predict, model.predict_proba, model.decision_function, model.transform]
    for call in [
        *calls,
        lambda X: make().fit(X, y),
        lambda X: make().fit(X[8:], y[8:], X_val=X, y_val=y),
    ]:
        with pytest.raises(ValueError, match=f"Row 7 of X {message}"):
            call(X)


@each_model
def test_extreme_values_are_refused(make):
    X, y = blobs()
    model = make().fit(X, y)
    for call in (model.predict_proba, model.decision_function, lambda X: make().fit(X, y)):
        with pytest.raises(ValueError, match="too large"):
            call(X * 1e200)
    with pytest.raises(ValueError, match="too small"):
        make().fit(X * 1e-200, y)


@pytest.mark.parametrize("wrap", [list, pd.Series])
def test_vectors_of_unequal_length_are_named_by_their_row(wrap):
    cases = [np.ones(8), np.zeros(8), np.ones(7), np.ones(8)]
    with pytest.raises(ValueError, match="row 2 has 7"):
        GMLVQ().fit(wrap(cases), [0, 1, 0, 1])


@each_model
def test_faults_in_labels_and_weights(make):
    X, y = blobs()
    for arguments, message in [
        ((X, 0 * y), "one class"),
        ((X[:0], y[:0]), "0 sample"),
        ((X, y[1:]), "samples: 60 and 59"),
        ((X, X[:, 0]), "continuous"),
        ((X, y, -np.ones(60)), "not negative"),
        ((X, y, np.zeros(60)), "weight is zero"),
    ]:
        with pytest.raises(ValueError, match=message):
            make().fit(*arguments)
    with pytest.raises(ValueError, match=r"y_val holds \[3\]"):
        make().fit(X, y, X_val=X, y_val=y + 1)
    with pytest.raises(ValueError, match="both X_val and y_val"):
        make().fit(X, y, X_val=X)
    with pytest.raises(ValueError, match="fitted on real"):
        make().fit(X, y).predict(1j * X)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("prototypes_per_class", v) for v in (0, 1.5, "many", [1, 2], {0: 1}, 10**9)],
        *[("n_coefficients", v) for v in (0, 5, 2.0, None)],
        *[("n_components", v) for v in (0, 1000)],
        *[("learning_rate", v) for v in (0, (1, -1), (1, 1, 1))],
        *[(name, "other") for name in ("solver", "activation", "relevance", "init", "scale")],
        *[(name, -1) for name in ("max_iter", "tol", "beta", "regularization", "n_segments")],
        ("representation", "wavelet"),
        *[(name, "yes") for name in ("magnitudes", "statistics", "shift_invariant")],
        ("sampling_rate", 0),
        ("n_jobs", 0),
    ],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        FourierGMLVQ(**{name: value}).fit(*blobs())


def test_limits_are_refused_before_any_work():
    with pytest.raises(ValueError, match="limit is 1,000,000"):
        FourierGMLVQ().fit(np.broadcast_to(1.0, (10**6, 10**7)), [0, 1])
    X, y = blobs(6, (10_000,))
    with pytest.raises(ValueError, match="relevance='diagonal'"):
        GMLVQ().fit(X, y)
    with pytest.raises(ValueError, match="prototypes of 10,000 features"):
        GLVQ(3000).fit(X, y)
    with pytest.raises(ValueError, match="limit is 16,384"):
        FourierGMLVQ().fit(np.hstack([X, X]), y).time_relevance_matrix()
    for options in ({"relevance": "diagonal"}, {"n_components": 2}):
        assert GMLVQ(**options).fit(X, y).score(X, y) == 1


def test_complex_objects_stay_complex():
    X, y = blobs()
    X = X + 1j * X[:, ::-1]
    objects = np.array([[np.complex128(value) for value in row] for row in X], dtype=object)
    np.testing.assert_array_equal(GMLVQ().fit(objects, y).omega_, GMLVQ().fit(X, y).omega_)


def test_channels_in_cells_are_checked_by_name():
    X, y = blobs()
    frame = pd.DataFrame({"a": list(X), "b": list(X**2)})
    model = FourierGMLVQ().fit(frame, y)
    expected = FourierGMLVQ().fit(np.stack([X, X**2], axis=1), y)
    np.testing.assert_array_equal(model.omega_, expected.omega_)
    with pytest.raises(ValueError, match="in training they were"):
        model.predict(frame[["b", "a"]])


@pytest.mark.parametrize("kind", [*SERIES, GMLVQ])
def test_a_last_axis_of_one_is_dropped(kind):
    X, y = blobs(30, (40,))
    flat, deep = kind().fit(X, y), kind().fit(X[:, :, None], y)
    np.testing.assert_array_equal(deep.transform(X[:, :, None]), flat.transform(X))
    np.testing.assert_array_equal(deep.transform(X), flat.transform(X[:, :, None]))


@pytest.mark.parametrize("kind", SERIES)
@pytest.mark.parametrize("shape", [(3, 100), (6, 30), (2, 8), (20, 500)])
def test_channels_last_are_refused_with_the_fix(kind, shape):
    X, y = blobs(6, shape)
    model = kind(2).fit(X, y)
    for call in (model.transform, lambda X: kind(2).fit(X, y)):
        with pytest.raises(ValueError, match=r"X\.transpose\(0, 2, 1\)"):
            call(X.transpose(0, 2, 1))


def test_many_channels_of_ordinary_length_are_accepted():
    assert FourierTransformer(2).fit_transform(blobs(6, (200, 22))[0]).shape == (6, 400)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [*SERIES, GMLVQ])
@pytest.mark.parametrize("library", ["plain", "pint", "astropy.units"])
def test_arrays_with_units_are_read_as_their_numbers(kind, library):
    X, y = blobs(12)
    whole = Quantity(X) if library == "plain" else pytest.importorskip(library).Quantity(X, "m")
    cells = np.empty(12, dtype=object)
    for row, case in enumerate(whole):
        cells[row] = case
    expected = kind().fit(X, y).transform(X)
    for form in (whole, list(whole), [list(case) for case in whole], cells):
        found = kind().fit(form, y).transform(form)
        assert type(found) is np.ndarray
        np.testing.assert_array_equal(found, expected)


def test_an_inner_gap_does_not_excuse_another_width():
    X = np.random.default_rng(0).normal(size=(20, 94))
    X[3, 70] = np.nan
    with pytest.raises(ValueError, match="94 features"):
        FourierGMLVQ(max_iter=2).fit(X[:, :64], np.arange(20) % 2).predict(X)
