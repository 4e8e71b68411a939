"""A model's decisions over the torus of two angles."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base import Floats, check_integer
from ..base.pipelines import final_step
from ..columns import State, Table
from .probes import mean_scores, sample_rows
from .scores import Scores
from .terms import Term, list_terms, select_terms, user_values

MAX_POINTS = 1000


class Side(NamedTuple):
    name: str
    kind: str
    period: float
    values: Floats
    rows: Floats


class Surface(NamedTuple):
    """The decisions on a grid over two full periods.

    Attributes
    ----------
    x, y : (name, kind, period, values, rows)
        `values` is the grid: from 0 to the period, or centred on 0 if X has negative angles.
        `rows` holds X's own angles, wrapped into that range.
    scores : ndarray of shape (n_y, n_x), or (n_y, n_x, n_classes) for more than two classes
        `decision_function`, averaged over the other columns.
    predicted : ndarray of shape (n_y, n_x)
        The class that those scores favour.
    """

    x: Side
    y: Side
    scores: Floats
    predicted: NDArray[Any]


def decision_surface(
    model: Any,
    X: Any,
    columns: Any = None,
    *,
    n_points: int | None = None,
    n_samples: int = 50,
    random_state: Any = 0,
) -> Surface:
    """The mean of `decision_function` over rows of X, with two angles set to each point of a grid.

    If the model has no other columns, these are its own decisions.

    Parameters
    ----------
    model : fitted classifier that takes `periods`
    X : array or data frame of shape (n_samples, n_features)
    columns : two names or positions, optional
        Periodic columns, or cycles such as "time_day". Needed unless the model has just two.
    n_points : int, optional
        Along each side. By default 241 if there are no other columns, else 73.
    n_samples : int, default=50
        The rows to average over.
    random_state : int, RandomState or None, default=0
        For the choice of those rows.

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
    scores = Scores(model)
    state, table = scores.state, model.read_table(X)
    terms, is_whole = _two_angles(state, columns), len(list_terms(state)) == 2
    if n_points is None:
        n_points = 241 if is_whole else 73
    points = check_integer("n_points", n_points, low=3, high=MAX_POINTS)
    given = user_values(state, X)
    x, y = (_side(state, term, table, given(term), points) for term in terms)
    grids = np.meshgrid(*(side.values / side.period % 1 for side in (x, y)))
    settings = [(term, grid.reshape(-1, 1)) for term, grid in zip(terms, grids, strict=True)]
    rows = sample_rows(table, 1 if is_whole else n_samples, random_state)
    means = mean_scores(scores.decisions, rows, settings).reshape(points, points, -1)
    means = means[:, :, 0] if means.shape[2] == 1 else means
    if scores.outputs.kind == "values":
        return Surface(x, y, means, means)
    winners = means > 0 if means.ndim == 2 else means.argmax(axis=2)
    return Surface(x, y, means, model.classes_.take(winners))


def _two_angles(state: State, columns: Any) -> list[Term]:
    angles = [term for term in list_terms(state) if term.part == "phases"]
    terms = angles if columns is None else select_terms(state, columns)
    if len(terms) != 2 or terms[0] == terms[1] or any(term not in angles for term in terms):
        raise ValueError(
            f"columns must name two of the periodic columns {[term.name for term in angles]}; got "
            f"{columns!r}."
        )
    return terms


def _side(state: State, term: Term, table: Table, given: NDArray[Any], points: int) -> Side:
    period = float(state["phase_period"][term.columns][0])
    start = -0.5 if term.kind == "angle" and (given < 0).any() else 0.0
    rows = (term.of(table)[:, 0] - start) % 1 + start
    values = np.linspace(start, start + 1, points)
    return Side(term.name, term.kind, period, values * period, rows * period)
