"""A grid over two columns on one pair of axes, polar or plain, with its colours."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..base import Floats
from .canvas import AGAINST, FOR, INK, literal, name_categories, round_marks
from .dials import Dial, choose_dial, mark_dial, number_rings

if TYPE_CHECKING:
    from ..effects import Surface
    from ..effects.surface import Side

_FINE_POINTS = 200  # along a side, so that no cell shows
_TAIL = 0.01  # the share of the map that may lie beyond each end of the colours


class Chart:
    """Draws grids of the shape (n_y, n_x) more finely, and only where there is data."""

    def __init__(self, ax: Any, surface: Surface, dials: dict[str, str]) -> None:
        self.ax, self._dials, self._sides = ax, dials, (surface.x, surface.y)
        self.is_polar = ax.name == "polar"
        self._is_swapped = self.is_polar and not surface.x.period
        self._across, self._up = self._sides[:: -1 if self._is_swapped else 1]
        if self.is_polar and not (self._across.period and self._up.kind == "linear"):
            raise ValueError("Polar axes need a periodic column and a number. Pass plain axes.")
        self.supported = surface.supported
        (x, self._x_steps), (y, self._y_steps) = map(_refine, self._sides)
        self._ends = (x[0], x[-1]), (y[0], y[-1])
        self.grid = self.place(*np.meshgrid(x, y))
        self._is_blank = self.refined(surface.supported.astype(float)) < 0.5

    def place(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """From the columns' units to the axes'."""
        x, y = (y, x) if self._is_swapped else (x, y)
        return x * (2 * np.pi / (self._across.period or 1) if self.is_polar else 1), y

    def holds(self, x: Floats, y: Floats) -> NDArray[np.bool_]:
        (left, right), (bottom, top) = self._ends
        return np.asarray((left <= x) & (x <= right) & (bottom <= y) & (y <= top))

    def refined(self, values: Floats) -> Floats:
        for along, steps in enumerate((self._y_steps, self._x_steps)):
            below = steps.astype(np.intp)
            share = (steps - below).reshape(-1, *[1] * (values.ndim - along - 1))
            low, high = (values.take(at, along, mode="clip") for at in (below, below + 1))
            values = low + share * (high - low)
        return values

    def masked(self, refined: NDArray[Any]) -> Any:
        return np.ma.array(refined, mask=self._is_blank)

    def bulk(self, values: Floats) -> Floats:
        """The range of the colours."""
        shown = values[self.supported] if self.supported.any() else values
        return np.asarray(np.quantile(shown, [_TAIL, 1 - _TAIL]))

    def add_bar(self, image: Any, label: str, **options: Any) -> Any:
        place = self.ax.inset_axes([1.14 if self.is_polar else 1.03, 0.05, 0.04, 0.9])
        bar = self.ax.figure.colorbar(image, cax=place, label=label, **options)
        bar.ax.tick_params(labelsize="small" if label else "x-small", length=2, pad=1.5)
        bar.outline.set_visible(False)
        return bar

    def mark_sides(self) -> None:
        ax, (across, up) = self.ax, self._ends[:: -1 if self._is_swapped else 1]
        if self.is_polar:
            dial = self._dial(self._across)
            mark_dial(ax, dial)
            ax.set(xlim=(0, 2 * np.pi), yticks=round_marks(*up), ylim=up)
            # Zero is the centre if it is near. Otherwise a hub keeps the lowest values apart.
            hub = up[0] - 0.15 * (up[1] - up[0])
            ax.set_rorigin(0 if hub <= 0 <= up[0] else hub)
            ax.spines["inner"].set_color("0.7")
            ax.grid(color="0.5", alpha=0.3, linewidth=0.6)
            ax.set_axisbelow(False)
            number_rings(ax, dial)
            ax.set_xlabel(literal(f"{self._across.name}, with {self._up.name} outwards"))
            return
        for axis, side in zip((ax.xaxis, ax.yaxis), self._sides, strict=True):
            if side.period:
                self._mark_period(axis, side, side.period)
            elif side.kind == "category":
                name_categories(axis, side.values, is_across=axis is ax.xaxis)
            axis.set_label_text(literal(side.name))
        ax.tick_params(labelsize="small")
        ax.set(xlim=across, ylim=up, box_aspect=1)

    def _dial(self, side: Side) -> Dial:
        start = -0.5 if side.values[0] < 0 else 0.0
        return choose_dial(
            side.name, side.kind, side.period or 1, self._dials.get(side.name), start
        )

    def _mark_period(self, axis: Any, side: Side, period: float) -> None:
        marks, start = sorted(zip(*self._dial(side), strict=True)), side.values[0] / period
        if axis is self.ax.xaxis and self.ax.bbox.width < 3 * self.ax.figure.dpi and len(marks) > 7:
            marks = marks[::2]
        if marks[0][0] == start:  # the far edge is the same place
            marks.append((start + 1, marks[0][1].lstrip("-")))
        axis.set_ticks([turn * period for turn, _ in marks], [label for _, label in marks])


def _refine(side: Side) -> tuple[Floats, Floats]:
    """Places along a side, and their fractional positions among its values."""
    count = len(side.values)
    if side.kind == "category" or count == 1:  # flat strips
        centres = np.arange(count) if side.kind == "category" else side.values
        edges = np.add.outer(centres, [-0.499, 0.499]).ravel()
        return edges, np.arange(count, dtype=np.float64).repeat(2)
    steps = np.linspace(0, count - 1, (count - 1) * -(-_FINE_POINTS // count) + 1)
    return np.interp(steps, np.arange(count), side.values), steps


def shade_scores(
    chart: Chart, scores: Floats, label: str, *, is_pale: bool = False, has_boundary: bool = False
) -> None:
    """Zero is nearly white, and a pale map leaves the strongest colours to dots."""
    from matplotlib.colors import LinearSegmentedColormap

    shades = LinearSegmentedColormap.from_list("scores", [AGAINST, "0.96", FOR])
    reach = float(np.abs(chart.bulk(scores)).max()) or 1.0
    fine, end = chart.masked(chart.refined(scores)), reach * (1.4 if is_pale else 1)
    levels = np.linspace(-reach, reach, 21)
    image = chart.ax.contourf(
        *chart.grid, fine, levels, cmap=shades, vmin=-end, vmax=end, extend="both"
    )
    if has_boundary and fine.min() < 0 < fine.max():
        chart.ax.contour(*chart.grid, fine, [0], colors=INK, linewidths=1)
    chart.add_bar(image, label, ticks=round_marks(-reach, reach))


def shade_numbers(chart: Chart, values: Floats, label: str) -> None:
    low, high = chart.bulk(values)
    if high - low <= 1e-9 * abs(high):
        low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2
    fine, levels = chart.masked(chart.refined(values)), np.linspace(low, high, 25)
    image = chart.ax.contourf(*chart.grid, fine, levels, cmap="viridis", extend="both")
    chart.add_bar(image, label, ticks=round_marks(low, high))


def shade_angles(chart: Chart, angles: Floats, period: float) -> None:
    turned = chart.refined(np.exp(2j * np.pi * angles / period))
    fine = chart.masked(np.angle(turned) / (2 * np.pi) % 1 * period)
    image = _paint(chart, fine, cmap="twilight_shifted", vmin=0, vmax=period)
    dial = choose_dial("", "angle", period, None)
    bar = chart.add_bar(image, "Predicted angle")
    bar.set_ticks(period * np.array(dial.turns), labels=dial.labels)


def shade_classes(chart: Chart, scores: Floats, colours: list[Any], *, is_pale: bool) -> None:
    from matplotlib.colors import ListedColormap, to_rgba_array

    depth = 0.35 if is_pale else 0.75
    shades = ListedColormap(depth * to_rgba_array(colours) + (1 - depth))
    present = np.unique(scores.argmax(axis=2))
    winners = chart.masked(present[chart.refined(scores[:, :, present]).argmax(axis=2)])
    _paint(chart, winners, cmap=shades, vmin=-0.5, vmax=len(colours) - 0.5)


def _paint(chart: Chart, fine: Any, **colours: Any) -> Any:
    """Each cell takes the value at its first corner."""
    chart.ax.grid(False)
    return chart.ax.pcolormesh(*chart.grid, fine[:-1, :-1], rasterized=True, **colours)


def draw_term(ax: Any, surface: Surface, shown: Any, dials: dict[str, str]) -> None:
    """A surface's own term, for one class, as a panel among the curves."""
    chart = Chart(ax, surface, dials)
    scores = np.atleast_3d(surface.scores)[:, :, surface.classes.index(shown)]
    shade_scores(chart, scores, "")
    chart.mark_sides()
    ax.set(xlabel="", ylabel="")  # the title names them
    ax.tick_params(labelsize="x-small")
