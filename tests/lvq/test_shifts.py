"""shift_invariant=True, against trying every shift."""

import numpy as np
import pytest

from circlearn import FourierGMLVQ
from lvq_cases import blobs, noise, quadratic_distances


def turned(X, seed=0):
    rng = np.random.default_rng(seed)
    X = np.array([np.roll(case, rng.integers(X.shape[-1]), axis=-1) for case in X])
    phases = np.exp(2j * np.pi * rng.random((len(X), *[1] * (X.ndim - 1))))
    return X * phases if np.iscomplexobj(X) else X


@pytest.mark.parametrize("relevance", ["full", "diagonal", "local"])
@pytest.mark.parametrize("shape", [(15,), (2, 16)])
@pytest.mark.parametrize("is_complex", [False, True], ids=["real", "complex"])
def test_the_distance_is_the_least_over_every_shift_and_phase(relevance, shape, is_complex):
    X, y = blobs(24, shape, is_complex=is_complex, gap=0.7)
    model = FourierGMLVQ(shift_invariant=True, statistics=False, relevance=relevance, max_iter=9)
    X = turned(X)
    found = model.fit(X, y).prototype_distances(X[:4])
    phases = np.exp(2j * np.pi * np.arange(360) / 360) if is_complex else [1]
    for case, distances in zip(X, found, strict=False):
        moved = [np.roll(case, step, axis=-1) * z for step in range(shape[-1]) for z in phases]
        spectra = np.fft.fft(moved).reshape(len(moved), -1, shape[-1])
        roots = np.abs(spectra[..., model.magnitude_frequencies_.astype(int)]) ** 0.5
        parts = (spectra[..., model.frequencies_], roots)
        features = np.hstack([part.reshape(len(moved), -1) for part in parts]) / model.scale_
        differences = features[:, None] - model.prototypes_ / model.scale_
        pulled = (model.relevance_matrix_ @ differences[..., None])[..., 0]
        expected = (differences.conj() * pulled).real.sum(axis=-1).min(axis=0)
        np.testing.assert_allclose(distances, expected, rtol=2e-3 if is_complex else 1e-8)
        assert (distances <= expected + 1e-9).all()


@pytest.mark.parametrize("is_complex", [False, True], ids=["real", "complex"])
@pytest.mark.parametrize("shape", [(5,), (33,), (2, 200)])
def test_no_result_depends_on_a_shift_at_fit_or_predict(is_complex, shape):
    X, y = blobs(45, shape, is_complex=is_complex, gap=0.7)
    model = FourierGMLVQ(shift_invariant=True, max_iter=5).fit(X, y)
    expected = model.class_distances(X)
    np.testing.assert_allclose(model.class_distances(turned(X)), expected, rtol=1e-3, atol=1e-9)
    np.testing.assert_allclose(model.align(turned(X)), model.align(X), atol=1e-3)
    np.testing.assert_array_equal(model.predict(turned(X)), expected.argmin(axis=1))
    refitted = model.fit(turned(X, 1), y).class_distances(X)
    np.testing.assert_allclose(refitted, expected, rtol=1e-2, atol=1e-9)


@pytest.mark.parametrize("is_complex", [False, True], ids=["real", "complex"])
def test_prototypes_are_the_shapes_that_were_shifted(is_complex):
    times = np.arange(64) / 64
    ramp = (times < 0.5) * (1 + 4 * times * (1j if is_complex else 1))
    # A shape and its mirror image have the same magnitudes.
    shapes, y = np.array([ramp, ramp[::-1].conj()]), np.arange(120) % 2
    X = turned(shapes[y] + 0.3 * noise(np.random.default_rng(0), (120, 64), is_complex))
    model = FourierGMLVQ(shift_invariant=True, magnitudes=False, prototypes_per_class=1)
    model.fit(X[:80], y[:80], X_val=X[80:], y_val=y[80:])
    assert model.score(X[80:], y[80:]) == 1 - model.history_["validation_error"][-1] == 1
    for shape, prototype in zip(shapes, model.time_prototypes_, strict=True):
        overlap = max(abs(np.vdot(np.roll(shape, step), prototype)) for step in range(64))
        assert overlap > 0.98 * np.linalg.norm(shape) * np.linalg.norm(prototype)
    aligned = model.align(X)
    assert np.abs(aligned - model.time_prototypes_[y]).mean() < 0.5
    matrix = model.time_relevance_matrix()
    expected = quadratic_distances(aligned, model.time_prototypes_, matrix)[np.arange(120), y]
    np.testing.assert_allclose(model.class_distances(X).min(axis=1), expected, rtol=1e-7)
    images = model.transform(X) - model.transform_prototypes()[y]
    np.testing.assert_allclose((np.abs(images) ** 2).sum(axis=1), expected, rtol=1e-7)


@pytest.mark.parametrize("length", [1, 2])
def test_series_too_short_to_turn(length):
    X, y = blobs(30, (length,), gap=0)
    X += 9 * y[:, None]
    assert FourierGMLVQ(shift_invariant=True).fit(X, y).score(turned(X), y) == 1


def test_faults_are_named():
    X, y = blobs()
    with pytest.raises(ValueError, match="needs representation='complex'"):
        FourierGMLVQ(shift_invariant=True, representation="time").fit(X, y)
    model = FourierGMLVQ(shift_invariant=True).fit(X, y)
    X[5, 1] = np.inf
    for call in (model.predict, model.predict_proba, model.transform, model.align):
        with pytest.raises(ValueError, match="Row 5 of X contains infinity"):
            call(X)


def test_more_rows_of_noisy_shapes_give_a_better_model():
    def make(rows, seed):
        rng, y = np.random.default_rng(seed), np.arange(rows)[:, None] % 3
        t = 2 * np.pi * (np.arange(64) / 64 + rng.random((rows, 1)))
        shapes = np.sin(t) + 0.5 * np.sin(2 * t + 2.1 * y) + 0.3 * np.sin(3 * t + y)
        return shapes + rng.normal(0, 1.2, t.shape), y[:, 0]

    few, many = (
        FourierGMLVQ(shift_invariant=True).fit(*make(rows, 0)).score(*make(1000, 1))
        for rows in (150, 4000)
    )
    assert many > few > 0.8
