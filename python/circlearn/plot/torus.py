"""A model's decisions over two angles, with the torus unrolled into a square."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.pipelines import final_step
from .canvas import AGAINST, FOR, INK, class_colours, legend, literal, one_axes
from .dials import check_dials, choose_dial

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..effects import Surface

_MOST_DOTS = 2000
_MOST_KEYS = 20


def decision_map(
    model: Any,
    X: Any,
    y: Any = None,
    columns: Any = None,
    *,
    dials: Any = None,
    ax: "Axes | None" = None,
    **options: Any,
) -> "Axes":
    """Draw the predicted class over the full periods of two columns. Opposite edges meet.

    Any other columns are averaged over.

    Parameters
    ----------
    model : fitted classifier that takes `periods`
    X : array or data frame of shape (n_samples, n_features)
    y : array of shape (n_samples,), optional
        With labels, up to 2,000 rows are drawn as dots in their class's colour.
    columns : two names or positions, optional
        Across and up. Needed unless the model has just two periodic columns.
    dials : dict, optional
        The marks along each side, as in `effects`.
    ax : Axes, optional
    **options
        `n_points`, `n_samples` and `random_state` of `circlearn.effects.decision_surface`.

    Examples
    --------
    >>> from circlearn import DirectionalSVC, plot
    >>> X, y = [[0, 0], [180, 180], [0, 180], [180, 0]], [0, 0, 1, 1]
    >>> model = DirectionalSVC(360, kernel="joint_von_mises").fit(X, y)
    >>> plot.decision_map(model, X, y).get_xlabel()
    'x0'
    """
    from ..effects import decision_surface

    model, X = final_step(model, X)
    surface = decision_surface(model, X, columns, **options)
    dials = check_dials(dials, [surface.x.name, surface.y.name])
    if y is not None and np.size(y) != len(surface.x.rows):
        raise ValueError(f"y has {np.size(y)} labels, and X has {len(surface.x.rows)} rows.")
    ax, classes = one_axes(ax), model.classes_.tolist()
    colours = [AGAINST, FOR] if len(classes) == 2 else class_colours(classes, classes)
    (_shade_scores if len(classes) == 2 else _shade_classes)(ax, surface, colours)
    if y is not None:
        _draw_rows(ax, surface, np.ravel(y), dict(zip(classes, colours, strict=True)))

    for axis, side in ((ax.xaxis, surface.x), (ax.yaxis, surface.y)):
        start = -0.5 if side.values[0] < 0 else 0.0
        dial = choose_dial(side.name, side.kind, side.period, dials.get(side.name), start)
        turns, labels = list(dial.turns), list(dial.labels)
        if start in turns:  # the far edge is the same place
            turns, labels = [*turns, start + 1], [*labels, labels[turns.index(start)].lstrip("-")]
        axis.set_ticks(side.period * np.array(turns), labels, fontsize="small")
        axis.set_label_text(literal(side.name))
    ax.set(xlim=surface.x.values[[0, -1]], ylim=surface.y.values[[0, -1]], box_aspect=1)
    _add_key(ax, surface, classes, colours)
    return ax


def _shade_scores(ax: "Axes", surface: "Surface", colours: list[Any]) -> None:
    from matplotlib.colors import LinearSegmentedColormap

    shades = LinearSegmentedColormap.from_list("scores", [colours[0], "white", colours[1]])
    grid, reach = (surface.x.values, surface.y.values), np.abs(surface.scores).max() or 1.0
    levels = np.linspace(-reach, reach, 15)
    # The strongest shade stays paler than the dots.
    ax.contourf(*grid, surface.scores, levels, cmap=shades, vmin=-1.4 * reach, vmax=1.4 * reach)
    if surface.scores.min() < 0 < surface.scores.max():
        ax.contour(*grid, surface.scores, [0], colors=INK, linewidths=1)


def _shade_classes(ax: "Axes", surface: "Surface", colours: list[Any]) -> None:
    from matplotlib.colors import to_rgba_array

    pale = 0.35 * to_rgba_array(colours) + 0.65
    ax.pcolormesh(
        surface.x.values, surface.y.values, pale[surface.scores.argmax(axis=2)], rasterized=True
    )


def _draw_rows(ax: "Axes", surface: "Surface", labels: Any, colours: dict[Any, Any]) -> None:
    known = np.flatnonzero(~np.isnan(surface.x.rows + surface.y.rows))
    rows = np.random.default_rng(0).permutation(known)[:_MOST_DOTS]
    paint = [colours.get(label, "0.5") for label in labels[rows].tolist()]
    style: Any = {"s": 9, "edgecolors": "white", "linewidths": 0.3, "clip_on": False, "zorder": 3}
    ax.scatter(surface.x.rows[rows], surface.y.rows[rows], color=paint or None, **style)


def _add_key(ax: "Axes", surface: "Surface", classes: list[Any], colours: list[Any]) -> None:
    """Of many classes, those that cover most of the map."""
    from matplotlib.patches import Patch

    areas = np.array([np.count_nonzero(surface.predicted == name) for name in classes])
    shown = sorted(np.argsort(-areas, kind="stable")[:_MOST_KEYS].tolist())
    patches, names = [Patch(color=colours[at]) for at in shown], [classes[at] for at in shown]
    legend(ax, patches, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
