"""The terms that read several columns: each surface, and the joint term."""

from typing import Any

import numpy as np

from ..base import Floats
from ..columns.table import unknown_row
from .axes import Data, Density
from .curves import Curve
from .plane import Plane
from .probes import probe_tables, sample_rows
from .scores import Scores
from .surface import Surface, make_side
from .terms import Term, by_position, interaction_name

_POINTS, _ROWS, _PLANE_ROWS, _QUANTILES = 37, 2000, 10_000, 101
_NO_DENSITY = Density(np.empty(0), np.empty(0), 1.0)


def interaction_curves(
    scores: Scores, data: Data, random_state: Any, least: float = 0.0
) -> list[Curve]:
    """Those with at least this strength."""
    if scores.terms is None or scores.is_additive:
        return []
    inputs, curves = by_position(scores.state), []
    values = scores.to_labels(scores.by_term(sample_rows(data.table, _ROWS, random_state))[0])
    for position, own in enumerate(scores.terms):
        strength = float(values[:, position].std(axis=0).max())
        if len(own) == 1 or strength < least:
            continue
        terms = sorted((inputs[at] for at in own), key=lambda term: term.source)
        surface = None
        if terms:
            surface, effect = _surface(scores, data, terms, position)
            points = np.column_stack([side[surface.supported.ravel()] for side in surface.points()])
        else:
            points = np.linspace(0, 1, _QUANTILES)
            effect = np.quantile(values[:, position] - values[:, position].mean(axis=0), points, 0)
        name, kind = interaction_name(terms), "surface" if terms else "joint"
        missing = np.full(len(scores.labels), np.nan)
        entry = (
            name,
            kind,
            None,
            points,
            effect,
            missing,
            scores.labels,
            True,
            _NO_DENSITY,
            strength,
        )
        curves.append(Curve(*entry, surface=surface))
    return curves


def _surface(
    scores: Scores, data: Data, terms: list[Term], position: int
) -> tuple[Surface, Floats]:
    """The term on a grid, and at the points near the data."""
    plane = Plane(data, terms, _POINTS, _PLANE_ROWS)
    picks = np.zeros((plane.supported.size, 1), np.intp)
    tables = probe_tables(unknown_row(scores.state), picks, plane.settings())
    found = np.concatenate([scores.by_term(table)[0][:, position] for table in tables])
    grid = scores.to_labels(found).reshape(*plane.shape, -1)
    x, y = (make_side(term, axis, axis.rows) for term, axis in zip(terms, plane.axes, strict=True))
    values = grid[:, :, 0] if grid.shape[2] == 1 else grid
    return Surface(x, y, values, None, plane.supported, scores.labels), grid[plane.supported]
