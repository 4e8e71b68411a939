"""The record of one effect, and a list of them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base import Floats
from .axes import Density
from .frames import stack_frames, to_frame, value_columns
from .surface import Surface


class Curve(NamedTuple):
    """One column's effect on the scores.

    Attributes
    ----------
    name : str
        The column, or a cycle of it such as "time_day".
    kind : str
        "angle", "compass", "day", "week", "year", "linear" or "category". A self-tuning model also
        has "surface" and "joint" entries.
    period : float or None
        In the column's units: for the cycles of a time, 24 hours, 7 days from Monday, or 365.25.
    values : ndarray of shape (n_points,)
        From 0 to the period, both included; over a linear column's range; or the categories.
        Partial dependence takes the 1,000 that are commonest in X. A surface has two values
        for each point near X's rows. The joint term has shares of rows, from 0 to 1.
    effect : ndarray of shape (n_points, len(classes))
        What the value adds to each class's mean score against the other classes, beyond what the
        column adds in an average row. For a surface, that term itself; for the joint term, its
        quantiles over X.
    missing : ndarray of shape (len(classes),)
        The effect of a missing value.
    classes : list
        All classes, or of two only the second. A regressor has its target, and an angle the two
        components of its mean vector.
    exact : bool
        True for a summed model, whose effect is the same in every row. Otherwise it is an average.
    density : (centres, shares, width)
        A histogram of X's known values, as shares of all rows. For a category, the centres are
        positions in `values`.
    strength : float
        The effect's standard deviation over X's known values, for the class that it moves most.
    lower, upper : ndarray like `effect`, or None
        For a column of a self-tuning model, a confidence band at each point.
    signed : bool
        Whether the angle is best read from minus half a turn.
    surface : Surface or None
        A surface's whole grid.

    See Also
    --------
    effect_curves : Computes them.
    """

    name: str
    kind: str
    period: float | None
    values: NDArray[Any]
    effect: Floats
    missing: Floats
    classes: list[Any]
    exact: bool
    density: Density
    strength: float
    lower: Floats | None = None
    upper: Floats | None = None
    signed: bool = False
    surface: Surface | None = None

    def to_frame(self, backend: Any = "pandas") -> Any:
        """A frame with a row for each value and class.

        Parameters
        ----------
        backend : {"pandas", "polars", "pyarrow"}, default="pandas"
            The library whose frame is returned.

        Returns
        -------
        data frame
            The columns are "term", "value" or "category", "output", "effect", and any "lower" and
            "upper". A surface's second side is "value_2" or "category_2".
        """
        count, size = len(self.classes), self.effect.size
        sides = [(self.kind, self.values)]
        if self.surface is not None:
            sides = list(
                zip((self.surface.x.kind, self.surface.y.kind), self.values.T, strict=True)
            )
        results = {"effect": self.effect, "lower": self.lower, "upper": self.upper}
        columns = [
            ("term", np.full(size, self.name)),
            *((name, values.repeat(count)) for name, values in value_columns(sides)),
            ("output", np.tile([str(name) for name in self.classes], len(self.effect))),
            *((name, found.ravel()) for name, found in results.items() if found is not None),
        ]
        return to_frame(columns, backend)


class Curves(list[Curve]):
    """A list of `Curve`.

    See Also
    --------
    effect_curves : Computes them.

    Examples
    --------
    >>> from circlearn import VonMisesNB
    >>> from circlearn.effects import effect_curves
    >>> hours = [[23], [1], [11], [13]]
    >>> curves = effect_curves(VonMisesNB(24).fit(hours, [1, 1, 0, 0]), hours)
    >>> list(curves.to_frame())
    ['term', 'value', 'output', 'effect']
    """

    def to_frame(self, backend: Any = "pandas") -> Any:
        """The curves' frames, one below another.

        Parameters
        ----------
        backend : {"pandas", "polars", "pyarrow"}, default="pandas"
            The library whose frame is returned.

        Returns
        -------
        data frame
            With the columns of `Curve.to_frame`.
        """
        return stack_frames([curve.to_frame(backend) for curve in self])
