"""Every column's effect on a tabular model, in one figure."""

from __future__ import annotations  # inspect.signature would evaluate them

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
from .dials import check_dials, choose_dial, name_angle
from .effect_panels import (
    BAND_ALPHA,
    MOST_CATEGORIES,
    Style,
    commonest,
    draw_bars,
    draw_dial,
    draw_line,
    select,
)
from .map_panels import draw_term

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..columns import Outputs
    from ..effects import Curve

MOST_PANELS = 60

_USUAL_PANELS = 12
_USUAL_CLASSES, _BANDED_CLASSES = 7, 3
_CANDIDATES = 16  # of a wide table, the columns that get more than a rough look
# A panel spans at least this share of the widest, so that noise does not look like an effect.
_LEAST_SPAN = 0.05
_PANEL = Panel(3.4, 3.6, left=0.6, right=0.5, top=0.85, bottom=0.5)
_LEAST_INCHES, _LINE_INCHES, _KEY_INCHES = 5.0, 0.24, 1.6


def effects(
    model: Any,
    X: Any,
    columns: Any = None,
    *,
    classes: Any = None,
    dials: Any = None,
    share_scale: bool = False,
    coverage: float | None = 0.9,
    figure: Any = None,
    **options: Any,
) -> list[Axes]:
    """Draw each column's effect on the score, with the data's density in grey.

    Periodic columns go clockwise from the top, round a compass, a clock or a calendar. A summed
    model shows its exact terms, and any other its partial dependence. A self-tuning model also
    shows confidence bands, its surfaces and its joint term.

    Parameters
    ----------
    model : fitted estimator
        Any that takes `periods`, or a pipeline or search that ends in one.
    X : array or data frame of shape (n_samples, n_features)
        Gives the densities, the linear columns' ranges, and the rows to average over.
    columns : name, position or list of those, optional
        At most 60. A column of times gives all its cycles, and "time_day" one of them. By default
        the 12 strongest entries, strongest first.
    classes : label or list of labels, optional
        For more than two classes, each has a line. By default all, or the 7 most affected.
    dials : dict, optional
        From a panel's title to "compass", "clock", "week", "calendar", "degrees", "radians" or
        "numbers". By default the marks follow the column's type, period and name.
    share_scale : bool, default=False
        Give all curves one scale. Otherwise each has its own, at least 5% of the widest, and states
        its strength.
    coverage : float between 0 and 1, or None, default=0.9
        Of the bands, which are drawn for up to three classes. None leaves them out.
    figure : matplotlib Figure or SubFigure, optional
        Where to draw; by default a new figure.
    **options
        The `n_points`, `n_samples` and `random_state` of `circlearn.effects.effect_curves`.

    Returns
    -------
    list of Axes
        One for each panel.

    See Also
    --------
    circlearn.effects.effect_curves : The curves as data.
    surface : A map over two columns.

    Examples
    --------
    >>> from circlearn import DirectionalSVC, plot
    >>> from circlearn.datasets import load_weather
    >>> weather = load_weather(as_frame=True)
    >>> model = DirectionalSVC(weather.periods).fit(weather.data, weather.target)
    >>> [ax.get_title() for ax in plot.effects(model, weather.data, ["wind_dir", "hour"])]
    ['wind_dir', 'hour']
    """
    from ..effects.axes import Data
    from ..effects.dependence import column_curves, strongest_terms
    from ..effects.interactions import interaction_curves
    from ..effects.scores import Scores
    from ..effects.terms import select_terms

    check_flag("share_scale", share_scale)
    model, X = final_step(model, X)
    scores, seed = Scores(model), options.get("random_state", 0)
    terms, data = select_terms(scores.state, columns), Data(model, X, seed)
    dials = check_dials(dials, [term.name for term in terms if term.part == "phases"])
    title = "Each column's effect on" if scores.is_additive else "Partial dependence of"
    title += f" the {scores.outputs.unit}"
    if (len(scores.labels) if classes is None else np.size(classes)) > _BANDED_CLASSES:
        coverage = None  # the bands would hide the lines
    if columns is not None:
        check_integer("The number of columns to draw", len(terms), high=MOST_PANELS)
        curves = column_curves(scores, data, terms, coverage, **options)
    else:
        candidates = strongest_terms(scores, data, terms, _CANDIDATES)
        curves = _strongest(column_curves(scores, data, candidates, coverage, **options))
        least = curves[-1].strength if len(curves) == _USUAL_PANELS else 0.0
        curves = _strongest(curves + interaction_curves(scores, data, seed, least))
        interactions = sum(len(own) != 1 for own in scores.terms or [])
        if len(curves) < (total := len(terms) + interactions):
            title += (
                f"\nThe {len(curves)} strongest of {total} {'terms' if interactions else 'columns'}"
            )
    curves = _for_classes(curves, classes)
    if classes is None and len(curves[0].classes) < len(scores.labels):
        title += f"\nThe {len(curves[0].classes)} most affected of {len(scores.labels)} classes"

    is_signed = len(scores.labels) == 1
    colours = [INK] if is_signed else class_colours(curves[0].classes, scores.labels)
    names = _name_colours(scores.outputs, curves[0].classes, is_signed)
    key = list(zip(names, [FOR, AGAINST] if is_signed else colours, strict=True))
    if any(curve.lower is not None for curve in curves):
        key.append((f"{100 * (coverage or 0):g}% band", f"{INK}{round(255 * BAND_ALPHA):02x}"))
    key.append(("share of rows", DATA))
    axes = _lay_out(figure, curves, title, len(key))
    named = dict(
        zip(scores.labels, _name_colours(scores.outputs, scores.labels, False), strict=True)
    )
    for ax, curve, limits in zip(axes, curves, _limits(curves, share_scale), strict=True):
        _draw_panel(ax, curve, Style(colours, is_signed, *limits), dials, named)
    _add_key(axes[0].figure, title, key)
    return axes


def _draw_panel(
    ax: Axes, curve: Curve, style: Style, dials: dict[str, str], names: dict[Any, Any]
) -> None:
    note = f"strength {float(f'{curve.strength:.2g}'):g}"
    if curve.period:
        asked, start = dials.get(curve.name), -0.5 * curve.signed
        draw_dial(ax, curve, choose_dial(curve.name, curve.kind, curve.period, asked, start), style)
    elif curve.surface is not None:
        shown = (
            curve.classes[int(curve.effect.std(axis=0).argmax())]
            if len(curve.effect)
            else curve.classes[0]
        )
        draw_term(ax, curve.surface, shown, dials)
        note += "" if style.is_signed else f" ({literal(names[shown])})"
    else:
        (draw_bars if curve.kind == "category" else draw_line)(ax, curve, style)
    if curve.kind == "category" and len(curve.values) > MOST_CATEGORIES:
        note += f", the {MOST_CATEGORIES} commonest"
    lift = 26 if curve.period else 4  # in points, clear of a dial's marks
    size = "medium" if len(curve.name) < 28 else "small"
    ax.set_title(literal(curve.name), y=1, pad=lift + 12, fontweight="bold", fontsize=size)
    place: Any = {"xycoords": "axes fraction", "textcoords": "offset points", "ha": "center"}
    ax.annotate(note, (0.5, 1), (0, lift), size="x-small", color="0.4", **place)


def _name_colours(outputs: Outputs, shown: list[Any], is_signed: bool) -> list[Any]:
    if outputs.period:
        turns = dict(zip(outputs.labels, (0, 0.25), strict=True))
        return [f"towards {name_angle(turns[label], outputs.period)}" for label in shown]
    if not is_signed:
        return shown
    if outputs.kind == "values":
        return ["higher", "lower"]
    return [f"towards {name}" for name in outputs.labels[::-1]]


def _strongest(curves: list[Curve]) -> list[Curve]:
    return sorted(curves, key=lambda curve: -curve.strength)[:_USUAL_PANELS]


def _for_classes(curves: list[Curve], classes: Any) -> list[Curve]:
    known = curves[0].classes
    if classes is None:
        moved = sum(np.ptp(curve.effect, axis=0) for curve in curves if len(curve.effect))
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
        select(curve, np.s_[:, kept])._replace(missing=curve.missing[kept], classes=names)
        for curve in curves
    ]


def _limits(curves: list[Curve], share_scale: bool) -> list[tuple[float, float]]:
    ranges = np.array([_range(curve) for curve in curves])
    if share_scale:
        ranges[:] = ranges[:, 0].min(), ranges[:, 1].max()
    spans = np.ptp(ranges, axis=1)
    margins = np.maximum(0.04 * spans, (_LEAST_SPAN * spans.max() - spans) / 2)
    margins[margins == 0] = 1.0
    return list(zip(ranges[:, 0] - margins, ranges[:, 1] + margins, strict=True))


def _range(curve: Curve) -> tuple[float, float]:
    """Of what is drawn. A band may widen it, but not so far as to flatten the curve."""
    curve = commonest(curve) if curve.kind == "category" else curve
    low, high = curve.effect.min(initial=0.0), curve.effect.max(initial=0.0)
    if curve.lower is not None and curve.upper is not None and curve.effect.size:
        room = min(np.median(curve.upper - curve.lower), high - low)
        low, high = (
            max(curve.lower.min(initial=0.0), low - room),
            min(curve.upper.max(initial=0.0), high + room),
        )
    return float(low), float(high)


def _lay_out(figure: Any, curves: list[Curve], title: str, keys: int) -> list[Axes]:
    rows, across = grid_shape(len(curves))
    spacing = {"wspace": 0.06, "hspace": 0.06}
    if figure is None:
        key_rows = -(-keys // _keys_across(max(_PANEL.width * across, _LEAST_INCHES)))
        header, footer = (
            _LINE_INCHES * (lines + 0.5) for lines in (title.count("\n") + 1, key_rows)
        )
        size, spacing = measure_grid(_PANEL, rows, across, header, footer, _LEAST_INCHES)
        # Fitting the layout to the labels would take longer than all the rest.
        if any(_has_names(curve) for curve in curves):
            named = _PANEL._replace(width=3.8, height=4.0, left=1.0, bottom=0.9)
            size, spacing = measure_grid(named, rows, across, header, footer, _LEAST_INCHES)
        figure = pyplot().figure(figsize=size)
    grid = figure.add_gridspec(rows, across, **spacing)
    return [
        figure.add_subplot(grid[at], projection="polar" if curve.period else None)
        for at, curve in enumerate(curves)
    ]


def _has_names(curve: Curve) -> bool:
    sides = [curve] if curve.surface is None else [curve.surface.x, curve.surface.y]
    return any(side.kind == "category" for side in sides)


def _keys_across(inches: float) -> int:
    return max(int(inches / _KEY_INCHES), 1)


def _add_key(figure: Any, title: str, key: list[tuple[Any, Any]]) -> None:
    from matplotlib.patches import Patch

    names, colours = zip(*key, strict=True)
    figure.suptitle(title, y=1 - 0.1 * figure.dpi / figure.bbox.height)
    # Only a constrained layout can make room outside the panels.
    is_constrained = figure.figure.get_constrained_layout()
    place = "outside lower center" if is_constrained else "lower center"
    patches = [Patch(facecolor=colour) for colour in colours]
    across = min(len(names), _keys_across(figure.bbox.width / figure.dpi))
    legend(figure, patches, names, loc=place, ncols=across, frameon=False)
