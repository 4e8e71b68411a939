"""Where will the wind blow from in six hours? The data is circlearn's embedded weather table."""

import numpy as np
from matplotlib import pyplot

from circlearn import AngleRegressor
from circlearn.datasets import load_weather
from circlearn.metrics import angular_error

# The table has a row for each of three airports. Keep one an hour, and look six hours ahead.
weather = load_weather(as_frame=True)
hours = 24 * weather.data["day_of_year"] + weather.data["hour"]
now = weather.data.set_index(hours).groupby(level=0).first().reindex(range(365 * 24))
now["pressure_change"] = now["pressure"].diff(3)
later = now["wind_dir"].shift(-6)
is_known = later.notna() & now["wind_dir"].notna()
X, y = now[is_known], later[is_known]

is_past = X["day_of_year"] < 300
model = AngleRegressor(weather.periods).fit(X[is_past], y[is_past])

X, y = X[~is_past], y[~is_past]
forecast = model.predict(X)
start, end = model.predict_interval(X, coverage=0.8).T
width = (end - start) % 360
error = angular_error(y, forecast, period=360)
no_change_error = angular_error(y, X["wind_dir"], period=360)
coverage = np.mean((y - start) % 360 <= width)
print(f"Mean error: {error:.0f}°, against {no_change_error:.0f}° for a wind that stays as it is.")
print(f"The 80% arcs are {width.mean():.0f}° wide on average, and hold {coverage:.0%} of winds.")

# An arc that passes north is drawn twice: once off the top, and once off the bottom.
days, shown = (X.index + 6) / 24, slice(150)
_, ax = pyplot.subplots(figsize=(9, 4), layout="constrained")
for turn, label in (0, "80% arc"), (-360, ""):
    low = start[shown] + turn
    ax.vlines(days[shown], low, low + width[shown], color="lightsteelblue", lw=3, label=label)
ax.plot(days[shown], forecast[shown], ".", label="forecast")
ax.plot(days[shown], y.iloc[shown], "k+", label="observed")
ax.set(xlabel="day of the year", ylabel="wind from", ylim=(0, 360))
ax.set_yticks([0, 90, 180, 270, 360], list("NESWN"))
ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
pyplot.show()
