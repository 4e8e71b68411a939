"""Every column's effect on a tabular model, in one figure."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..base import check_flag, check_integer
from ..base.pipelines import final_step
from .canvas import (
    AGAINST,
    DATA,
    FOR,
    INK,
    Panel,
    class_colours,
    grid_shape,
    legend,
    literal,
    measure_grid,
    pyplot,
)
from .dials import check_dials, choose_dial
from .effect_panels import Style, draw_bars, draw_dial, draw_line

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..effects import Curve

MOST_PANELS = 60

_USUAL_PANELS = 12
_USUAL_CLASSES = 7
_PANEL = Panel(3.3, 3.4, left=0.55, right=0.45, top=0.65, bottom=0.45)
_LEAST_INCHES, _LINE_INCHES, _KEY_INCHES = 5.0, 0.24, 1.6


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
    from ..effects.terms import select_terms

    check_flag("share_scale", share_scale)
    model, X = final_step(model, X)
    scores = Scores(model)
    terms = select_terms(scores.state, columns)
    dials = check_dials(dials, [term.name for term in terms if term.part == "phases"])
    if columns is not None:
        check_integer("The number of columns to draw", len(terms), high=MOST_PANELS)
    every = effect_curves(model, X, columns, **options)
    curves = every if columns is not None else _strongest(every)
    curves = _for_classes(curves, classes)
    shown, labels = curves[0].classes, scores.outputs.labels
    is_signed = len(every[0].classes) == 1
    colours = [INK] if is_signed else class_colours(shown, labels)

    title = "Each column's effect on the" if scores.is_additive else "Partial dependence of the"
    title += f" {scores.outputs.unit}"
    if len(curves) < len(every):
        title += f"\nThe {len(curves)} strongest of {len(every)} columns"
    if classes is None and len(shown) < len(every[0].classes):
        title += f"\nThe {len(shown)} most affected of {len(labels)} classes"
    if is_signed and scores.outputs.kind == "values":
        shown = ["higher", "lower"]
    elif is_signed:
        shown = [f"towards {name}" for name in labels[::-1]]

    axes = _lay_out(figure, curves, title, len(shown) + 1)
    for ax, curve in zip(axes, curves, strict=True):
        style = Style(colours, is_signed, *_limits(curves if share_scale else [curve]))
        if curve.period:
            dial = choose_dial(curve.name, curve.kind, curve.period, dials.get(curve.name))
            draw_dial(ax, curve, dial, style)
        else:
            (draw_bars if curve.kind == "category" else draw_line)(ax, curve, style)
        height = 1.12 if curve.period else 1.0  # clear of a dial's marks
        ax.set_title(literal(curve.name), y=height, fontweight="bold", fontsize="medium")
    key_colours = [FOR, AGAINST] if is_signed else colours
    _add_key(axes[0].figure, title, [*shown, "share of rows"], [*key_colours, DATA])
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


def _lay_out(figure: Any, curves: "list[Curve]", title: str, keys: int) -> "list[Axes]":
    rows, across = grid_shape(len(curves))
    spacing = {"wspace": 0.06, "hspace": 0.06}
    if figure is None:
        key_rows = -(-keys // _keys_across(max(_PANEL.width * across, _LEAST_INCHES)))
        header, footer = (
            _LINE_INCHES * (lines + 0.5) for lines in (title.count("\n") + 1, key_rows)
        )
        size, measured = measure_grid(_PANEL, rows, across, header, footer, _LEAST_INCHES)
        # The names of categories can take any amount of room.
        has_names = any(curve.kind == "category" for curve in curves)
        figure = pyplot().figure(figsize=size, layout="constrained" if has_names else None)
        spacing = spacing if has_names else measured
    grid = figure.add_gridspec(rows, across, **spacing)
    return [
        figure.add_subplot(grid[at], projection="polar" if curve.period else None)
        for at, curve in enumerate(curves)
    ]


def _keys_across(inches: float) -> int:
    return max(int(inches / _KEY_INCHES), 1)


def _add_key(figure: Any, title: str, names: list[Any], colours: list[Any]) -> None:
    from matplotlib.patches import Patch

    figure.suptitle(title)
    # Only a constrained layout can make room outside the panels.
    is_constrained = figure.figure.get_constrained_layout()
    place = "outside lower center" if is_constrained else "lower center"
    patches = [Patch(color=colour) for colour in colours]
    across = min(len(names), _keys_across(figure.bbox.width / figure.dpi))
    legend(figure, patches, names, loc=place, ncols=across, frameon=False)
