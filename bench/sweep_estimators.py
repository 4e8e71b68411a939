"""Each estimator of the sweep, beside the nearest thing that scikit-learn or LightGBM offers."""

from functools import partial
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from lightgbm import LGBMClassifier, LGBMRegressor
from numpy.polynomial import chebyshev
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NeighborhoodComponentsAnalysis
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC, LinearSVC

import circlearn as cl
from circlearn.base import count_threads

from .sweep_data import MILLION, cos_sin

SCORES = ("fit", "predict", "decision_function")
PROBABILITIES = (*SCORES, "predict_proba", "predict_log_proba")
DISTANCES = (*SCORES, "predict_proba")
BOTH_WAYS = ("fit_transform", "transform", "inverse_transform")
POLYNOMIALS = 6


class Peer(NamedTuple):
    name: str
    model: Any
    rows: int  # the most that it is given


class Subject(NamedTuple):
    name: str
    model: Any
    peer: Peer
    calls: tuple[str, ...] = SCORES
    rows: int = MILLION  # larger cases are left out
    target: str = "class"  # or "number" or "angle"

    @property
    def takes_series(self) -> bool:
        return not hasattr(self.model, "periods")


class ChebyshevByHand:
    """NumPy's least-squares fit, with scikit-learn's method names."""

    def fit(self, X: Any, y: Any = None) -> ChebyshevByHand:
        self.samples = np.linspace(-1, 1, X.shape[1])
        return self

    def fit_transform(self, X: Any) -> Any:
        return self.fit(X).transform(X)

    def transform(self, X: Any) -> Any:
        return chebyshev.chebfit(self.samples, np.asarray(X).T, POLYNOMIALS - 1).T

    def inverse_transform(self, X: Any) -> Any:
        return chebyshev.chebval(self.samples, X.T)


class BoostedAngle:
    """One regressor for the sine of an angle in degrees, and one for its cosine."""

    def fit(self, X: Any, y: Any) -> BoostedAngle:
        waves = (wave(np.radians(np.asarray(y))) for wave in (np.sin, np.cos))
        self.models = [LGBMRegressor(**_LIGHT).fit(X, wave) for wave in waves]
        return self

    def predict(self, X: Any) -> Any:
        return np.degrees(np.arctan2(*(model.predict(X) for model in self.models))) % 360

    predict_interval = predict


_LIGHT = {"verbose": -1, "n_jobs": count_threads(None)}
_wrapped = partial(FunctionTransformer, validate=True, check_inverse=False)
_SVC = Peer("SVC", SVC(), 3000)


def _self_tuning_models() -> list[Subject]:
    classes = Peer("LGBMClassifier", LGBMClassifier(**_LIGHT), MILLION)
    numbers = Peer("LGBMRegressor", LGBMRegressor(**_LIGHT), MILLION)
    angles = Peer("LGBMRegressor on the sine and the cosine", BoostedAngle(), MILLION)
    medians = Peer(
        "LGBMRegressor, quantile", LGBMRegressor(objective="quantile", alpha=0.5, **_LIGHT), 100_000
    )
    calls, median = ("fit", "predict"), cl.DirectionalRegressor(loss="quantile")
    return [
        Subject(
            "DirectionalClassifier", cl.DirectionalClassifier(), classes, (*calls, "predict_proba")
        ),
        Subject("DirectionalRegressor", cl.DirectionalRegressor(), numbers, calls, target="number"),
        Subject("DirectionalRegressor, median", median, medians, calls, 20_000, "number"),
        Subject(
            "AngleRegressor",
            cl.AngleRegressor(),
            angles,
            (*calls, "predict_interval"),
            target="angle",
        ),
    ]


def _support_vector_machines() -> list[Subject]:
    joint, Cs = partial(cl.DirectionalSVC, kernel="joint_von_mises"), [0.1, 1.0, 10.0]
    nystroem = Peer("Nystroem, LinearSVC", make_pipeline(Nystroem(), LinearSVC()), 5000)
    calibrated = Peer(
        "CalibratedClassifierCV(SVC)", CalibratedClassifierCV(SVC(), ensemble=False), 3000
    )
    search = cl.DirectionalSVCCV(kernels=["joint_von_mises"], kappas=["scale"], Cs=Cs, cv=3)
    grid = Peer("GridSearchCV(SVC), same grid", GridSearchCV(SVC(), {"C": Cs}, cv=3), 3000)
    sgd = Peer("SGDClassifier", SGDClassifier(random_state=0), 50_000)
    probable = cl.DirectionalSVC(probability=True)
    return [
        Subject("DirectionalSVC", cl.DirectionalSVC(), _SVC),
        Subject("DirectionalSVC, joint", joint(), _SVC, rows=20_000),
        Subject("DirectionalSVC, learned κ", joint(kappa="learn"), _SVC, SCORES[:2], 20_000),
        Subject("DirectionalSVC, 100 landmarks", joint(n_landmarks=100), nystroem),
        Subject("DirectionalSVC, probability", probable, calibrated, PROBABILITIES),
        Subject("DirectionalSVCCV", search, grid, ("fit", "predict"), rows=20_000),
        Subject("PegasosSVC", cl.PegasosSVC(), sgd, (*SCORES, "partial_fit")),
        Subject("WaveSVC", cl.WaveSVC(), _SVC),
        Subject("AsymmetricKernelSVC", cl.AsymmetricKernelSVC(), _SVC, rows=20_000),
    ]


def _baselines() -> list[Subject]:
    bayes = Peer("GaussianNB", GaussianNB(), 100_000)
    logistic = Peer("LogisticRegression", LogisticRegression(), 100_000)
    by_hand = Peer("NumPy in a FunctionTransformer", _wrapped(cos_sin), 100_000)
    layers: dict[str, Any] = {"hidden_layer_sizes": (256, 256), "max_iter": 2, "random_state": 0}
    network = Subject(
        "DirectionalMLPClassifier, 2 epochs",
        cl.DirectionalMLPClassifier(**layers),
        Peer("MLPClassifier", MLPClassifier(**layers), 3000),
        ("fit", "predict", "predict_proba"),
        rows=20_000,
    )
    regression = cl.DirectionalLogisticRegression()
    return [
        Subject("VonMisesNB", cl.VonMisesNB(), bayes, PROBABILITIES),
        Subject("DirectionalLogisticRegression", regression, logistic, PROBABILITIES),
        *([network] if find_spec("torch") else []),
        Subject("CircularEncoder", cl.CircularEncoder(), by_hand, BOTH_WAYS[:2]),
    ]


def _series_models() -> list[Subject]:
    learned_metric = make_pipeline(NeighborhoodComponentsAnalysis(), KNeighborsClassifier())
    neighbours = Peer("NeighborhoodComponentsAnalysis, k-NN", learned_metric, 2000)
    any_shift = cl.FourierGMLVQ(shift_invariant=True)
    pca = Peer("PCA", PCA(), MILLION)
    fft = FunctionTransformer(np.fft.rfft, np.fft.irfft, check_inverse=False)
    polynomials = Peer("NumPy's chebfit and chebval", ChebyshevByHand(), 20_000)
    return [
        Subject("LVQ1", cl.LVQ1(random_state=0), _SVC, DISTANCES, rows=20_000),
        Subject("GLVQ", cl.GLVQ(), _SVC, DISTANCES),
        Subject("GMLVQ", cl.GMLVQ(), neighbours, DISTANCES, rows=20_000),
        Subject("GMLVQ, as a transformer", cl.GMLVQ(max_iter=2), pca, ("transform",)),
        Subject("FourierGMLVQ", cl.FourierGMLVQ(), neighbours, DISTANCES, rows=20_000),
        Subject("FourierGMLVQ, any shift", any_shift, neighbours, SCORES[:2], rows=20_000),
        Subject(
            "FourierTransformer",
            cl.FourierTransformer(),
            Peer("NumPy's rfft and irfft, unchecked", fft, MILLION),
            BOTH_WAYS,
        ),
        Subject(
            "ChebyshevTransformer", cl.ChebyshevTransformer(POLYNOMIALS), polynomials, BOTH_WAYS
        ),
    ]


def subjects() -> list[Subject]:
    return [*_self_tuning_models(), *_support_vector_machines(), *_baselines(), *_series_models()]
