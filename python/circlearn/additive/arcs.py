"""From an angle's predicted harmonics to its median, and to arcs around that."""

import numpy as np
from numpy.typing import NDArray

from ..base import Floats

HARMONICS = np.arange(1, 7)
_ODD = HARMONICS[::2]
_SEARCH = np.arange(36) / 36
_CELLS = 90  # of the circle, in the distribution function
_EDGES = np.linspace(-0.5, 0.5, _CELLS + 1)
# Lanczos's factors damp the ripples of a series that is cut short.
_DAMPING = np.sinc(HARMONICS / (len(HARMONICS) + 1))
_LEAST_DENSITY = 0.02

type Moments = NDArray[np.complex128]  # rows by harmonics: the mean of exp(2πi m · turns)


def _waves(turns: Floats, harmonics: NDArray[np.integer]) -> Moments:
    first = np.exp(2j * np.pi * turns)
    powers = np.multiply.accumulate(np.repeat(first[:, None], harmonics[-1], axis=1), axis=1)
    return np.asarray(powers[:, harmonics - 1])


def to_targets(turns: Floats) -> NDArray[np.float32]:
    """cos mθ / m and sin mθ / m, whose squared error is that of the distribution function."""
    targets = np.empty((len(turns), 2 * len(HARMONICS)), np.float32)
    for start in range(0, len(turns), 10_000):
        waves = _waves(turns[start : start + 10_000], HARMONICS) / HARMONICS
        targets[start : start + 10_000] = np.ascontiguousarray(waves).view(np.float64)
    return targets


def to_moments(scores: Floats) -> Moments:
    return np.asarray(np.ascontiguousarray(scores).view(np.complex128) * HARMONICS)


def find_medians(moments: Moments) -> Floats:
    """The turns whose expected arc is least: it is a triangle wave in the odd moments."""
    weighted = moments[:, _ODD - 1] / _ODD**2
    turns = _SEARCH[(weighted @ _waves(-_SEARCH, _ODD).T).real.argmax(axis=1)]
    for _ in range(3):  # Newton's method, within a cell of the search
        turned = weighted * _waves(-turns, _ODD)
        slope, bend = (turned.imag * _ODD).sum(axis=1), (turned.real * _ODD**2).sum(axis=1)
        turns = turns + np.clip(slope / np.maximum(bend, 1e-9) / (2 * np.pi), -1 / 72, 1 / 72)
    return np.asarray(turns)


def _distributions(moments: Moments, medians: Floats) -> Floats:
    """Rows by edges: the share of the mass between the median and each edge, signed."""
    turned = moments * _waves(-medians, HARMONICS) * _DAMPING
    centres = (_EDGES[:-1] + _EDGES[1:]) / 2
    densities = np.maximum(1 + 2 * (turned @ _waves(-centres, HARMONICS).T).real, _LEAST_DENSITY)
    sums = np.cumsum(np.column_stack([np.zeros(len(medians)), densities]), axis=1)
    sums -= sums[:, [_CELLS // 2]]
    halves = np.where(_EDGES < 0, -sums[:, :1], sums[:, -1:])
    return np.asarray(sums / halves)


def measure_reaches(moments: Moments, turns: Floats) -> Floats:
    """The nominal coverage of the shortest arc around each median that holds the true angle."""
    medians = find_medians(moments)
    places = (turns - medians + 0.5) % 1 * _CELLS
    cells = np.minimum(places.astype(np.intp), _CELLS - 1)
    ends = np.take_along_axis(_distributions(moments, medians), cells[:, None] + [0, 1], axis=1)
    return np.asarray(np.abs(ends[:, 0] + (places - cells) * (ends[:, 1] - ends[:, 0])))


def find_arcs(moments: Moments, reach: float) -> Floats:
    """Rows by (start, end), in turns, for that nominal coverage."""
    medians = find_medians(moments)
    shares, arcs = _distributions(moments, medians), []
    for wanted in (-reach, reach):
        cells = np.clip(np.count_nonzero(shares <= wanted, axis=1) - 1, 0, _CELLS - 1)
        low, high = np.take_along_axis(shares, cells[:, None] + [0, 1], axis=1).T
        arcs.append(medians + _EDGES[cells] + (wanted - low) / (high - low) / _CELLS)
    return np.column_stack(arcs)


def to_angles(turns: Floats, period: float) -> Floats:
    """From 0 up to the period, which a turn just below 0 would round to."""
    turns = turns % 1
    return np.asarray(np.where(turns == 1, 0, turns) * period)


def least_mean_arc(turns: Floats, weights: Floats) -> float:
    """That of the best constant guess, which is one of the angles."""
    order = np.argsort(turns)
    turns, shares = turns[order], weights[order] / weights.sum()
    unrolled, tiled = np.concatenate([turns - 1, turns, turns + 1]), np.tile(shares, 3)
    masses, sums = (np.append(0, np.cumsum(each)) for each in (tiled, tiled * unrolled))
    first, middle = np.searchsorted(unrolled, turns - 0.5), np.arange(len(turns)) + len(turns)
    last = first + len(turns)
    below = turns * (masses[middle] - masses[first]) - (sums[middle] - sums[first])
    above = sums[last] - sums[middle] - turns * (masses[last] - masses[middle])
    return float((below + above).min())
