"""Every column's effect on a tabular model, in one figure."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..base import check_flag, check_integer
from .canvas import legend, literal, pyplot
from .colours import AGAINST, DATA, FOR, INK, class_colours
from .dials import check_dials, choose_dial
from .effect_panels import Style, draw_bars, draw_dial, draw_line

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..effects import Curve

MOST_PANELS = 60

_USUAL_PANELS = 12
_USUAL_CLASSES = 7
_PANEL_INCHES = 3.2


def effects(
    model: Any,
    X: Any,
    columns: Any = None,
    *,
    classes: Any = None,
    dials: Any = None,
    share_scale: bool = True,
    figure: Any = None,
    **options: Any,
) -> "list[Axes]":
    """Draw each column's effect on the score, with the data's density in grey.

    Periodic columns go clockwise from the top, round a compass, a clock or a calendar. A summed
    model shows its exact terms, and any other its partial dependence.

    Parameters
    ----------
    model : fitted classifier that takes `periods`
    X : array or data frame of shape (n_samples, n_features)
    columns : name, position or list of those, optional
        By default all, or the 12 strongest. At most 60.
    classes : label or list of labels, optional
        For more than two classes, each has a line. By default all, or the 7 most affected.
    dials : dict, optional
        From a panel's title to "compass", "clock", "week", "calendar", "degrees", "radians" or
        "numbers". By default the marks follow the column's type, period and name.
    share_scale : bool, default=True
        Give all panels one scale, so that their sizes compare.
    figure : matplotlib Figure or SubFigure, optional
    **options
        `n_points`, `n_samples` and `random_state` of `circlearn.effects.effect_curves`.

    Returns
    -------
    list of Axes

    Examples
    --------
    >>> from circlearn import DirectionalSVC, plot
    >>> from circlearn.datasets import load_weather
    >>> weather = load_weather(as_frame=True)
    >>> model = DirectionalSVC(weather.periods).fit(weather.data, weather.target)
    >>> [ax.get_title() for ax in plot.effects(model, weather.data, ["wind_dir", "hour"])]
    ['wind_dir', 'hour']
    """
    from ..effects import effect_curves
    from ..effects.scores import Scores

    check_flag("share_scale", share_scale)
    scores, every = Scores(model), effect_curves(model, X, columns, **options)
    dials = check_dials(dials, [curve.name for curve in every if curve.period])
    curves = every if columns is not None else _strongest(every)
    check_integer("The number of columns to draw", len(curves), high=MOST_PANELS)
    curves = _for_classes(curves, classes)
    shown, is_signed = curves[0].classes, len(scores.classes) == 2
    colours = [INK] if is_signed else class_colours(shown, scores.classes)

    axes = _lay_out(figure, curves)
    for ax, curve in zip(axes, curves, strict=True):
        style = Style(colours, is_signed, *_limits(curves if share_scale else [curve]))
        if curve.period:
            dial = choose_dial(curve.name, curve.kind, curve.period, dials.get(curve.name))
            draw_dial(ax, curve, dial, style)
        else:
            (draw_bars if curve.kind == "category" else draw_line)(ax, curve, style)
        height = 1.12 if curve.period else 1.0  # clear of a dial's marks
        ax.set_title(literal(curve.name), y=height, fontweight="bold", fontsize="medium")

    title = "Each column's effect on the" if scores.is_additive else "Partial dependence of the"
    title += " log-odds" if scores.is_log_odds else " score"
    if len(curves) < len(every):
        title += f"\nThe {len(curves)} strongest of {len(every)} columns"
    if classes is None and len(shown) < len(every[0].classes):
        title += f"\nThe {len(shown)} most affected of {len(scores.classes)} classes"
    if is_signed:
        shown, colours = [f"towards {name}" for name in scores.classes[::-1]], [FOR, AGAINST]
    _add_key(axes[0].figure, title, [*shown, "share of rows"], [*colours, DATA])
    return axes


def _strongest(curves: "list[Curve]") -> "list[Curve]":
    order = np.argsort([-curve.strength for curve in curves], kind="stable")
    return [curves[at] for at in sorted(order[:_USUAL_PANELS].tolist())]


def _for_classes(curves: "list[Curve]", classes: Any) -> "list[Curve]":
    known = curves[0].classes
    if classes is None:
        moved = sum(np.ptp(curve.effect, axis=0) for curve in curves)
        kept = sorted(np.argsort(-np.asarray(moved), kind="stable")[:_USUAL_CLASSES].tolist())
    elif len(known) == 1:
        raise ValueError("classes is for more than two classes: one curve shows both. Omit it.")
    else:
        asked = list(classes) if np.ndim(classes) else [classes]
        if not asked or any(name not in known for name in asked):
            raise ValueError(f"classes must be among {known}; got {classes!r}.")
        kept = [known.index(name) for name in asked]
    names = [known[at] for at in kept]
    return [
        curve._replace(effect=curve.effect[:, kept], missing=curve.missing[kept], classes=names)
        for curve in curves
    ]


def _limits(curves: "list[Curve]") -> tuple[float, float]:
    low = min(float(curve.effect.min(initial=0.0)) for curve in curves)
    high = max(float(curve.effect.max(initial=0.0)) for curve in curves)
    margin = 0.04 * (high - low) if high - low > 1e-9 else 1.0
    return low - margin, high + margin


def _lay_out(figure: Any, curves: "list[Curve]") -> "list[Axes]":
    rows = -(-len(curves) // 4)
    across = -(-len(curves) // rows)
    if figure is None:
        size = (max(_PANEL_INCHES * across, 5.0), _PANEL_INCHES * rows + 0.9)
        figure = pyplot().figure(figsize=size, layout="constrained")
    grid = figure.add_gridspec(rows, across, wspace=0.06, hspace=0.06)
    return [
        figure.add_subplot(grid[at], projection="polar" if curve.period else None)
        for at, curve in enumerate(curves)
    ]


def _add_key(figure: Any, title: str, names: list[Any], colours: list[Any]) -> None:
    from matplotlib.patches import Patch

    figure.suptitle(title)
    # Only a constrained layout can make room outside the panels.
    is_constrained = figure.figure.get_constrained_layout()
    place = "outside lower center" if is_constrained else "lower center"
    patches = [Patch(color=colour) for colour in colours]
    across = min(len(names), max(int(figure.bbox.width / figure.dpi / 1.6), 1))
    legend(figure, patches, names, loc=place, ncols=across, frameon=False)
