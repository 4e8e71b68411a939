import numpy as np
import pytest
from numpy.polynomial.chebyshev import chebfit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from circlearn import GMLVQ, ChebyshevTransformer, FourierTransformer
from lvq_cases import blobs

each_field = pytest.mark.parametrize("is_complex", [False, True], ids=["real", "complex"])


@pytest.mark.parametrize(
    ("is_complex", "frequencies"), [(False, [0, 1, 2]), (True, [-2, -1, 0, 1, 2])]
)
def test_fourier_coefficients_are_the_defining_sum(is_complex, frequencies):
    X, _ = blobs(5, (2, 11), is_complex=is_complex)
    expected = X @ np.exp(-2j * np.pi * np.outer(np.arange(11), frequencies) / 11)
    transformer = FourierTransformer(3)
    np.testing.assert_allclose(transformer.fit_transform(X), expected.reshape(5, -1))
    assert transformer.frequencies_.tolist() == frequencies


@each_field
def test_chebyshev_coefficients_are_the_least_squares_fit(is_complex):
    X, _ = blobs(5, (50,), is_complex=is_complex)
    expected = chebfit(np.linspace(-1, 1, 50), X.T, 13).T
    np.testing.assert_allclose(ChebyshevTransformer().fit_transform(X), expected, atol=1e-12)


@each_field
@pytest.mark.parametrize("shape", [(1,), (2,), (11,), (12,), (3, 8)])
def test_all_coefficients_give_the_series_back(is_complex, shape):
    X, _ = blobs(5, shape, is_complex=is_complex)
    for transformer in (
        FourierTransformer(),
        FourierTransformer(representation="concatenated"),
        ChebyshevTransformer(shape[-1]),
    ):
        coefficients = transformer.fit_transform(X)
        assert coefficients.shape == (5, len(transformer.get_feature_names_out()))
        np.testing.assert_allclose(transformer.inverse_transform(coefficients), X, atol=1e-10)


def test_few_coefficients_keep_a_slow_wave_at_full_height():
    angles = 2 * np.pi * np.arange(40)[None] / 40
    slow = 1 + np.cos(2 * angles + 1)
    transformer = FourierTransformer(3)
    coefficients = transformer.fit_transform(slow + np.sin(3 * angles))
    np.testing.assert_allclose(transformer.inverse_transform(coefficients), slow, atol=1e-12)


@pytest.mark.parametrize(
    "steps",
    [
        (FourierTransformer(5), GMLVQ()),
        (FourierTransformer(5, representation="concatenated"), LogisticRegression()),
        (ChebyshevTransformer(), GMLVQ()),
    ],
)
def test_in_a_pipeline(steps):
    X, y = blobs(60, (2, 20))
    assert make_pipeline(*steps).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize(("kind", "limit"), [(FourierTransformer, 6), (ChebyshevTransformer, 10)])
def test_errors_name_the_limit_or_the_row(kind, limit):
    X, _ = blobs(5, (10,))
    with pytest.raises(ValueError, match=f"length 10 allow at most {limit}"):
        kind(11).fit(X)
    transformer = kind(4).fit(X)
    with pytest.raises(ValueError, match="10 coefficients; expected 4"):
        transformer.inverse_transform(X)
    X[3, 2] = np.inf
    with pytest.raises(ValueError, match="Row 3 of X contains infinity"):
        transformer.transform(X)


@pytest.mark.parametrize("representation", ["complex", "concatenated"])
@pytest.mark.parametrize("count", [40, 41])  # either side of the switch to a fast transform
def test_many_long_series_agree_with_numpy(count, representation):
    X = np.asfortranarray(np.random.default_rng(0).normal(size=(25_000, 90)))
    kept = np.fft.rfft(X)[:, :count]
    expected = kept if representation == "complex" else np.hstack([kept.real, kept.imag])
    transformer = FourierTransformer(count, representation=representation)
    assert np.abs(transformer.fit_transform(X) - expected).max() < 1e-11
    assert np.abs(transformer.inverse_transform(expected) - np.fft.irfft(kept, 90)).max() < 1e-11
    X[-1, 7] = expected[-1, 7] = np.inf
    for call, given in [(transformer.transform, X), (transformer.inverse_transform, expected)]:
        with pytest.raises(ValueError, match="Row 24999 of X contains infinity"):
            call(given)
