"""A fog alarm: how likely is fog, and in which winds? The data is generated."""

import numpy as np
import pandas as pd
from matplotlib import pyplot
from scipy.special import expit
from sklearn.metrics import precision_score, recall_score

from circlearn import DirectionalClassifier, plot

# Two years at a harbour. Fog comes with a light wind off the sea, to the north, and before dawn.
rng = np.random.default_rng(0)
time = pd.date_range("2023-01-01", "2024-12-31", freq="2h")
wind_dir, wind_speed = rng.uniform(0, 360, len(time)), rng.gamma(3, 2, len(time))
off_the_sea = np.exp(3 * np.cos(np.radians(wind_dir - 350)) - 3) * np.exp(-((wind_speed / 7) ** 2))
log_odds = 9 * off_the_sea + 1.5 * np.cos((time.hour.to_numpy() - 4) * np.pi / 12) - 5
fog = rng.random(len(time)) < expit(log_odds)
X = pd.DataFrame({"time": time, "wind_dir": wind_dir, "wind_speed": wind_speed})

# A timestamp gives its day, week and year by itself. Only the direction needs a period.
is_past = time < "2024-07-01"
model = DirectionalClassifier({"wind_dir": 360}).fit(X[is_past], fog[is_past])

# A missed fog costs three times as much as a false alarm, so sound it at one chance in four.
alarm = model.predict_proba(X[~is_past])[:, 1] > 1 / 4
recall, precision = recall_score(fog[~is_past], alarm), precision_score(fog[~is_past], alarm)
print(f"Fog in {fog.mean():.0%} of readings.")
print(f"The alarm catches {recall:.0%} of it, and is right {precision:.0%} of the time.")

plot.surface(model, X, ["wind_dir", "wind_speed"])
pyplot.show()
