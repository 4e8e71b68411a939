"""The statistics of series, against their definitions in NumPy."""

import numpy as np
import pytest
from scipy.stats import rankdata

from circlearn import FourierGMLVQ, _core
from circlearn.base import Job
from circlearn.series.cases import Cases
from circlearn.series.ranks import fit_ramps
from circlearn.series.statistics import Octaves, Statistics


def at(signal, lag, circular):
    return signal.take(np.arange(len(signal)) + lag, mode="wrap" if circular else "clip")


def octaves_of(rest, count, circular):
    """Each band as even + i odd."""
    for spacing in 2 ** np.arange(count):
        before, after = at(rest, -spacing, circular), at(rest, spacing, circular)
        smooth = (before + 2 * rest + after) / 4
        yield rest - smooth + 1j * ((after - rest) / 2 if spacing == 1 else (after - before) / 4)
        rest = smooth


def shape(v):
    u = v / np.abs(v).mean()
    means = [np.clip(8 * u, -1, 1), np.minimum(np.abs(u), 0.25), np.clip(u, -1, 1)]
    extremes = [max(v.max(), 0), min(v.min(), 0), np.abs(v).mean(), np.sqrt(np.mean(u**2))]
    return [*extremes, *np.mean(means, axis=1), u @ np.abs(u) / (u @ u)]


def quadrant(band):
    least = 1e-3 * np.abs(band).mean()
    return (band.real > least) + 2 * (band.imag > least)


def described(band, lower, partner, spacing, circular):
    size, length = np.abs(band), len(band)
    found = shape(band.real) + shape(band.imag)
    slopes = [at(quadrant(band) // 2, step * spacing, circular) for step in (-3, -1, 1, 3)]
    for codes in (quadrant(band) + 4 * quadrant(lower), np.dot([8, 4, 2, 1], slopes)):
        found += list(np.bincount(codes, size, 16) / length)
    found += [size.mean()]
    found += [np.abs(at(size, step * spacing, circular) - size).mean() for step in (1, 3, 9)]
    windows = np.maximum(1 - np.abs((np.arange(length) + 0.5) * 2 / length - [[0.5], [1.5]]), 0)
    for part in (band.real, band.imag):
        found += [np.average(np.maximum(s * part, 0), weights=w) for w in windows for s in (1, -1)]
    coupling = [np.vdot(partner, band).real, np.vdot(partner, band).imag, size @ np.abs(partner)]
    return found + list(coupling / np.linalg.norm(band) / np.linalg.norm(partner))


@pytest.mark.parametrize("circular", [False, True])
@pytest.mark.parametrize("length", [13, 32, 101])
def test_the_statistics_of_the_bands(circular, length):
    X = np.random.default_rng(0).normal(size=(3, 2, length)).cumsum(axis=-1) + 1e6
    octaves = Octaves(channels=2, bands=3, partners=1, windows=2, circular=circular)
    found = _core.series.band_statistics(X.reshape(3, -1), octaves, Job(1))
    assert found.shape[1] == 2 * len(octaves.kinds())
    for case, row in zip(X, found, strict=True):
        bands = [list(octaves_of(channel, 4, circular)) for channel in case]
        expected = [
            described(bands[c][j], bands[c][j + 1], bands[1 - c][j], 2**j, circular)
            for c in range(2)
            for j in range(3)
        ]
        np.testing.assert_allclose(row, np.ravel(expected), atol=1e-4)


def test_ranks_are_within_an_octile_and_weights_act_as_copies():
    rng = np.random.default_rng(0)
    values, counts = rng.lognormal(0, 3, (400, 3)), rng.integers(1, 4, 400)
    values[:, 2] = 1 + 1e-8 * rng.random(400)
    copies = values.repeat(counts, axis=0)
    ramps = fit_ramps(values, counts / counts.sum())
    np.testing.assert_equal(ramps, fit_ramps(copies, np.full(len(copies), 1 / len(copies))))
    expected = rankdata(copies, axis=0) / len(copies)
    _core.series.replace_by_ranks(copies, ramps, Job(1))
    np.testing.assert_allclose(copies[:, :2], expected[:, :2], atol=0.13)
    assert not copies[:, 2].any()


@pytest.mark.parametrize("order", [2, 4, 8])
def test_a_constellation_has_its_line_in_the_power_of_its_order(order):
    symbols = np.random.default_rng(0).integers(order, size=512) / order
    series = np.exp(2j * np.pi * (symbols + 5 * np.arange(512) / 512 + 0.1))
    statistics = Statistics(1, 512, True, False, False, False)
    measured = np.hstack(statistics.measure(Cases(series[None]), Job(1)))
    lines = measured[0, statistics.blocks()["lines"][0, ::2]]
    np.testing.assert_allclose(lines, order <= 2 ** np.arange(4), atol=0.05)


@pytest.mark.parametrize("difference", ["spikes", "beat", "coupling"])
def test_classes_with_one_spectrum_are_told_apart(difference):
    rng, y = np.random.default_rng(0), np.arange(160) % 2
    X, second = rng.normal(size=(160, 2, 512)), y[:, None] == 1
    if difference == "spikes":
        X[:, 0] = np.where(second, X[:, 0] ** 3 / 15**0.5, X[:, 0])
    elif difference == "beat":
        turns = np.where(second, 30, 40) * np.arange(512) / 512 + rng.random((160, 1))
        X[:, 0] *= 1 + 0.8 * np.sin(2 * np.pi * turns)
    else:
        X[:, 1] += np.where(second, 0.5, -0.5) * X[:, 0]
    model = FourierGMLVQ().fit(X[:80], y[:80])
    assert model.score(X[80:], y[80:]) > 0.95
    shares = {name: own.sum() for name, own in model.block_separations_.items()}
    expected = {"spikes": "values", "beat": "modulation"}.get(difference, difference)
    assert max(shares, key=shares.get) == expected


def test_rounding_barely_moves_the_scores_of_sparse_series():
    y = np.tile([0, 1], 60)
    X = 1.0 * (np.random.default_rng(0).random((120, 64)) < 0.02 + 0.03 * y[:, None])
    score = FourierGMLVQ(max_iter=10).fit(X[:80], y[:80]).decision_function
    np.testing.assert_allclose(score(X[80:] * (1 + 1e-7)), score(X[80:]), atol=2e-3)
