"""Learning vector quantization on real vectors, complex vectors and series."""

from .euclidean import GLVQ, LVQ1
from .fourier import FourierGMLVQ
from .gmlvq import GMLVQ
from .transformers import ChebyshevTransformer, FourierTransformer

__all__ = ["GLVQ", "GMLVQ", "LVQ1", "ChebyshevTransformer", "FourierGMLVQ", "FourierTransformer"]
