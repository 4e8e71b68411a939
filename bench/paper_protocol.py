"""Section 9 of the directional SVM paper: its ten models, their grids, and one scored split."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, train_test_split
from sklearn.multiclass import OneVsOneClassifier
from threadpoolctl import threadpool_limits

import circlearn
from circlearn.base import Floats

CS = np.logspace(-3, 3, 7).tolist()
KAPPAS = np.logspace(-3, 1, 5).tolist()
# The paper names these four choices, and gives values only for the depth.
NETWORK_GRID = {
    "hidden_layer_sizes": [(256,) * 3, (256,) * 4],
    "dropout": [0.1, 0.5],
    "alpha": [1e-4, 1e-2],
    "learning_rate": [1e-3, 1e-2],
}


def make_model(name: str, periods: dict[int, float], seed: int, epochs: int | None) -> Any:
    """The model inside its 3-fold search. A network given `epochs` is not tuned."""
    shared: dict[str, Any] = {"scale": "minmax", "class_weight": None, "n_jobs": 1}
    grid: dict[str, Any] = {"C": CS}
    model: Any
    if name == "vMNB":
        return circlearn.VonMisesNB(periods, n_jobs=1)
    if name == "dLR":
        model = OneVsOneClassifier(circlearn.DirectionalLogisticRegression(periods, **shared))
        grid = {"estimator__C": CS}
    elif name in ("rMLP", "dMLP"):
        given = periods if name == "dMLP" else None
        model = circlearn.DirectionalMLPClassifier(given, scale="minmax", random_state=seed)
        if epochs is not None:
            return model.set_params(max_iter=epochs)
        grid = NETWORK_GRID
    elif name in ("t-SVM", "a-SVM"):
        wave = "triangle" if name == "t-SVM" else "asymmetric"
        model = circlearn.WaveSVC(periods, wave=wave, init="random", random_state=seed, **shared)
    elif name == "A-SVM":
        model = circlearn.AsymmetricKernelSVC(periods, **shared)
    else:
        kernel = {"dRBF-SVM": "von_mises", "cos-SVM": "cosine", "T-SVM": "triangle"}[name]
        model = circlearn.DirectionalSVC(periods, kernel=kernel, **shared)
        if name == "dRBF-SVM":
            model.set_params(solver="newton")  # SMO crawls in the grid's corner, κ = 10
            grid["kappa"] = KAPPAS
    folds = StratifiedKFold(3, shuffle=True, random_state=seed)
    return GridSearchCV(model, grid, cv=folds, error_score="raise")


def score_split(
    name: str, X: Floats, y: NDArray[Any], periods: dict[int, float], seed: int, epochs: int | None
) -> tuple[float, float]:
    """Accuracy and macro F1, in percent, on a stratified fifth of the rows."""
    wrapped = X.copy()  # rMLP sees raw angles, within one period
    wrapped[:, list(periods)] %= list(periods.values())
    X_train, X_test, y_train, y_test = train_test_split(
        wrapped, y, test_size=0.2, stratify=y, random_state=seed
    )
    model = make_model(name, periods, seed, epochs)
    with threadpool_limits(1), warnings.catch_warnings(action="default"):
        predicted = model.fit(X_train, y_train).predict(X_test)
    return 100 * accuracy_score(y_test, predicted), 100 * f1_score(
        y_test, predicted, average="macro"
    )
