"""What every plot shares: matplotlib on demand, colours, axes, and text drawn as it was typed."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Sequence

    from matplotlib.artist import Artist
    from matplotlib.axes import Axes


FOR, AGAINST, DATA, INK = "#2a7ab9", "#e08a2e", "#b4b9c0", "#23272e"


class Panel(NamedTuple):
    """Its size, and the room within that for labels, in inches."""

    width: float
    height: float
    left: float
    right: float
    top: float
    bottom: float


_PANEL = Panel(3.7, 2.8, left=0.85, right=0.15, top=0.35, bottom=0.6)


def pyplot() -> Any:
    try:
        import matplotlib.pyplot
    except ImportError as error:
        raise ImportError(
            "circlearn.plot needs matplotlib. Install it with: pip install matplotlib"
        ) from error
    return matplotlib.pyplot


def literal(text: object) -> str:
    """A user's name for something, escaped so that matplotlib does not read it as mathematics."""
    return str(text).replace("$", r"\$")


def class_colour(position: int) -> Any:
    """The style's first ten colours, then pale and strong ones in turn."""
    if position < 10:
        return f"C{position}"
    return pyplot().get_cmap("tab20")(2 * (position % 10) + position // 10 % 2)


def class_colours(shown: list[Any], classes: list[Any]) -> list[Any]:
    """A class keeps its colour from plot to plot, while there are colours enough."""
    order = classes if len(classes) <= 10 else shown
    if len(order) <= 10:
        return [class_colour(order.index(name)) for name in shown]
    return list(pyplot().colormaps["turbo"](np.linspace(0.03, 0.97, len(shown))))


def one_axes(ax: Axes | None, *, fit_labels: bool = True) -> Axes:
    """The given axes, or those of a new figure. Plain numbers fit matplotlib's usual margins."""
    if ax is None:
        _, ax = pyplot().subplots(layout="constrained" if fit_labels else None)
    return ax


def grid_shape(count: int) -> tuple[int, int]:
    """Rows and columns for this many panels, at most four across."""
    rows = -(-count // 4)
    return rows, -(-count // rows)


def measure_grid(
    panel: Panel,
    rows: int,
    columns: int,
    header: float = 0.0,
    footer: float = 0.0,
    least_width: float = 0.0,
) -> tuple[tuple[float, float], dict[str, float]]:
    """A figure's size and its grid's spacing. Fitting them to the labels is far slower."""
    width, height = max(panel.width * columns, least_width), panel.height * rows + header + footer
    spare = (width - panel.width * columns) / 2
    across, up = panel.left + panel.right, panel.top + panel.bottom
    return (width, height), {
        "left": (spare + panel.left) / width,
        "right": 1 - (spare + panel.right) / width,
        "bottom": (footer + panel.bottom) / height,
        "top": 1 - (header + panel.top) / height,
        "wspace": across / (panel.width - across),
        "hspace": up / (panel.height - up),
    }


def panels(axes: Any, count: int, **options: Any) -> list[Axes]:
    """The `count` given axes as a list, or a new grid; `options` go to `pyplot.subplots`."""
    if axes is not None:
        given = list(np.ravel(axes))
        if len(given) < count:
            raise ValueError(f"This plot has {count} panels; got {len(given)} axes.")
        return given[:count]
    rows, columns = grid_shape(count)
    size, spacing = measure_grid(_PANEL, rows, columns)
    _, grid = pyplot().subplots(
        rows, columns, squeeze=False, figsize=size, gridspec_kw=spacing, **options
    )
    for spare in grid.flat[count:]:
        spare.remove()
    return list(grid.flat[:count])


def legend(ax: Axes, handles: Sequence[Artist], names: Any, **options: Any) -> None:
    """A legend of users' names, with those that start with an underscore kept."""
    drawn = ax.legend(handles, ["name"] * len(handles), **options)
    for text, name in zip(drawn.get_texts(), names, strict=True):
        text.set_text(literal(name))


def add_bars(ax: Axes, centres: Any, width: float, bottoms: Any, tops: Any, colour: Any) -> None:
    """As `Axes.bar`, but as one artist, which lays out and draws many times as fast."""
    from matplotlib.collections import PolyCollection

    steps = np.linspace(-width / 2, width / 2, 5)  # enough for an edge to follow a dial's rim
    corners = np.empty((len(centres), 2 * len(steps), 2))
    corners[:, :, 0] = np.add.outer(centres, np.append(steps, steps[::-1]))
    corners[:, : len(steps), 1] = np.reshape(bottoms, (-1, 1))
    corners[:, len(steps) :, 1] = np.reshape(tops, (-1, 1))
    ax.add_collection(PolyCollection(list(corners), facecolors=colour, linewidths=0))
    ax.autoscale_view()


def round_marks(low: float, high: float, most: int = 6) -> list[float]:
    from matplotlib.ticker import MaxNLocator

    marks = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high)
    return [mark for mark in marks if low <= mark <= high]


def name_categories(axis: Any, values: Any, *, is_across: bool) -> None:
    """At 0, 1, 2 and so on. Long names lose their middle, and are slanted if they would collide."""
    names = list(map(str, values))
    labels = [name if len(name) <= 16 else f"{name[:8]}…{name[-7:]}" for name in names]
    if len(set(labels)) < len(set(names)):
        labels = [name[:40] for name in names]
    slant = {"rotation": 60, "size": "x-small", "ha": "right", "rotation_mode": "anchor"}
    is_crowded = is_across and len(labels) * max(map(len, labels), default=0) > 28
    axis.set_ticks(range(len(labels)), list(map(literal, labels)), **(slant if is_crowded else {}))
