"""Series to the coefficients of a basis, and back."""

from typing import Any, Self

import numpy as np
from numpy.polynomial.chebyshev import chebvander
from scipy.linalg import pinv
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from ..base import Estimator, Job, all_or_nothing, check_choice, count_threads, public
from ..base.layers import apply_layers
from .inputs import (
    in_batches,
    in_double_precision,
    read_array,
    read_like_training,
    read_training,
    require_fitted,
    unusable_values,
)
from .records import Numbers
from .spectrum import Spectrum, read_coefficient_count

_BATCH_VALUES = 2**20
_MAX_POLYNOMIALS, _MAX_BASIS_VALUES = 512, 2**23


class BasisTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    def _prepare(self, length: int) -> int:
        """Sets the fitted state, and returns the number of outputs for one channel."""
        raise NotImplementedError

    def _forward(self, series: Numbers) -> Numbers:
        raise NotImplementedError

    def _backward(self, coefficients: Numbers) -> Numbers:
        raise NotImplementedError

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        """Record the shape of X: (cases, length) or (cases, channels, length)."""
        read_training(self, X, channels=True)
        length = self.input_shape_[-1]
        self.n_features_out_ = self._prepare(length) * (self.n_features_in_ // length)
        return self

    def transform(self, X: Any) -> Numbers:
        """One row of coefficients for each case, channel after channel."""
        array = read_like_training(self, X, channels=True)

        def analyze(batch: Numbers) -> Numbers:
            series = in_double_precision(batch, self.complex_input_)
            coefficients = np.ascontiguousarray(self._forward(series.reshape(-1, series.shape[-1])))
            if not np.isfinite(coefficients.view(np.float64)).all():
                raise unusable_values(array)
            return coefficients.reshape(len(batch), self.n_features_out_)

        with np.errstate(over="ignore", invalid="ignore"):
            return in_batches(analyze, array, _BATCH_VALUES // array[0].size + 1)

    def inverse_transform(self, X: Any) -> Numbers:
        """The series that have these coefficients and no others, shaped as at fit."""
        require_fitted(self)
        array = read_array(X)
        if array.shape[1] != self.n_features_out_:
            raise ValueError(
                f"X has {array.shape[1]} coefficients; expected {self.n_features_out_}."
            )
        if not np.isfinite(array).all():
            raise unusable_values(array)
        array = in_double_precision(array, array.dtype.kind == "c")
        return self._backward(array.reshape(len(array), *self.input_shape_[:-1], -1))

    @property
    def _n_features_out(self) -> int:
        return int(self.n_features_out_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags


@public
class FourierTransformer(BasisTransformer):
    """The first Fourier coefficients of each series: cₖ = Σₜ xₜ exp(−2πi kt / length).

    Parameters
    ----------
    n_coefficients : int or "auto", default="auto"
        Frequencies 0 to n − 1 are kept; for complex series, 1 − n to n − 1 in that order.
        "auto" keeps all, and the inverse is then exact.
    representation : {"complex", "concatenated"}, default="complex"
        "concatenated" gives the real parts followed by the imaginary ones, for estimators that
        take no complex numbers.

    Attributes
    ----------
    n_coefficients_, frequencies_
        The number kept, and their frequencies in cycles per series.

    Examples
    --------
    >>> from circlearn import FourierTransformer
    >>> FourierTransformer(2).fit_transform([[1, 2, 1, 0]])
    array([[4.+0.j, 0.-2.j]])
    """

    def __init__(
        self, n_coefficients: int | str = "auto", *, representation: str = "complex"
    ) -> None:
        self.n_coefficients = n_coefficients
        self.representation = representation

    def _prepare(self, length: int) -> int:
        choices = ("complex", "concatenated")
        self.representation_ = check_choice("representation", self.representation, choices)
        most = length // 2 + 1
        self.n_coefficients_ = read_coefficient_count(self.n_coefficients, most, most, length)
        self.frequencies_ = self._spectrum().frequencies()
        return len(self.frequencies_) * (1 if self.representation_ == "complex" else 2)

    def _spectrum(self) -> Spectrum:
        return Spectrum(self.input_shape_[-1], self.complex_input_, self.n_coefficients_)

    def _forward(self, series: Numbers) -> Numbers:
        spectrum = self._spectrum()
        kept = spectrum.analyze(series)[:, spectrum.kept]
        return kept if self.representation_ == "complex" else np.hstack([kept.real, kept.imag])

    def _backward(self, coefficients: Numbers) -> Numbers:
        if self.representation_ == "concatenated":
            real, imaginary = np.split(coefficients, 2, axis=-1)
            coefficients = real + 1j * imaginary
        return self._spectrum().synthesize(coefficients)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if self.representation == "complex":
            tags.transformer_tags.preserves_dtype = []
        return tags


@public
class ChebyshevTransformer(BasisTransformer):
    """The least-squares fit xₜ ≈ Σₖ cₖ Tₖ(sₜ), with the samples sₜ evenly spaced on [−1, 1].

    Polynomials suit series whose ends do not meet, such as spectra.

    Parameters
    ----------
    n_coefficients : int or "auto", default="auto"
        Degrees 0 to n − 1 are fitted. "auto" is 2√length, up to which the fit is well conditioned.
        Beyond about 7√length even samples no longer determine the coefficients, and the smallest
        that fit are returned.

    Attributes
    ----------
    n_coefficients_
        The number fitted.
    basis_
        The polynomials at the samples: (coefficients, length).

    Examples
    --------
    >>> from circlearn import ChebyshevTransformer
    >>> ChebyshevTransformer(2).fit_transform([[1, 3, 5]]).round(9)
    array([[3., 2.]])
    """

    def __init__(self, n_coefficients: int | str = "auto") -> None:
        self.n_coefficients = n_coefficients

    def _prepare(self, length: int) -> int:
        most = min(length, _MAX_POLYNOMIALS, _MAX_BASIS_VALUES // length)
        automatic = int(2 * length**0.5)
        self.n_coefficients_ = read_coefficient_count(self.n_coefficients, automatic, most, length)
        self.basis_ = chebvander(np.linspace(-1, 1, length), self.n_coefficients_ - 1).T
        self.analysis_ = pinv(self.basis_)
        return self.n_coefficients_

    def _forward(self, series: Numbers) -> Numbers:
        if self.complex_input_:
            return np.asarray(series @ self.analysis_)
        layer = self.analysis_, np.zeros(self.n_coefficients_)
        return apply_layers(series, [layer], Job(count_threads(None)))

    def _backward(self, coefficients: Numbers) -> Numbers:
        return np.asarray(coefficients @ self.basis_)
