"""Series of unequal length, padded or with gaps."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.model_selection import cross_val_score

from circlearn import ChebyshevTransformer, FourierGMLVQ, FourierTransformer
from lvq_cases import blobs, waves

each_kind = pytest.mark.parametrize(
    "kind", [FourierGMLVQ, FourierTransformer, ChebyshevTransformer]
)


def padded(cases, width, *, left=False):
    array = np.full((len(cases), *cases[0].shape[:-1], width), np.nan, dtype=cases[0].dtype)
    for row, case in zip(array, cases, strict=True):
        row[..., slice(-case.shape[-1], None) if left else slice(case.shape[-1])] = case
    return array


@each_kind
@pytest.mark.parametrize(
    ("shape", "is_complex"), [((40,), False), ((40,), True), ((1, 40), False), ((2, 40), False)]
)
def test_every_form_of_unequal_series_gives_one_result(kind, shape, is_complex):
    X, y = blobs(18, shape, is_complex=is_complex)
    cases = [case[..., : 40 - row] for row, case in enumerate(X)]
    model = kind().fit(cases, y)
    expected, lists = model.transform(cases), [case.tolist() for case in cases]
    forms = [lists, pd.Series(cases), padded(cases, 40), padded(cases, 55, left=True)]
    forms.append(np.ma.masked_invalid(padded(cases, 41)))
    if shape == (40,) and not is_complex:
        forms += [pl.Series(lists), pa.array(lists), [case[:, None] for case in cases]]
        forms += [list(map(pd.Series, cases)), pd.DataFrame(padded(cases, 40)).astype("Float64")]
        forms += [pd.DataFrame({"a": cases}), pl.DataFrame({"a": lists})]
    if shape == (2, 40):
        forms.append(pd.DataFrame(map(list, cases)))
    for form in forms:
        np.testing.assert_allclose(kind().fit(form, y).transform(form), expected, atol=1e-9)
    for row in (0, 1, 17):
        for alone in ([cases[row]], cases[row][None], padded([cases[row]], 40)):
            np.testing.assert_allclose(model.transform(alone)[0], expected[row], atol=1e-9)


def test_a_line_is_the_same_line_at_any_length_and_with_gaps():
    lines = [np.linspace(2, 8, length) for length in (30, 7, 100, 30)]
    lines[3][[4, 5, 20]] = np.nan
    transformer = ChebyshevTransformer(3).fit(lines[:1])
    np.testing.assert_allclose(transformer.transform(lines), [[5, 3, 0]] * 4, atol=1e-12)
    np.testing.assert_allclose(transformer.transform(lines[3][None]), [[5, 3, 0]], atol=1e-12)
    np.testing.assert_allclose(transformer.transform(lines[1:2]), [[5, 3, 0]], atol=1e-12)


def test_gaps_are_interpolated_and_the_input_is_left_alone():
    X, y = waves(60)
    holed = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
    holed[:, [0, -1]] = X[:, [0, -1]]
    holed.flags.writeable = False
    filled = pd.DataFrame(holed).interpolate(axis=1).to_numpy()
    expected = FourierGMLVQ(max_iter=5).fit(filled, y).predict_proba(filled)
    found = FourierGMLVQ(max_iter=5).fit(holed, y).predict_proba(holed)
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_pitch_is_heard_in_recordings_of_any_duration():
    rng, y = np.random.default_rng(0), np.arange(120) % 2
    steps = [np.arange(rng.integers(100, 400)) for _ in y]
    X = [
        np.sin((0.5, 0.6)[label] * t + rng.uniform(0, 7)) + rng.normal(0, 0.2, len(t))
        for label, t in zip(y, steps, strict=True)
    ]
    assert cross_val_score(FourierGMLVQ(), X, y, cv=2).mean() > 0.97


def test_the_length_itself_informs_and_one_long_series_does_not_set_it():
    y = np.arange(40) % 2
    X = [np.ones(20 + 5 * label) for label in y[:-1]] + [np.ones(100_000)]
    model = FourierGMLVQ().fit(X, y, np.arange(40) > 0)
    assert model.input_shape_ == (25,)
    assert model.predict([np.ones(19), np.ones(26)]).tolist() == [0, 1]


@each_kind
def test_faults_name_the_row(kind):
    a, b = np.arange(9.0), np.arange(7.0)
    for X, message in [
        ([a, b * np.nan], "Row 1 of X has no value"),
        (np.array([[a, a], [a, a * np.nan]]), "Row 1 of X, in channel 1, has no value"),
        ([a, b + np.inf], "Row 1 of X contains infinity"),
        ([a, []], r"Row 1 of X is \[\]"),
        ([a, None], "Row 1 of X is None"),
        ([a, ["x", "y"]], "Row 1 of X is not a series of numbers"),
        ([np.ones((9, 3)), np.ones((7, 3))], "Row 1 of X has 7 channels.*transpose each"),
    ]:
        with pytest.raises(ValueError, match=message):
            kind().fit(X, [0, 1])
    with pytest.raises(ValueError, match=r"has 7 features.*pass list\(X\)"):
        kind().fit([a, -a], [0, 1]).transform(b[None])
