"""What every plot shares: matplotlib on demand, axes, and text drawn as it was typed."""

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Sequence

    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

_PANEL_INCHES = (3.4, 2.5)


def pyplot() -> Any:
    try:
        import matplotlib.pyplot
    except ImportError as error:
        raise ImportError(
            "circlearn.plot needs matplotlib. Install it with: pip install 'circlearn[plot]'"
        ) from error
    return matplotlib.pyplot


def literal(text: object) -> str:
    """A user's name for something, escaped so that matplotlib does not read it as mathematics."""
    return str(text).replace("$", r"\$")


def one_axes(ax: "Axes | None", projection: str | None = None) -> "Axes":
    """The given axes, or those of a new figure."""
    if ax is None:
        _, ax = pyplot().subplots(layout="constrained", subplot_kw={"projection": projection})
    return ax


def panels(axes: Any, count: int, columns: int = 4, **options: Any) -> "list[Axes]":
    """The `count` given axes as a list, or a new grid; `options` go to `pyplot.subplots`."""
    if axes is not None:
        given = list(np.ravel(axes))
        if len(given) < count:
            raise ValueError(f"This plot has {count} panels; got {len(given)} axes.")
        return given[:count]
    rows = -(-count // columns)
    columns = -(-count // rows)
    size = (_PANEL_INCHES[0] * columns + 0.6, _PANEL_INCHES[1] * rows + 0.4)
    options = {"figsize": size, "layout": "constrained", **options}
    _, grid = pyplot().subplots(rows, columns, squeeze=False, **options)
    for spare in grid.flat[count:]:
        spare.remove()
    return list(grid.flat[:count])


def legend(ax: "Axes", handles: "Sequence[Artist]", names: Any, **options: Any) -> None:
    """A legend of users' names, with those that start with an underscore kept."""
    drawn = ax.legend(handles, ["name"] * len(handles), **options)
    for text, name in zip(drawn.get_texts(), names, strict=True):
        text.set_text(literal(name))
