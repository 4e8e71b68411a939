"""A protein's secondary structure from its backbone angles. The data is generated."""

import numpy as np
import pandas as pd
from matplotlib import pyplot
from sklearn.model_selection import train_test_split

from circlearn import DirectionalClassifier, plot

# Rough regions of the Ramachandran plot. That of the sheets runs over the edge at psi = 180.
REGIONS = [  # structure, (phi, psi), spread in degrees, residues
    ("helix", (-63, -43), 10, 1400),
    ("sheet", (-125, 150), 22, 1000),
    ("coil", (-70, 145), 18, 700),
    ("coil", (-90, 0), 22, 600),
    ("coil", (60, 35), 16, 300),
]
rng = np.random.default_rng(0)
angles = np.vstack([rng.normal(centre, spread, (n, 2)) for _, centre, spread, n in REGIONS])
X = pd.DataFrame((angles + 180) % 360 - 180, columns=["phi", "psi"])
y = np.concatenate([[structure] * n for structure, _, _, n in REGIONS])

X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
model = DirectionalClassifier(periods=360).fit(X_train, y_train)

accuracy = model.score(X_test, y_test)
across_the_edge = model.predict(pd.DataFrame({"phi": [-125, -125], "psi": [179, -179]}))
print(f"Accuracy: {accuracy:.0%}. At psi = 179 and -179: {across_the_edge}.")

plot.decision_map(model, X_test, y_test)
pyplot.show()
