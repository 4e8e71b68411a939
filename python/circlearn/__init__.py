"""Models for data on circles: directions, times of day, dihedral angles, periodic series."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .additive.angle_regressor import AngleRegressor as AngleRegressor
    from .additive.classifier import DirectionalClassifier as DirectionalClassifier
    from .additive.regressor import DirectionalRegressor as DirectionalRegressor
    from .baselines.logistic import DirectionalLogisticRegression as DirectionalLogisticRegression
    from .baselines.mlp import DirectionalMLPClassifier as DirectionalMLPClassifier
    from .baselines.naive_bayes import VonMisesNB as VonMisesNB
    from .columns.encoder import CircularEncoder as CircularEncoder
    from .kernels.gram import kernel_matrix as kernel_matrix
    from .lvq.euclidean import GLVQ as GLVQ
    from .lvq.euclidean import LVQ1 as LVQ1
    from .lvq.fourier import FourierGMLVQ as FourierGMLVQ
    from .lvq.gmlvq import GMLVQ as GMLVQ
    from .search.estimator import DirectionalSVCCV as DirectionalSVCCV
    from .series.transformers import ChebyshevTransformer as ChebyshevTransformer
    from .series.transformers import FourierTransformer as FourierTransformer
    from .svm.asymmetric import AsymmetricKernelSVC as AsymmetricKernelSVC
    from .svm.directional import DirectionalSVC as DirectionalSVC
    from .svm.pegasos import PegasosSVC as PegasosSVC
    from .svm.wave import WaveSVC as WaveSVC

# Loaded on first use, so that a program pays only for the models it touches.
_HOMES = {
    "AngleRegressor": "additive.angle_regressor",
    "DirectionalClassifier": "additive.classifier",
    "DirectionalRegressor": "additive.regressor",
    "AsymmetricKernelSVC": "svm.asymmetric",
    "ChebyshevTransformer": "series.transformers",
    "CircularEncoder": "columns.encoder",
    "DirectionalLogisticRegression": "baselines.logistic",
    "DirectionalMLPClassifier": "baselines.mlp",
    "DirectionalSVC": "svm.directional",
    "DirectionalSVCCV": "search.estimator",
    "FourierGMLVQ": "lvq.fourier",
    "FourierTransformer": "series.transformers",
    "GLVQ": "lvq.euclidean",
    "GMLVQ": "lvq.gmlvq",
    "LVQ1": "lvq.euclidean",
    "PegasosSVC": "svm.pegasos",
    "VonMisesNB": "baselines.naive_bayes",
    "WaveSVC": "svm.wave",
    "kernel_matrix": "kernels.gram",
}
_SUBPACKAGES = ("dask", "datasets", "effects", "metrics", "plot")

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    try:
        if name in _SUBPACKAGES:
            return import_module(f".{name}", __name__)
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
    except ImportError as error:  # a missing extra must not break help() or hasattr()
        raise AttributeError(str(error)) from error
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBPACKAGES, "__version__"]
