"""Simulated machine vibration and radio signals, whose phase is unknown and which are modulated."""

import numpy as np
from scipy.signal import fftconvolve

from .series import SeriesSplit

# Impacts for each turn of the shaft: none, and faults of the outer race, the inner race and a ball.
_FAULT_ORDERS = (0.0, 3.585, 5.415, 4.714)
_QAM_LEVELS = np.array([-3, -1, 1, 3])
_CONSTELLATIONS = (
    np.array([1, -1]),
    np.exp(2j * np.pi * np.arange(4) / 4),
    np.exp(2j * np.pi * np.arange(8) / 8),
    (_QAM_LEVELS[:, None] + 1j * _QAM_LEVELS).ravel(),
    _QAM_LEVELS,
)


def bearing_faults(cases: int = 400, length: int = 2048, seed: int = 0) -> SeriesSplit:
    """Impacts that ring a resonance, under shaft harmonics and noise, sampled at 12 kHz.

    The speed varies by 3%, the resonance from 2.5 to 3.5 kHz, and the impacts slip by 1%.
    """
    rng = np.random.default_rng(seed)
    y, times = np.arange(2 * cases) % len(_FAULT_ORDERS), np.arange(length) / 12_000
    X = rng.normal(0, 0.3, (len(y), length))
    for series, fault in zip(X, y, strict=True):
        speed = 30 * rng.uniform(0.97, 1.03)
        shaft = 2 * np.pi * (speed * times + rng.random())
        series += 0.3 * np.sin(shaft) + 0.15 * np.sin(2 * shaft + rng.uniform(0, 2 * np.pi))
        if not fault:
            continue
        impacts = np.cumsum(rng.normal(1, 0.01, length // 50)) - rng.random()
        steps = (impacts * 12_000 / (speed * _FAULT_ORDERS[fault])).astype(int)
        pulses = np.bincount(steps[steps >= 0], minlength=length)[:length].astype(float)
        # A moving fault passes in and out of the load: with the shaft, or with the cage.
        pulses *= 1 + 0.5 * np.cos(shaft * (0, 0, 1, 0.4)[fault]) * (fault > 1)
        ring = np.exp(-800 * times[:120]) * np.sin(
            2 * np.pi * rng.uniform(2500, 3500) * times[:120]
        )
        series += rng.uniform(0.8, 1.6) * fftconvolve(pulses, ring)[:length]
    return SeriesSplit("Bearing faults", X[:cases], y[:cases], X[cases:], y[cases:])


def radio_modulations(cases: int = 600, length: int = 512, seed: int = 0) -> SeriesSplit:
    """BPSK, QPSK, 8-PSK, 16-QAM, 4-PAM and FSK, at 4 samples a symbol and 10 to 20 dB.

    The timing, the carrier's phase and a small offset of its frequency are random.
    """
    rng = np.random.default_rng(seed)
    y, steps = np.arange(2 * cases) % (len(_CONSTELLATIONS) + 1), np.arange(length)
    pulse = np.sinc(np.arange(-12, 13) / 4) * np.hanning(25)
    X = np.empty((len(y), length), dtype=complex)
    for series, kind in zip(X, y, strict=True):
        symbols = length // 4 + 16
        if kind < len(_CONSTELLATIONS):
            sent = np.kron(rng.choice(_CONSTELLATIONS[kind], symbols), [1, 0, 0, 0])
            sent = np.convolve(sent, pulse, "same")
        else:
            sent = np.exp(1j * np.pi / 8 * np.cumsum(rng.choice([-1, 1], symbols).repeat(4)))
        sent = sent[16 + rng.integers(4) + steps]
        carrier = np.exp(2j * np.pi * (rng.uniform(-0.01, 0.01) * steps + rng.random()))
        noise = rng.normal(size=2 * length).view(complex) / 2**0.5
        series[:] = sent / np.sqrt(np.mean(np.abs(sent) ** 2)) * carrier
        series += noise * 10 ** (-rng.uniform(10, 20) / 20)
    return SeriesSplit("Radio modulations", X[:cases], y[:cases], X[cases:], y[cases:])
