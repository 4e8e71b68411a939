"""Angles written as text: compass points, numbers, clock times, weekdays and months."""

import math
import re
from collections.abc import Collection
from typing import Any

_POINTS = (
    *("n", "nne", "ne", "ene", "e", "ese", "se", "sse"),
    *("s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw"),
)
_TURNS = {point: position / len(_POINTS) for position, point in enumerate(_POINTS)}
_GAPS = {"", "-", "n/a", "#n/a", "na", "nan", "none", "null"}
_NO_DIRECTION = _GAPS | {"calm", "cv", "var", "variable", "vrb"}
_SPELLED_OUT = re.compile(r"(?<=n)orth|(?<=e)ast|(?<=s)outh|(?<=w)est|[\s_-]")

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
# Each name and its abbreviations, with its period and the number that pandas gives it.
_CALENDAR = {
    name[:length]: (len(names), number)
    for names, first in ((_WEEKDAYS, 0), (_MONTHS, 1))
    for number, name in enumerate(names, first)
    for length in range(3, len(name) + 1)
}

_ANGLE = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*(°|º|deg|degrees)?")
_DEGREE = {360.0: 1.0, 180.0: 1.0, math.tau: math.pi / 180, math.pi: math.pi / 180}
_CLOCK = re.compile(r"(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?\s*(?:([ap])\.?m\.?)?")
# The seconds in one unit, for the periods that are a day in hours, minutes or seconds.
CLOCK_UNITS = {24.0: 3600.0, 1440.0: 60.0, 86400.0: 1.0}

_PLAIN_NUMBER = re.compile(r"[+-]?[0-9]*\.?[0-9]+")
_LIKE_NUMBER = re.compile(
    r"[-+(<>$€£ ]*[.,]?\d[\d.,'\s]*(e[+-]?\d+)?[-)%°$€£ ]*|[+-]?inf"
    r"|-?\d+([.,]\d+ ?[a-zµ°/]{1,5}| ?°[cf])"  # with a unit
)
_MONTH = "(" + "|".join(name[:3] for name in _MONTHS) + r")[a-z]*\.?"
_LIKE_TIME = re.compile(
    rf"([a-z]+,? )?(\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}(?![\d.-])|\d\d?[ -]{_MONTH}[ ,-]+\d\d"
    rf"|{_MONTH} \d\d?,? \d{{4}})|\d\d?:\d\d|(19|20)\d\d-[01]\d$|\d{{8}}t\d{{4}}"
)


def is_axial(period: float) -> bool:
    """Whether opposite directions are the same."""
    return period in (180, math.pi)


def point_of(label: Any) -> float | None:
    """The fraction of a turn from north for "NNE" or "north-north-east"; None for anything else."""
    return _TURNS.get(_SPELLED_OUT.sub("", label.lower())) if isinstance(label, str) else None


def _tidy(label: Any) -> str:
    return str(label).strip().lower().replace("−", "-")


def is_weekday(label: Any) -> bool:
    return _CALENDAR.get(_tidy(label).removesuffix("."), (None,))[0] == len(_WEEKDAYS)


def clock_seconds(label: Any) -> float | None:
    """Seconds since midnight for "06:30" or "6:30:15 pm", NaN for a gap, otherwise None."""
    if (text := _tidy(label)) in _GAPS:
        return math.nan
    if not (match := _CLOCK.fullmatch(text)) or int(match[1]) > (12 if match[4] else 24):
        return None
    hours = int(match[1]) % 12 + 12 * (match[4] == "p") if match[4] else int(match[1])
    return 3600 * hours + 60 * int(match[2]) + float(match[3] or 0)


def angle_of(label: Any, period: float) -> float | None:
    """One cell of a periodic column, in the column's own units; None if it cannot be read."""
    if not isinstance(label, str):
        return math.nan if label is None else float(label)
    if (text := _tidy(label)) in _NO_DIRECTION:
        return math.nan
    if match := _ANGLE.fullmatch(text):  # reports put "VRB" among degrees, which makes all text
        unit = _DEGREE.get(period) if match[2] else 1.0
        return None if unit is None else float(match[1]) * unit
    if (point := point_of(text)) is not None:
        return point * period * (2 if is_axial(period) else 1)
    if period in CLOCK_UNITS and (seconds := clock_seconds(text)) is not None:
        return seconds / CLOCK_UNITS[period]
    own_period, number = _CALENDAR.get(text.removesuffix("."), (None, None))
    return number if own_period == period else None


def unreadable_angle(label: str, period: float, column: str) -> ValueError:
    text = _tidy(label)
    needed = _CALENDAR[text][0] if text in _CALENDAR else 24 if _CLOCK.fullmatch(text) else None
    needed = 360 if _ANGLE.fullmatch(text) else needed
    if needed is not None and needed != period:
        advice = f"which needs the period {needed}."
    elif needed is None and _LIKE_TIME.match(text):
        advice = "which looks like a date. Parse the column, and give it 'day', 'week' or 'year'."
    else:
        advice = (
            "which is not a number such as 22.5, a compass point (N, NNE, ...), a time such as "
            "06:30, or an English weekday or month. Correct it or set it to missing. For other "
            "names, use an ordered category with as many levels as the period."
        )
    return ValueError(f"Column {column} has the period {period:g}, but holds {label!r}, {advice}")


def refuse_disguised(labels: Collection[Any], column: str) -> None:
    """Refuse text without a period that is mostly numbers, times or compass points."""
    texts = {label: text for label in labels if (text := _tidy(label)) not in _NO_DIRECTION}
    numbers = {label for label, text in texts.items() if _LIKE_NUMBER.fullmatch(text)}
    times = {label for label, text in texts.items() if _LIKE_TIME.match(text)}
    points = {label for label, text in texts.items() if point_of(text) is not None}
    if times and 2 * len(times) >= len(texts):
        examples, what = times, "dates or times"
        fix = "Parse it, as pandas.to_datetime does, or give clock times the period 24"
    elif numbers and 2 * len(numbers) >= len(texts):
        # One stray word turns a whole column of numbers into text, so that word is the one to show.
        unparsed = {label for label in labels if not _PLAIN_NUMBER.fullmatch(str(label))}
        examples, what = (unparsed - numbers) or unparsed or numbers, "numbers"
        fix = (
            "Parse it (read_csv takes decimal=',' for decimal commas, and na_values or null_values "
            "for marks of a gap)"
        )
    elif 2 * len(points) > len(texts) and set(texts.values()) != {"n"}:  # a lone "N" is a no
        examples, what, fix = points, "compass points", "Give it the period 360"
    else:
        return
    raise ValueError(
        f"Column {column} holds text, such as {min(map(str, examples))!r}, and seems to be {what}. "
        f"{fix}. If it names groups, cast it to 'category'."
    )
