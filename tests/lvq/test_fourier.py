"""FourierGMLVQ: its features, and its views in time and frequency."""

import numpy as np
import pytest

from circlearn import GMLVQ, FourierGMLVQ, FourierTransformer
from lvq_cases import blobs, by_class, quadratic_distances, waves

REPRESENTATIONS = ["time", "complex", "concatenated", "smoothed"]
each_representation = pytest.mark.parametrize("representation", REPRESENTATIONS)


def smooth(X, count):
    transformer = FourierTransformer(count).fit(X)
    return transformer.inverse_transform(transformer.transform(X))


@each_representation
@pytest.mark.parametrize("is_complex", [False, True], ids=["real", "complex"])
@pytest.mark.parametrize(
    ("shape", "count"), [((15,), 8), ((16,), 9), ((16,), 5), ((2, 10), 6), ((2, 9), 1)]
)
@pytest.mark.parametrize("relevance", ["full", "diagonal", "local"])
def test_the_time_view_reproduces_the_distances(
    representation, is_complex, shape, count, relevance
):
    X, y = blobs(48, shape, is_complex=is_complex, gap=0.4)
    model = FourierGMLVQ(
        count, representation=representation, magnitudes=False, relevance=relevance, max_iter=8
    ).fit(X, y)
    assert model.time_prototypes_.shape == (6, *shape)
    assert np.iscomplexobj(model.time_prototypes_) == is_complex
    rows = (smooth(X, count) if representation == "smoothed" else X).reshape(48, -1)
    prototypes, matrix = model.time_prototypes_.reshape(6, -1), model.time_relevance_matrix()
    diagonal = matrix.diagonal(axis1=-2, axis2=-1)
    if is_complex and representation == "concatenated":
        rows, prototypes = (np.hstack([part.real, part.imag]) for part in (rows, prototypes))
        diagonal = np.add(*np.split(diagonal, 2, axis=-1))
    expected = by_class(model, quadratic_distances(rows, prototypes, matrix))
    np.testing.assert_allclose(model.class_distances(X), expected, rtol=1e-8, atol=1e-12)
    np.testing.assert_allclose(model.time_relevances_.reshape(diagonal.shape), diagonal, atol=1e-12)


@each_representation
def test_the_published_scenarios_are_gmlvq_on_their_features(representation):
    X, y = blobs(60, (20,), gap=0.4)
    coefficients = np.fft.fft(X)[:, :6]
    features = {
        "time": X,
        "complex": coefficients,
        "concatenated": np.hstack([coefficients.real, coefficients.imag]),
        "smoothed": np.fft.irfft(coefficients, 20),
    }[representation]
    recipe = {"scale": "standard", "prototypes_per_class": 1, "max_iter": 8, "tol": 0}
    recipe["regularization"] = 1
    if representation == "complex":
        # On its own, GMLVQ would let the constant term of a prototype turn complex.
        recipe["relevance"] = "diagonal"
    model = FourierGMLVQ(6, representation=representation, magnitudes=False, **recipe).fit(X, y)
    plain = GMLVQ(**recipe).fit(features, y)
    np.testing.assert_allclose(model.prototypes_, plain.prototypes_, atol=1e-8)
    np.testing.assert_allclose(model.relevance_matrix_, plain.relevance_matrix_, atol=1e-8)


@each_representation
@pytest.mark.parametrize("is_complex", [False, True], ids=["real", "complex"])
@pytest.mark.parametrize("relevance", ["full", "diagonal"])
def test_the_frequency_view(representation, is_complex, relevance):
    X, y = blobs(48, (2, 16), is_complex=is_complex, gap=0.4)
    model = FourierGMLVQ(representation=representation, relevance=relevance, max_iter=5).fit(X, y)
    spectra = np.fft.fft(model.time_prototypes_)[..., model.frequencies_]
    np.testing.assert_allclose(model.frequency_prototypes_, spectra, atol=1e-10)
    parts = [model.frequency_relevances_, model.magnitude_relevances_, model.envelope_relevances_]
    blocks = model.block_relevances_
    assert sum(shares.sum() for shares in blocks.values()) == pytest.approx(1)
    for part, name in zip(parts, ("coefficients", "magnitudes", "envelopes"), strict=True):
        np.testing.assert_allclose(part.reshape(2, -1).sum(axis=1), blocks[name])
    assert parts[1].shape == (2, len(model.magnitude_frequencies_))
    assert parts[2].shape == (2, len(model.envelope_frequencies_), 12)


@pytest.mark.parametrize("sign", [0, 1, -1], ids=["real", "forwards", "backwards"])
def test_magnitudes_and_envelopes_of_a_modulated_tone(sign):
    turns = np.arange(240) / 240
    carrier = np.exp(2j * np.pi * sign * 24 * turns) if sign else np.cos(2 * np.pi * 24 * turns)
    series = (1 + 0.5 * np.cos(2 * np.pi * (turns - 3.5 / 12))) * carrier
    model = FourierGMLVQ(statistics=False, max_iter=0).fit([series, 0 * series], [0, 1])
    features = model.prototypes_[0, len(model.frequencies_) :].real
    magnitudes, envelopes = np.split(features, [len(model.magnitude_frequencies_)])
    single = np.abs(model.magnitude_frequencies_) < 48
    spectrum = np.abs(np.fft.fft(series))[model.magnitude_frequencies_[single].astype(int)]
    np.testing.assert_allclose(magnitudes[single] ** 2, spectrum, atol=1e-9)
    band = envelopes.reshape(-1, 12)[list(model.envelope_frequencies_).index(24 * (sign or 1))]
    expected = spectrum.max() * (1 + 0.5 * np.cos(2 * np.pi * (np.arange(12) - 3) / 12))
    np.testing.assert_allclose(band**2, expected, rtol=0.03)


def test_magnitudes_see_through_shifts():
    X, y = waves(240)
    for magnitudes, low, high in ((True, 0.99, 1), (False, 0, 0.6)):
        model = FourierGMLVQ(magnitudes=magnitudes, prototypes_per_class=1, relevance="diagonal")
        assert low <= model.fit(X[:120], y[:120]).score(X[120:], y[120:]) <= high


def test_defaults_hear_tones_above_the_kept_coefficients_in_long_series():
    X, y = waves(120, 10_000, cycles=(700, 1100, 3000))
    model = FourierGMLVQ().fit(X[:60], y[:60])
    assert model.score(X[60:], y[60:]) > 0.95
    assert model.time_relevances_.shape == (10_000,)


def test_complex_series_tell_the_direction_of_rotation():
    X, y = blobs(80, (32,), classes=2, is_complex=True, gap=0)
    phases = np.random.default_rng(1).random((80, 1))
    X += np.exp(2j * np.pi * ((8 * y[:, None] - 4) * np.arange(32) / 32 + phases))
    assert FourierGMLVQ().fit(X[:40], y[:40]).score(X[40:], y[40:]) > 0.95


def test_a_channels_units_do_not_matter_and_a_constant_channel_does_no_harm():
    X, y = waves()
    X = np.stack([X, waves(seed=1)[0][::-1], np.full(X.shape, 0.1)], axis=1)
    expected = FourierGMLVQ(max_iter=8).fit(X, y).predict_proba(X)
    X *= np.array([1e-4, 1e5, 3])[:, None]
    np.testing.assert_allclose(
        FourierGMLVQ(max_iter=8).fit(X, y).predict_proba(X), expected, atol=1e-6
    )
    assert (expected.argmax(axis=1) == y).all()


def test_one_channel_may_come_with_or_without_its_axis():
    X, y = waves()
    flat, deep = FourierGMLVQ().fit(X, y), FourierGMLVQ().fit(X[:, None], y)
    np.testing.assert_array_equal(flat.predict_proba(X[:, None]), deep.predict_proba(X))
    with pytest.raises(ValueError, match=r"shape \(2, 32\).*\(1, 64\)"):
        deep.predict(X.reshape(-1, 2, 32))


@pytest.mark.parametrize("scale", ["standard", "sqrt"])
def test_the_constant_term_of_normalised_series_is_not_scaled_up(scale):
    X, y = waves()
    X = (X - X.mean(axis=1, keepdims=True)).astype(np.float32)
    model = FourierGMLVQ(scale=scale).fit(X, y)
    assert X.sum(axis=1, dtype=float).std() / model.scale_[0] < 0.01
    np.testing.assert_allclose(model.predict_proba(X + 1e-7), model.predict_proba(X), atol=1e-3)


def test_the_constant_term_of_other_series_informs():
    X, y = blobs(120, (30,), gap=0)
    X += 2 * y[:, None]
    assert FourierGMLVQ().fit(X[:60], y[:60]).score(X[60:], y[60:]) > 0.95


def test_magnitudes_do_not_drown_a_weak_wave_that_differs_in_phase_alone():
    X, y = blobs(300, (128,), gap=0)
    X += 0.6 * np.sin(2 * np.pi * (3 * np.arange(128) / 128 + y[:, None] / 3))
    model = FourierGMLVQ().fit(X[:90], y[:90])
    assert model.score(X[90:], y[90:]) > 0.95
    assert model.frequency_relevances_.argmax() == 3


def test_parameters_set_after_fit_do_not_reach_the_model():
    X, y = waves()
    model = FourierGMLVQ().fit(X, y)
    expected = model.predict_proba(X)
    model.set_params(n_coefficients=3, representation="time", magnitudes=False, n_segments=2)
    np.testing.assert_array_equal(model.predict_proba(X), expected)
