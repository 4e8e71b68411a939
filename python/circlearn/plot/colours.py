"""The plots' colours."""

from typing import Any

import numpy as np

from .canvas import pyplot

FOR, AGAINST, DATA, INK = "#2a7ab9", "#e08a2e", "#b4b9c0", "#23272e"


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
