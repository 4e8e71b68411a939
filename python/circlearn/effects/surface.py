"""A model's decisions over two columns."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base import Floats, check_integer
from ..base.pipelines import final_step
from ..columns import State, Table
from .axes import Axis, Data
from .frames import plain, to_frame
from .plane import Plane
from .probes import probe_tables, sample_rows
from .scores import Scores, to_angles
from .terms import Term, list_terms, select_terms

MAX_POINTS = 1000

_PLANE_ROWS, _FIXED_ROWS = 50_000, 8


class Side(NamedTuple):
    name: str
    kind: str
    period: float | None
    values: NDArray[Any]
    rows: Floats


class Surface(NamedTuple):
    """A model's answers on a grid over two columns.

    Attributes
    ----------
    x, y : (name, kind, period, values, rows)
        `values` is the grid: a number's range, the 20 commonest categories, or a full period, which
        is centred on 0 for a dihedral or if X has negative angles. `rows` holds X's own values,
        wrapped into that period; a category has positions in `values`.
    scores : ndarray of shape (n_y, n_x), or (n_y, n_x, len(classes))
        The local mean of `decision_function`, of `predict`, or of a predicted angle's cosine and
        sine. In an entry of `effect_curves`, the surface's own term.
    predicted : ndarray of shape (n_y, n_x), or None for a term
        The class, number or angle that those scores give.
    supported : ndarray of shape (n_y, n_x)
        Whether X has rows near the point.
    classes : list
        As in `Curve`.

    See Also
    --------
    decision_surface : Computes one.
    """

    x: Side
    y: Side
    scores: Floats
    predicted: NDArray[Any] | None
    supported: NDArray[np.bool_]
    classes: list[Any]

    def points(self) -> list[NDArray[Any]]:
        """The two columns' values at each point, row by row.

        Returns
        -------
        list of two ndarrays
            The values of x and of y, each of shape (n_y * n_x,).
        """
        return [grid.ravel() for grid in np.meshgrid(self.x.values, self.y.values)]

    def to_frame(self, backend: Any = "pandas") -> Any:
        """A frame with a row for each point.

        Parameters
        ----------
        backend : {"pandas", "polars", "pyarrow"}, default="pandas"
            The library whose frame is returned.

        Returns
        -------
        data frame
            The columns are the two sides, "score" or one such as "score_rain" for each class,
            "predicted" and "supported".
        """
        names = ["score"] if self.scores.ndim == 2 else [f"score_{name}" for name in self.classes]
        columns = [
            *zip((self.x.name, self.y.name), map(plain, self.points()), strict=True),
            *zip(names, self.scores.reshape(-1, len(names)).T, strict=True),
        ]
        if self.predicted is not None:
            columns.append(("predicted", plain(self.predicted.ravel())))
        return to_frame([*columns, ("supported", self.supported.ravel())], backend)


def decision_surface(
    model: Any,
    X: Any,
    columns: Any = None,
    *,
    n_points: int | None = None,
    n_samples: int = 16,
    random_state: Any = 0,
) -> Surface:
    """The model's mean answer at each point of a grid, for the rows of X that lie near it.

    The two columns are set to the point, and the others come from those rows, so they have values
    that really occur there. If the model has no other columns, these are its own answers.

    Parameters
    ----------
    model : fitted estimator
        Any that takes `periods`, or a pipeline or search that ends in one.
    X : array or data frame of shape (n_samples, n_features)
        The rows that give the ranges, and the other columns' values near each point.
    columns : two names or positions, optional
        A time's cycle is named like "time_day". Needed unless the model has just two columns, or
        just two periodic ones.
    n_points : int, optional
        Along each side. By default 241 if there are no other columns, else 49.
    n_samples : int, default=16
        The nearest rows to score at each point. What they add is then smoothed between points.
    random_state : int, RandomState or None, default=0
        For the samples of rows.

    Returns
    -------
    Surface
        The grid, and the scores and predictions on it.

    See Also
    --------
    circlearn.plot.surface, circlearn.plot.decision_map : Draw the grid.

    Examples
    --------
    >>> from circlearn import DirectionalSVC
    >>> from circlearn.effects import decision_surface
    >>> X = [[0, 0], [180, 180], [0, 180], [180, 0]]
    >>> model = DirectionalSVC(360, kernel="joint_von_mises").fit(X, ["=", "=", "x", "x"])
    >>> decision_surface(model, X, n_points=3).predicted.tolist()
    [['=', 'x', '='], ['x', '=', 'x'], ['=', 'x', '=']]
    """
    model, X = final_step(model, X)
    scores, data = Scores(model), Data(model, X, random_state)
    terms, is_whole = _two_terms(scores.state, columns), len(list_terms(scores.state)) == 2
    if n_points is None:
        n_points = 241 if is_whole else 49
    points = check_integer("n_points", n_points, low=3, high=MAX_POINTS)
    count, plane = check_integer("n_samples", n_samples), Plane(data, terms, points, _PLANE_ROWS)

    fixed = sample_rows(data.table, 1 if is_whole else _FIXED_ROWS, random_state)
    picks = np.tile(np.arange(len(fixed.phases)), (plane.supported.size, 1))
    means = _mean_decisions(scores, plane, fixed, picks)
    if not is_whole and (nearest := plane.nearest(count)) is not None:
        # The fixed rows keep the two columns' own detail. Only the noisy rest is smoothed.
        local = _mean_decisions(scores, plane, data.table, nearest[0])
        means += plane.smooth(local - means, nearest[1])
        means = means.clip(local.min(axis=(0, 1)), local.max(axis=(0, 1)))
    means = means[:, :, 0] if means.shape[2] == 1 else means

    if scores.outputs.period:
        predicted = to_angles(means, scores.outputs.period)
    elif scores.outputs.kind == "values":
        predicted = means
    else:
        predicted = model.classes_.take(means > 0 if means.ndim == 2 else means.argmax(axis=2))
    x, y = (
        make_side(term, axis, data.places(term, axis))
        for term, axis in zip(terms, plane.axes, strict=True)
    )
    return Surface(x, y, means, predicted, plane.supported, scores.labels)


def make_side(term: Term, axis: Axis, rows: Floats) -> Side:
    return Side(term.name, term.kind, axis.period, axis.values, rows)


def _mean_decisions(scores: Scores, plane: Plane, rows: Table, picks: NDArray[np.intp]) -> Floats:
    found = map(scores.decisions, probe_tables(rows, picks, plane.settings()))
    means = [block.reshape(-1, picks.shape[1], block.shape[1]).mean(axis=1) for block in found]
    return np.concatenate(means).reshape(*plane.shape, -1)


def _two_terms(state: State, columns: Any) -> list[Term]:
    terms = select_terms(state, columns)
    if columns is None and len(terms) != 2:
        terms = [term for term in terms if term.part == "phases"]
    if len(terms) != 2 or terms[0] == terms[1]:
        names = [term.name for term in list_terms(state)[:100]]
        raise ValueError(f"columns must name two of the columns {names}; got {columns!r}.")
    return terms
