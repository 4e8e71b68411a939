"""A model's answers over two columns, as a map."""

from __future__ import annotations  # inspect.signature would evaluate them

from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ..base.labels import as_named
from ..base.pipelines import final_step
from .canvas import AGAINST, FOR, class_colours, legend, literal, pyplot
from .dials import check_dials, is_direction
from .map_panels import Chart, shade_angles, shade_classes, shade_numbers, shade_scores

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..columns import Outputs
    from ..effects import Surface

_MOST_DOTS = 2000
_MOST_KEYS = 20


def surface(
    model: Any,
    X: Any,
    columns: Any = None,
    *,
    dials: Any = None,
    ax: Axes | None = None,
    **options: Any,
) -> Axes:
    """Draw what the model predicts over two columns, for the rows of X near each point.

    A direction and a number make a polar map, and any other two a rectangle, in which the opposite
    edges of a period meet. The map is blank where X has no rows.

    Parameters
    ----------
    model : fitted estimator that takes `periods`
        The colour is its number, its angle, its score for two classes, or the class of many.
    X : array or data frame of shape (n_samples, n_features)
        The rows that give the ranges, and the other columns' values near each point.
    columns : two names or positions, optional
        Across and up. Needed unless the model has just two columns, or two periodic ones.
    dials : dict, optional
        The marks of a periodic column, as in `effects`.
    ax : Axes, optional
        Polar axes take any periodic column with a number, and plain axes any two columns.
    **options
        The `n_points`, `n_samples` and `random_state` of `circlearn.effects.decision_surface`.

    Returns
    -------
    Axes
        The axes drawn on.

    See Also
    --------
    decision_map : The same map for a classifier, with its rows.
    circlearn.effects.decision_surface : The grid as data.

    Examples
    --------
    >>> import numpy as np
    >>> from circlearn import DirectionalRegressor, plot
    >>> X = np.random.default_rng(0).uniform(0, [360, 10], (300, 2))
    >>> model = DirectionalRegressor({0: 360}).fit(X, X[:, 1] * np.cos(np.radians(X[:, 0])))
    >>> plot.surface(model, X, [0, 1]).name
    'polar'
    """
    from ..effects import decision_surface

    model, X = final_step(model, X)
    found = decision_surface(model, X, columns, **options)
    chart = _chart(found, dials, ax, may_be_polar=True)
    _shade(chart, found, model.fitted_model().outputs, has_dots=False)
    return cast("Axes", chart.ax)


def decision_map(
    model: Any,
    X: Any,
    y: Any = None,
    columns: Any = None,
    *,
    dials: Any = None,
    ax: Axes | None = None,
    **options: Any,
) -> Axes:
    """Draw the predicted class over two columns. The opposite edges of a period meet.

    Any other columns take their values from the rows near each point, and then the map is blank
    where X has none.

    Parameters
    ----------
    model : fitted classifier
        Any that takes `periods`, or a pipeline or search that ends in one.
    X : array or data frame of shape (n_samples, n_features)
        The rows that give the ranges, and the other columns' values near each point.
    y : array of shape (n_samples,), optional
        With labels, up to 2,000 rows are drawn as dots in their class's colour.
    columns : two names or positions, optional
        Across and up. Needed unless the model has just two columns, or two periodic ones.
    dials : dict, optional
        The marks along each side, as in `effects`.
    ax : Axes, optional
        Where to draw; by default a new figure.
    **options
        The `n_points`, `n_samples` and `random_state` of `circlearn.effects.decision_surface`.

    Returns
    -------
    Axes
        The axes drawn on.

    See Also
    --------
    surface : The same map for any target.
    circlearn.effects.decision_surface : The grid as data.

    Examples
    --------
    >>> from circlearn import DirectionalSVC, plot
    >>> X, y = [[0, 0], [180, 180], [0, 180], [180, 0]], [0, 0, 1, 1]
    >>> model = DirectionalSVC(360, kernel="joint_von_mises").fit(X, y)
    >>> plot.decision_map(model, X, y).get_xlabel()
    'x0'
    """
    from ..effects import decision_surface
    from ..effects.terms import list_terms

    model, X = final_step(model, X)
    found, outputs = decision_surface(model, X, columns, **options), model.fitted_model().outputs
    if outputs.kind in ("values", "angle"):
        raise TypeError(f"{type(model).__name__} predicts no classes. Use plot.surface.")
    if y is not None and np.size(y) != len(found.x.rows):
        raise ValueError(f"y has {np.size(y)} labels, and X has {len(found.x.rows)} rows.")
    if len(list_terms(model.columns_)) == 2:
        found = found._replace(supported=np.ones_like(found.supported))
    chart = _chart(found, dials, ax, may_be_polar=False)
    _shade(chart, found, outputs, has_dots=True)
    if y is not None:
        _draw_rows(chart, found, as_named(y), outputs.labels)
    return cast("Axes", chart.ax)


def _chart(found: Surface, dials: Any, ax: Axes | None, *, may_be_polar: bool) -> Chart:
    sides = found.x, found.y
    dials = check_dials(dials, [side.name for side in sides if side.period])
    if ax is None:
        is_polar = may_be_polar and any(side.kind == "linear" for side in sides)
        is_polar &= any(
            side.period and is_direction(side.name, side.kind, side.period, dials.get(side.name))
            for side in sides
        )
        figure = pyplot().figure(layout="constrained")
        ax = figure.add_subplot(projection="polar" if is_polar else None)
    return Chart(ax, found, dials)


def _colours(classes: list[Any]) -> list[Any]:
    return [AGAINST, FOR] if len(classes) == 2 else class_colours(classes, classes)


def _shade(chart: Chart, found: Surface, outputs: Outputs, *, has_dots: bool) -> None:
    assert found.predicted is not None
    classes = outputs.labels
    if outputs.period:
        shade_angles(chart, found.predicted, outputs.period)
    elif outputs.kind == "values":
        shade_numbers(chart, found.scores, "Prediction")
    elif len(classes) == 2:
        label = f"{literal(classes[0])}  ←  {outputs.unit}  →  {literal(classes[1])}"
        shade_scores(chart, found.scores, label, is_pale=has_dots, has_boundary=True)
    else:
        shade_classes(chart, found.scores, _colours(classes), is_pale=has_dots)
        _add_key(chart.ax, found, classes)
    chart.mark_sides()


def _draw_rows(chart: Chart, found: Surface, labels: Any, classes: list[Any]) -> None:
    known = np.flatnonzero(chart.holds(found.x.rows, found.y.rows))
    rows = np.random.default_rng(0).choice(known, min(len(known), _MOST_DOTS), replace=False)
    colours = dict(zip(classes, _colours(classes), strict=True))
    paint = [colours.get(label, "0.5") for label in labels[rows].tolist()]
    style: Any = {"s": 9, "edgecolors": "white", "linewidths": 0.3, "clip_on": False, "zorder": 3}
    places = chart.place(found.x.rows[rows], found.y.rows[rows])
    chart.ax.scatter(*places, color=paint or None, **style)


def _add_key(ax: Axes, found: Surface, classes: list[Any]) -> None:
    """Of many classes, those that cover most of the map."""
    from matplotlib.patches import Patch

    areas = np.bincount(found.scores.argmax(axis=2)[found.supported], minlength=len(classes))
    shown, colours = np.sort(np.argsort(-areas, kind="stable")[:_MOST_KEYS]), _colours(classes)
    patches, names = [Patch(color=colours[at]) for at in shown], [classes[at] for at in shown]
    corner = (1.08 if ax.name == "polar" else 1, 1)
    legend(ax, patches, names, loc="upper left", bbox_to_anchor=corner, frameon=False)
