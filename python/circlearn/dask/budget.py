"""How many rows the client may hold, and how fine a grid."""

import math
from typing import NamedTuple

import numpy as np

from .grid import PartitionedProblem
from .reader import Reader
from .sample import Sample

LEAST_ROWS = 1000
_USUAL_ROWS = 1_000_000
_USUAL_VALUES = 6_000_000  # in the rows held, so 48 MB
_PILOT_ROWS = 200_000
_LEAST_BITS, _USUAL_BITS, _MOST_BITS = 10, 16, 24
_KNOTS = 2**22  # of all curves and pairs; a model takes 8 bytes for each
# The share of the objective that rounding may cost on the unrounded rows.
_ROUNDING_LOSS = 4e-5


class Budget(NamedTuple):
    rows: int  # the most that a pass collects
    first_rows: int  # what passes collect for as long as that works
    bits: int


def usual_rows(reader: Reader) -> int:
    columns = sum(len(reader.columns[part]) for part in ("phase_name", "linear_name", "code_name"))
    return max(min(_USUAL_VALUES // (columns + len(reader.classes) + 3), _USUAL_ROWS), 20_000)


def count_pilot_rows(rows: int) -> int:
    return min(rows // 2, _PILOT_ROWS)


def finest_bits(problem: PartitionedProblem, rows: int) -> int:
    """Refuses a model that is too large even on the coarsest grid."""
    curves, features = problem.basis.shape()
    allowed = max(_KNOTS, 4 * rows)
    least = problem.pairs * (curves * 2**_LEAST_BITS + features)
    if least > allowed:
        raise ValueError(
            f"{problem.classes} classes, with {curves} curves and {features:,} levels or features "
            f"a pair, need {least:,} weights, and the limit is {allowed:,}. Raise max_rows to "
            f"{-(-least // 4):,}, merge classes, or use kernel='cosine' with linear_kernel='dot'."
        )
    return min(int(math.log2(max(allowed // problem.pairs // max(curves, 1), 1))), _MOST_BITS)


def plan_budget(problem: PartitionedProblem, reader: Reader, pilot: Sample, rows: int) -> Budget:
    curves, kernel = problem.basis.shape()[0], problem.basis.kernel
    splines = min(problem.basis.angles, curves) if kernel["degree"] == 2 else 0
    # A support vector pulls its curves towards itself, and off its knot it loses some of that.
    cost = problem.C * np.average(
        pilot.rows.weights, weights=pilot.rows.weights * pilot.inflations()
    )
    knots = cost * (4 * splines + (curves - splines) / 2) / _ROUNDING_LOSS
    bits = max(math.ceil(math.log2(np.clip(knots, 1, 2**_MOST_BITS))), _USUAL_BITS)
    first_rows = min(max(sum(reader.sizes) // 16, _PILOT_ROWS), rows)
    return Budget(rows, first_rows, min(bits, finest_bits(problem, rows)) if curves else 2)
