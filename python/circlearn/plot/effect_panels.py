"""One column's effect on one pair of axes: round a dial, along a line, or as bars."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..base import Floats
from .canvas import AGAINST, DATA, FOR, INK, add_bars, literal
from .dials import Dial

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..effects import Curve

MOST_CATEGORIES = 15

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


def draw_dial(ax: Any, curve: "Curve", dial: Dial, style: Style) -> None:
    """Zero is at the top and values run clockwise. The density hangs from the rim."""
    to_angle = 2 * np.pi / curve.values[-1]
    ax.set_theta_zero_location("N")
    ax.set_theta_direction(-1)
    ax.tick_params(axis="x", labelsize="small", pad=4)
    # matplotlib would draw these numbers beneath the curves, and beside their rings.
    ax.tick_params(axis="y", labelleft=False)
    ax.grid(color="0.9", linewidth=0.6)
    rim = style.high + _BAND * style.span
    centres, _, width = curve.density
    heights = _density_heights(curve, style)
    add_bars(ax, centres * to_angle, 0.85 * width * to_angle, rim - heights, rim, DATA)
    _draw_lines(ax, curve.values * to_angle, curve.effect, style)
    ax.plot(np.linspace(0, 2 * np.pi, 181), np.zeros(181), color=INK, linewidth=0.6)
    ax.set_xticks(2 * np.pi * np.array(dial.turns), dial.labels)
    _mark_effects(ax, style)
    ax.set_ylim(style.low, rim)
    ax.set_rorigin(style.low - _HUB * style.span)
    plate = {"facecolor": "white", "edgecolor": "none", "alpha": 0.7, "pad": 0.6}
    for mark in ax.get_yticks():
        place = np.pi * sum(dial.turns[:2]), mark
        ax.text(*place, f"{mark:g}", size="x-small", ha="center", va="center", bbox=plate)
    ax.set_axisbelow(True)
    ax.spines["polar"].set_color("0.7")
    ax.spines["inner"].set_color("none")


def draw_line(ax: "Axes", curve: "Curve", style: Style) -> None:
    _draw_floor(ax, curve, style)
    _draw_lines(ax, curve.values, curve.effect, style)


def draw_bars(ax: "Axes", curve: "Curve", style: Style) -> None:
    """Of many categories, the commonest."""
    shares, total = curve.density.shares, len(curve.values)
    shown = np.sort(np.argsort(-shares, kind="stable")[:MOST_CATEGORIES])
    places = np.arange(len(shown), dtype=np.float64)
    density = curve.density._replace(centres=places, shares=shares[shown])
    _draw_floor(ax, curve._replace(density=density), style)
    width = 0.7 / len(style.colours)
    for step, (effect, colour) in enumerate(zip(curve.effect[shown].T, style.colours, strict=True)):
        colours = np.where(effect > 0, FOR, AGAINST).tolist() if style.is_signed else colour
        ax.bar(places - 0.35 + (step + 0.5) * width, effect, width, color=colours)
    labels = [str(label) for label in curve.values[shown]]
    slant: Any = {"rotation": 45, "ha": "right"} if len("".join(labels)) > 24 else {}
    ax.set_xticks(places, list(map(literal, labels)), **slant)
    if total > len(shown):
        ax.set_xlabel(f"The {len(shown)} commonest of {total}", fontsize="small")


def _draw_lines(ax: "Axes", across: Floats, effects: Floats, style: Style) -> None:
    marker = "o" if len(across) == 1 else ""
    for effect, colour in zip(effects.T, style.colours, strict=True):
        ax.plot(across, effect, color=colour, linewidth=1.4, marker=marker, zorder=3)
    if style.is_signed:
        for side, colour in ((np.maximum, FOR), (np.minimum, AGAINST)):
            ax.fill_between(across, side(effects[:, 0], 0), color=colour, alpha=0.75, linewidth=0)


def _draw_floor(ax: "Axes", curve: "Curve", style: Style) -> None:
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


def _density_heights(curve: "Curve", style: Style) -> Floats:
    shares = curve.density.shares
    return np.asarray(shares / (shares.max(initial=0.0) or 1.0) * 0.85 * _BAND * style.span)


def _mark_effects(ax: "Axes", style: Style) -> None:
    """No mark falls in the density's band, which has no scale."""
    from matplotlib.ticker import MaxNLocator

    marks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(style.low, style.high)
    ax.set_yticks([mark for mark in marks if style.low <= mark <= style.high])
