"""Weighted mid-ranks of linear columns."""

import numpy as np

from ..base import Floats
from .table import State


def fit_ranks(linear: Floats, weights: Floats, threads: int = 1) -> tuple[State, Floats]:
    state: State = {"knots": [], "ranks": []}
    for column in linear.T:
        knots, positions = np.unique(column[weights > 0], return_inverse=True)
        mass = np.bincount(positions, weights[weights > 0])
        state["knots"].append(knots)
        state["ranks"].append((np.cumsum(mass) - mass / 2) / mass.sum())
    return state, apply_ranks(state, linear, threads)


def apply_ranks(state: State, linear: Floats, threads: int = 1) -> Floats:
    ranks = np.empty(linear.shape, order="F")
    for index, (knots, levels) in enumerate(zip(state["knots"], state["ranks"], strict=True)):
        ranks[:, index] = np.interp(linear[:, index], knots, levels)
    return ranks
