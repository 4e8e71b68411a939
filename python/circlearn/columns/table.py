"""What column handling hands to the models."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..base import Floats


class Table(NamedTuple):
    """Both arrays are float64, in Fortran order, with one row for each of the user's."""

    phases: Floats  # fractions of a turn in [0, 1); NaN is an unknown angle
    linear: Floats  # scaled and finite; one-hot columns are not scaled


def take_rows(table: Table, rows: slice | NDArray[np.integer[Any]]) -> Table:
    if isinstance(rows, slice):
        return Table(*(np.asfortranarray(part[rows]) for part in table))
    return Table(*(part.T.take(rows, axis=1).T for part in table))


# What was learned about a table, as arrays and builtins.
#
# For the user's columns:
#   names            their names, or None for an array
#   turns            the number given as each one's period, or NaN
#   kinds            position -> "compass", "category", "timestamp", "date", "time" or "duration"
#   zones            position -> time zone; categories: position -> sorted labels
# For each column of `Table.phases`:
#   phase_source     position of the user's column
#   phase_name       "wind_dir", "time_day", "x3"
#   phase_kind       "angle", "compass", or a cycle of time: "day", "week", "year"
#   phase_period     a turn in the user's units; 24 hours, 7 days from Monday or 365.25 days
#   phase_turn       a turn as the core sees it, which for a cycle is in seconds
#   phase_low, phase_high   the range outside which 999 and its like are missing-value codes
# For each column of `Table.linear`, which holds (value - linear_offset) / linear_scale - centre:
#   linear_source, linear_name, linear_offset, linear_scale, centre
#   linear_category  a one-hot column's position in its source's `categories`, else -1
#   linear_mean      the weighted mean in the user's units, which stands in for a missing number
State: TypeAlias = dict[str, Any]
