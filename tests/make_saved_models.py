"""Saves one small model of each kind, with its outputs, for later releases to open.

Run `python tests/make_saved_models.py` after adding an estimator or raising the format number. It
writes only the files that are missing: those already there stand for what users have on disk.
"""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone

from circlearn import AngleRegressor, DirectionalClassifier, DirectionalRegressor
from circlearn.base.estimator import FORMAT
from estimators import ALL, TABULAR, calls, make, mixed_rows
from mixed_table import PERIODS
from primal_cases import make_rows
from switched_rows import PERIODS as SWITCH_PERIODS
from switched_rows import make_switch

FOLDER = Path(__file__).parent / "saved_models"
# The usual rows are too few to grow trees on.
WITH_TREES = {
    "regressor.trees": DirectionalRegressor(SWITCH_PERIODS),
    "regressor.poisson": DirectionalRegressor(SWITCH_PERIODS, loss="poisson"),
    "regressor.quantile": DirectionalRegressor(SWITCH_PERIODS, loss="quantile"),
    "classifier.trees": DirectionalClassifier(SWITCH_PERIODS),
    "angle.trees": AngleRegressor(SWITCH_PERIODS, target_period=(5, "unchecked")),
}
KINDS = [*ALL, *WITH_TREES]


def example_rows(name):
    if name in WITH_TREES:
        X, is_on, _ = make_switch(300)
        return X, is_on * (1.0 if name.startswith("regressor") else 1 + (X[:, 3] > 0))
    if name in TABULAR:
        return mixed_rows(name, classes=3, rows=45)
    X, y = make_rows(120, classes=3)
    return X.reshape(60, 8), y[::2]


def fit_example(name):
    """A fitted model and a few rows for it. A table is a dict of arrays, to keep pandas out."""
    X, y = example_rows(name)
    if name in WITH_TREES:
        return clone(WITH_TREES[name]).fit(X, y), X[:12]
    if name not in TABULAR:
        return make(name).fit(X, y), X[:12]
    columns = {title: np.asarray(column) for title, column in X[:12].items()}
    return make(name, periods=PERIODS).fit(X, y), columns


def all_outputs(model, rows):
    X = pd.DataFrame(rows).astype({"site": "category"}) if isinstance(rows, dict) else rows
    return {call.__name__: call(X) for call in calls(model)}


def main():
    for name in KINDS:
        path = FOLDER / f"format_{FORMAT}" / f"{name}.pkl"
        if not path.exists():
            model, rows = fit_example(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps((model, rows, all_outputs(model, rows))))


if __name__ == "__main__":
    main()
