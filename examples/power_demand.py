"""A forecast of electricity demand, and what drives it. The data is generated."""

import numpy as np
import pandas as pd
from matplotlib import pyplot

from circlearn import DirectionalRegressor, plot

# Two peaks a day, less at weekends, heating in the cold, and cooling on hot afternoons.
rng = np.random.default_rng(0)
time = pd.date_range("2023-01-01", "2024-06-30", freq="h")
hour, day = time.hour.to_numpy(), time.day_of_year.to_numpy()
weather = np.convolve(rng.normal(size=len(time)), np.ones(48), "same") / 2
temperature = 13 - 10 * np.cos((day - 20) * 2 * np.pi / 365) + weather
peaks = 60 * np.exp(-(((hour - 8) / 2) ** 2)) + 100 * np.exp(-(((hour - 19) / 3) ** 2))
heating = 7 * np.maximum(14 - temperature, 0)
cooling = 8 * np.maximum(temperature - 20, 0) * (1 + np.cos((hour - 15) * np.pi / 12))
demand = 400 + peaks - 50 * (time.day_of_week >= 5) + heating + cooling
demand += rng.normal(0, 15, len(time))
X = pd.DataFrame({"time": time, "temperature": temperature})

# A timestamp gives its day, week and year by itself.
is_past = time < "2024-04-01"
model = DirectionalRegressor().fit(X[is_past], demand[is_past])

error = np.abs(model.predict(X[~is_past]) - demand[~is_past]).mean()
last_week_error = np.abs(np.roll(demand, 7 * 24) - demand)[~is_past].mean()
print(f"Mean error: {error:.0f} MW, against {last_week_error:.0f} MW for the same hour last week.")
print("Strongest interaction:", model.interactions_[0])

plot.effects(model, X)
pyplot.show()
