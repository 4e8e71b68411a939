"""Questions that a new user might ask of two weather files, as their publishers saved them."""

from pathlib import Path

import pandas as pd

from .tables import Frames

METHOD = """\
Dongsi's smog is PM2.5 over 150, from the wind's compass point and speed; three years train and the
fourth tests. New York's fog is visibility under a mile and its rain any precipitation, from the
wind's direction and speed; January to September train and the rest of the year tests. The last case
is PM2.5 over 75 at Dongsi, from a timestamp, the wind and the weather; one year trains and the next
three test."""
ONE_YEAR = "Dongsi, one year then three"


def _split(
    name: str, X: pd.DataFrame, label: pd.Series, is_early: pd.Series, direction: str
) -> Frames:
    y = label.to_numpy(int)
    return Frames(name, X[is_early], y[is_early], X[~is_early], y[~is_early], {direction: 360})


def load_cases(data: Path) -> list[Frames]:
    dongsi = pd.read_csv(data / "raw" / "beijing_dongsi.csv").dropna(subset="PM2.5")
    time = pd.to_datetime(dongsi[["year", "month", "day", "hour"]])
    weather = dongsi[["wd", "WSPM", "TEMP", "PRES", "DEWP", "RAIN"]].assign(time=time)
    york = pd.read_csv(data / "raw" / "nycflights13_weather.csv")
    wind, is_early = york[["wind_dir", "wind_speed"]], york["month"] <= 9
    particles = dongsi["PM2.5"]
    return [
        _split("Dongsi, smog", dongsi[["wd", "WSPM"]], particles > 150, time < "2016-03", "wd"),
        _split("New York, fog", wind, york["visib"] < 1, is_early, "wind_dir"),
        _split("New York, rain", wind, york["precip"] > 0, is_early, "wind_dir"),
        _split(ONE_YEAR, weather, particles > 75, time < "2014-03", "wd"),
    ]
