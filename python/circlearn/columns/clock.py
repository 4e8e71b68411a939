"""Times as seconds on a wall clock, and the cycles that they run through."""

import re
from bisect import bisect_left
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from .._core import columns as core
from ..base import Floats

DAY = 86400.0
# A midnight, a Monday and a first of January, so every cycle starts at zero seconds.
ORIGIN = datetime(2001, 1, 1)
# Stands for a zone that cannot be stored: it has no name, or it differs from row to row.
UNNAMED_ZONE = "unnamed"

_EPOCH_SECONDS = ORIGIN.replace(tzinfo=UTC).timestamp()
_TICKS_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
# No zone has changed its clocks twice within this time.
_STEADY_SECONDS = 3 * DAY
# A little inside the years 1 to 9999, which are all that `datetime` can hold.
_EARLIEST, _LATEST = -730_000 * DAY, 2_900_000 * DAY


class Cycle(NamedTuple):
    seconds: float
    period: float  # as reported: hours for the day, days for the others


CYCLES = {
    "day": Cycle(DAY, 24.0),
    "week": Cycle(7 * DAY, 7.0),
    "year": Cycle(core.CALENDAR_YEAR, 365.25),
}
CYCLES_OF_KIND = {
    "timestamp": ("day", "week", "year"),
    "date": ("week", "year"),
    "span": ("year",),
    "time": ("day",),
    "duration": ("day", "week"),
}


def count_seconds(times: NDArray[Any]) -> Floats:
    """Seconds since ORIGIN for datetime64, or in all for timedelta64; NaT gives NaN."""
    unit, step = np.datetime_data(times.dtype)
    if unit not in _TICKS_PER_SECOND or step != 1 or not times.dtype.isnative:
        times, unit = times.astype(f"{times.dtype.kind}8[s]"), "s"
    seconds: Floats = times.view(np.int64) / _TICKS_PER_SECOND[unit]
    if times.dtype.kind == "M":
        seconds -= _EPOCH_SECONDS
    seconds[np.isnat(times)] = np.nan
    return seconds


def month_of(seconds: Floats) -> Floats:
    """From 1 to 12, for seconds since ORIGIN."""
    times = np.datetime64(ORIGIN, "s") + np.nan_to_num(seconds).astype(np.int64).astype("m8[s]")
    months = times.astype("M8[M]").astype(np.int64) % 12 + 1
    return np.asarray(np.where(np.isnan(seconds), np.nan, months))


def is_fixed_offset(zone_name: str) -> bool:
    """UTC itself does not count."""
    return zone_name.startswith(("UTC+", "UTC-")) and not zone_name.endswith("00:00")


def name_zone(zone: tzinfo | str) -> str:
    """An IANA name, or a fixed offset such as "UTC+08:00"."""
    if isinstance(zone, str):
        return f"UTC{zone}" if zone.startswith(("+", "-")) else zone
    if (offset := zone.utcoffset(None)) is not None:
        return str(timezone(offset))
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):  # zoneinfo, pytz
        return str(name)
    path = re.search(r"zoneinfo/(.+)'", repr(zone))  # dateutil
    return path[1] if path else UNNAMED_ZONE


def to_wall_clock(utc: Floats, zone_name: str) -> Floats:
    """What the zone's clocks showed at each instant."""
    if zone_name.startswith("UTC"):
        fixed = datetime.strptime(zone_name[3:] or "Z", "%z").utcoffset() or timedelta()
        return utc + fixed.total_seconds()
    zone = ZoneInfo(zone_name)

    def offset_at(seconds: float) -> float:
        # Not fromtimestamp, which Windows refuses before 1970.
        moment = (ORIGIN.replace(tzinfo=UTC) + timedelta(seconds=seconds)).astimezone(zone)
        return (moment.utcoffset() or timedelta()).total_seconds()

    def change_after(start: int, stop: int) -> int:
        before = offset_at(start)
        return start + bisect_left(range(start, stop), True, key=lambda at: offset_at(at) != before)

    # Asking the zone about every row would be slow; its offset changes only twice a year.
    probes = _probe_times(utc)
    if len(probes) == 0:
        return utc
    offsets = np.array([offset_at(probe) for probe in probes])
    changed = np.flatnonzero(np.diff(offsets)).tolist()
    # After a longer step between probes there are no rows, so the exact moment does not matter.
    changes = [
        change_after(probes[at], probes[at + 1])
        if probes[at + 1] - probes[at] == _STEADY_SECONDS
        else probes[at + 1]
        for at in changed
    ]
    in_force = offsets[[0, *(at + 1 for at in changed)]]
    passed = np.searchsorted(np.array(changes, dtype=float), utc, side="right")
    return np.asarray(utc + in_force.take(passed))


def _probe_times(utc: Floats) -> list[int]:
    """Sorted times such that every instant lies between two that are _STEADY_SECONDS apart."""
    steps = np.floor(np.clip(utc[~np.isnan(utc)], _EARLIEST, _LATEST) / _STEADY_SECONDS)
    if len(steps) and np.ptp(steps) < len(steps):
        steps = np.arange(steps.min(), steps.max() + 1)
    return list(map(int, np.union1d(steps, steps + 1) * _STEADY_SECONDS))
