"""One column's effect on one pair of axes: round a dial, along a line, or as bars."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..base import Floats
from .canvas import AGAINST, DATA, FOR, INK, add_bars, name_categories, round_marks
from .dials import Dial, mark_dial, number_rings

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..effects import Curve

MOST_CATEGORIES, BAND_ALPHA = 15, 0.2

# As shares of the effect's range: the band that holds the density, and the dial's empty hub.
_BAND, _HUB = 0.16, 0.3


class Style(NamedTuple):
    colours: list[Any]  # one for each of the curve's classes
    is_signed: bool  # one curve, shaded by the class that it favours
    low: float
    high: float

    @property
    def span(self) -> float:
        return self.high - self.low


def draw_dial(ax: Any, curve: Curve, dial: Dial, style: Style) -> None:
    """The density hangs from the rim."""
    to_angle = 2 * np.pi / curve.values[-1]
    ax.grid(color="0.9", linewidth=0.6)
    rim = style.high + _BAND * style.span
    centres, _, width = curve.density
    heights = _density_heights(curve, style)
    add_bars(ax, centres * to_angle, 0.85 * width * to_angle, rim - heights, rim, DATA)
    _draw_lines(ax, curve.values * to_angle, curve, style)
    ax.plot(np.linspace(0, 2 * np.pi, 181), np.zeros(181), color=INK, linewidth=0.6)
    mark_dial(ax, dial)
    _mark_effects(ax, style)
    ax.set_ylim(style.low, rim)
    ax.set_rorigin(style.low - _HUB * style.span)
    number_rings(ax, dial)
    ax.set_axisbelow(True)
    ax.spines["inner"].set_color("none")


def draw_line(ax: Axes, curve: Curve, style: Style) -> None:
    _draw_floor(ax, curve, style)
    _draw_lines(ax, curve.values, curve, style)
    ax.locator_params(axis="x", nbins=5)
    if curve.kind == "joint":
        ax.set_xlabel("Quantiles. The curves include part of it", fontsize="small")


def commonest(curve: Curve) -> Curve:
    """A category's curve at the values that get a bar."""
    shares = curve.density.shares
    shown = np.sort(np.argsort(-shares, kind="stable")[:MOST_CATEGORIES])
    density = curve.density._replace(
        centres=np.arange(len(shown), dtype=float), shares=shares[shown]
    )
    return select(curve, shown)._replace(values=curve.values[shown], density=density)


def select(curve: Curve, key: Any) -> Curve:
    """Some rows or columns of the effect and of its band."""
    if curve.lower is not None and curve.upper is not None:
        curve = curve._replace(lower=curve.lower[key], upper=curve.upper[key])
    return curve._replace(effect=curve.effect[key])


def draw_bars(ax: Axes, curve: Curve, style: Style) -> None:
    curve = commonest(curve)
    _draw_floor(ax, curve, style)
    width = 0.7 / len(style.colours)
    for step, (effect, colour) in enumerate(zip(curve.effect.T, style.colours, strict=True)):
        colours = np.where(effect > 0, FOR, AGAINST).tolist() if style.is_signed else colour
        places = curve.density.centres - 0.35 + (step + 0.5) * width
        ax.bar(places, effect, width, color=colours)
        if curve.lower is not None and curve.upper is not None:
            low, high = (
                end[:, step].clip(style.low, style.high) for end in (curve.lower, curve.upper)
            )
            ax.vlines(places, low, high, color=INK, linewidth=1 if style.is_signed else 0.5)
    name_categories(ax.xaxis, curve.values, is_across=True)


def _draw_lines(ax: Axes, across: Floats, curve: Curve, style: Style) -> None:
    marker, has_band = "o" if len(across) == 1 else "", False
    for step, colour in enumerate(style.colours):
        ax.plot(across, curve.effect[:, step], color=colour, linewidth=1.4, marker=marker, zorder=3)
        if curve.lower is not None and curve.upper is not None:
            low, high = (
                end[:, step].clip(style.low, style.high) for end in (curve.lower, curve.upper)
            )
            ax.fill_between(
                across, low, high, color=colour, alpha=BAND_ALPHA, linewidth=0, zorder=2
            )
            has_band = True
    if style.is_signed:
        for side, colour in ((np.maximum, FOR), (np.minimum, AGAINST)):
            heights, alpha = side(curve.effect[:, 0], 0), 0.55 if has_band else 0.75
            ax.fill_between(across, heights, color=colour, alpha=alpha, linewidth=0)


def _draw_floor(ax: Axes, curve: Curve, style: Style) -> None:
    floor = style.low - _BAND * style.span
    centres, _, width = curve.density
    add_bars(ax, centres, 0.85 * width, floor, floor + _density_heights(curve, style), DATA)
    ax.axhline(0, color=INK, linewidth=0.6)
    _mark_effects(ax, style)
    ax.set_ylim(floor, style.high)
    ax.tick_params(labelsize="small", color="0.7")
    ax.grid(axis="y", color="0.9", linewidth=0.6)
    ax.set_axisbelow(True)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["bottom", "left"]].set_color("0.7")


def _density_heights(curve: Curve, style: Style) -> Floats:
    shares = curve.density.shares
    return np.asarray(shares / (shares.max(initial=0.0) or 1.0) * 0.85 * _BAND * style.span)


def _mark_effects(ax: Axes, style: Style) -> None:
    """No mark falls in the density's band, which has no scale."""
    ax.set_yticks(round_marks(style.low, style.high))
