"""The marks round a period: a compass, a clock, a week, a calendar, or plain numbers."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..base import check_choice
from ..columns.words import is_axial


class Dial(NamedTuple):
    turns: Sequence[float]
    labels: Sequence[str]


def _even(labels: Sequence[str], shift: float = 0.0) -> Dial:
    return Dial([(step + shift) / len(labels) for step in range(len(labels))], labels)


_MONTH_DAYS = np.array([31, 28.25, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_DIALS = {
    "compass": _even(["N", "NE", "E", "SE", "S", "SW", "W", "NW"]),
    "clock": _even([f"{hour:02}:00" for hour in range(0, 24, 3)]),
    # A day's or a month's name stands at its middle.
    "week": _even(["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"], 0.5),
    "calendar": Dial(((_MONTH_DAYS.cumsum() - _MONTH_DAYS / 2) / 365.25).tolist(), _MONTHS),
    "degrees": _even([f"{angle}°" for angle in range(0, 360, 45)]),
    "radians": _even(["0", "π/2", "π", "3π/2"]),
}
_OF_KIND = {"day": "clock", "week": "week", "year": "calendar"}
_OF_PERIOD = {24: "clock", 360: "degrees", math.tau: "radians"}
_BEARING = re.compile(r"wind|dir|bearing|heading|azimuth|aspect|course", re.IGNORECASE)


def check_dials(dials: Any, names: Sequence[str]) -> dict[str, str]:
    if dials is None:
        return {}
    if not isinstance(dials, Mapping) or not set(dials) <= set(names):
        raise ValueError(f"dials must be a dict with keys among {list(names)}; got {dials!r}.")
    choices = [*_DIALS, "numbers"]
    return {name: check_choice(f"dials[{name!r}]", dial, choices) for name, dial in dials.items()}


def choose_dial(name: str, kind: str, period: float, asked: str | None, start: float = 0) -> Dial:
    """The marks for the turn from `start`, which is 0 or -½."""
    style = asked or _usual_style(name, kind, period)
    if style == "numbers":
        # Twelve months or seven days get a mark each, and 180° or 100 m round numbers.
        steps = (count for count in (12, 8, 10, 7, 6, 5, 9, 11, 3) if period % count == 0)
        dial = _even([""] * next(steps, 4))
    else:
        dial = _DIALS[style]
    turns = [(turn - start) % 1 + start for turn in dial.turns]
    if style == "numbers":
        return Dial(turns, [f"{turn * period:g}" for turn in turns])
    if style == "degrees":
        return Dial(turns, [f"{turn * 360:g}°" for turn in turns])
    if style == "radians" and start:
        return Dial(turns, ["0", "π/2", "-π", "-π/2"])
    return Dial(turns, dial.labels)


def _usual_style(name: str, kind: str, period: float) -> str:
    if kind in _OF_KIND:
        return _OF_KIND[kind]
    if (kind == "compass" and not is_axial(period)) or (period == 360 and _BEARING.search(name)):
        return "compass"
    return "calendar" if 365 <= period <= 366 else _OF_PERIOD.get(period, "numbers")


def is_direction(name: str, kind: str, period: float, asked: str | None) -> bool:
    return (asked or _usual_style(name, kind, period)) in ("compass", "degrees", "radians")


def name_angle(turn: float, period: float) -> str:
    """A target's angle, by its dial's mark if it has one."""
    marks = dict(zip(*choose_dial("", "angle", period, None), strict=True))
    return marks.get(turn, f"{turn * period:g}")


def mark_dial(ax: Any, dial: Dial) -> None:
    """On polar axes: zero is at the top and values run clockwise."""
    ax.set_theta_zero_location("N")
    ax.set_theta_direction(-1)
    ax.set_xticks(2 * np.pi * (np.array(dial.turns) % 1), [as_signed(text) for text in dial.labels])
    # matplotlib would draw the rings' numbers beneath the picture, and beside their rings.
    ax.tick_params(axis="x", labelsize="small", pad=4)
    ax.tick_params(axis="y", labelleft=False)
    ax.spines["polar"].set_color("0.7")


def number_rings(ax: Any, dial: Dial) -> None:
    plate = {"facecolor": "white", "edgecolor": "none", "alpha": 0.7, "pad": 0.6}
    for mark in ax.get_yticks():
        place = np.pi * sum(dial.turns[:2]), mark
        ax.text(*place, f"{mark:g}", size="x-small", ha="center", va="center", bbox=plate)


def as_signed(label: str) -> str:
    """Round a dial, the two ends of a signed angle are one place."""
    return {"-180°": "±180°", "-π": "±π"}.get(label, label)
