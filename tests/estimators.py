"""Every public estimator, set up for the four columns of `make_rows`, and how to run one."""

from importlib.util import find_spec

import numpy as np
import pytest
from sklearn.base import clone, is_classifier, is_regressor

import circlearn as cl
from mixed_table import mixed_table
from primal_cases import PERIODS

ESTIMATORS = {
    "newton": cl.DirectionalSVC(PERIODS, solver="newton"),
    "piecewise": cl.DirectionalSVC(PERIODS, linear_kernel="piecewise", solver="newton"),
    "smo": cl.DirectionalSVC(PERIODS, kernel="joint_von_mises"),
    "landmarks": cl.DirectionalSVC(PERIODS, kernel="joint_laplace", n_landmarks=40),
    "probability": cl.DirectionalSVC(PERIODS, probability=True),
    "search": cl.DirectionalSVCCV(PERIODS, kernels=["spline", "joint_laplace"], Cs=[1.0], cv=2),
    "pegasos": cl.PegasosSVC(PERIODS, alpha=1e-2),
    "wave": cl.WaveSVC(PERIODS, wave="asymmetric", max_iter=50),
    "asymmetric": cl.AsymmetricKernelSVC(PERIODS, max_iter=20),
    "bayes": cl.VonMisesNB(PERIODS),
    "logistic": cl.DirectionalLogisticRegression(PERIODS),
    "mlp": cl.DirectionalMLPClassifier(
        PERIODS, hidden_layer_sizes=16, learning_rate=0.05, max_iter=15, random_state=0
    ),
    "classifier": cl.DirectionalClassifier(PERIODS),
    "regressor": cl.DirectionalRegressor(PERIODS),
    "angle": cl.AngleRegressor(PERIODS, target_period=(7, "unchecked")),  # to take class numbers
    "encoder": cl.CircularEncoder(PERIODS, n_harmonics=2, scale="standard"),
    "lvq1": cl.LVQ1(scale="standard", random_state=0),
    "glvq": cl.GLVQ(scale="standard", max_iter=10),
    "gmlvq": cl.GMLVQ(2, scale="standard", max_iter=10),
    "fourier_gmlvq": cl.FourierGMLVQ(max_iter=10),
    "fourier": cl.FourierTransformer(),
    "chebyshev": cl.ChebyshevTransformer(),
}
ALL = list(ESTIMATORS)
CLASSIFIERS = [name for name in ALL if is_classifier(ESTIMATORS[name])]
REGRESSORS = [name for name in ALL if is_regressor(ESTIMATORS[name])]
SUPERVISED = CLASSIFIERS + REGRESSORS
SELF_TUNING = [name for name in ALL if hasattr(ESTIMATORS[name], "interactions")]
TABULAR = [name for name in ALL if hasattr(ESTIMATORS[name], "periods")]
TABULAR_CLASSIFIERS = [name for name in TABULAR if name in CLASSIFIERS]
THREADED = [name for name in ALL if hasattr(ESTIMATORS[name], "n_jobs")]
UNTRAINABLE = [] if find_spec("torch") else ["mlp"]


def each(names, but=()):
    """Run a test once for each name."""
    skip = pytest.mark.skip(reason="needs PyTorch")
    cases = [pytest.param(name, marks=[skip] * (name in UNTRAINABLE)) for name in names]
    return pytest.mark.parametrize("name", [case for case in cases if case.values[0] not in but])


def make(name, **options):
    """A fresh estimator, with those of the options that it has."""
    model = clone(ESTIMATORS[name])
    return model.set_params(**{key: options[key] for key in options.keys() & model.get_params()})


def make_exact(name, **options):
    """The same, with the convex solvers run until only rounding is left."""
    is_convex = isinstance(
        ESTIMATORS[name], cl.DirectionalSVC | cl.DirectionalSVCCV | cl.DirectionalLogisticRegression
    )
    return make(name, **options, **({"tol": 1e-10} if is_convex else {}))


def mixed_rows(name, **options):
    """`mixed_table`, whose labels are numbers for a regressor."""
    X, y = mixed_table(**options)
    return X, np.unique(y, return_inverse=True)[1] if name in REGRESSORS else y


def outputs(model, X):
    """A classifier's scores, a regressor's values, or a transformer's columns."""
    if isinstance(model, cl.AngleRegressor):  # as points of a circle, which has no ends
        angles = 2 * np.pi * model.predict(X) / model.period_
        return np.column_stack([np.cos(angles), np.sin(angles)])
    if is_regressor(model):
        return model.predict(X)
    return np.asarray(model.decision_function(X) if is_classifier(model) else model.transform(X))


def calls(model):
    """Each method that takes only X."""
    names = ["predict", "decision_function", "predict_proba", "predict_log_proba"]
    names += ["predict_interval", "transform"]
    return [getattr(model, name) for name in names if hasattr(model, name)]
