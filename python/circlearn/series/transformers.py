"""Series to the coefficients of a basis, and back."""

from contextlib import suppress
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.linalg import pinv
from numpy.polynomial.chebyshev import chebvander
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .. import _core
from ..base import Estimator, Floats, Job, all_or_nothing, check_choice, count_threads, public
from .arrays import BATCH_VALUES, Numbers, as_doubles, in_batches, in_double_precision
from .reading import read_array, read_like_training, read_training, require_finite, unusable_values
from .spectrum import Spectrum, read_coefficient_count

_VALUES_WORTH_SHARING = 2**16
_ALONE = Job(1)
_MAX_POLYNOMIALS, _MAX_BASIS_VALUES = 512, 2**23
# Up to this many coefficients, a product with their waves is 3 to 13 times as fast as the FFT.
_FEW_COEFFICIENTS, _MOST_WAVE_VALUES = 40, 2**18


def _job_for(array: Numbers) -> Job:
    return _ALONE if array.size < _VALUES_WORTH_SHARING else Job(count_threads(None))


def _product(rows: Numbers, matrix: Numbers) -> Numbers:
    """rows @ matrix, or OverflowError if that is not finite."""
    if rows.dtype == np.float64:
        return _core.layers.apply(rows, [(matrix, None)], None, _job_for(rows))

    def multiply(batch: Numbers) -> Numbers:
        if batch.dtype.kind == "c":
            return np.asarray(_product(batch.real, matrix) + 1j * _product(batch.imag, matrix))
        return _product(batch.astype(np.float64), matrix)

    return in_batches(multiply, rows, BATCH_VALUES // rows.shape[1] + 1)


def _has_few_waves(spectrum: Spectrum) -> bool:
    length, is_complex, count = spectrum
    return not is_complex and count <= _FEW_COEFFICIENTS and count * length <= _MOST_WAVE_VALUES


@lru_cache(maxsize=4)
def _inverse_waves(spectrum: Spectrum) -> Floats:
    """The matrix from the interleaved parts of coefficients to real series."""
    return spectrum.synthesize(np.eye(2 * spectrum.coefficients).view(np.complex128))


@lru_cache(maxsize=4)
def _waves(spectrum: Spectrum) -> Floats:
    """The matrix from real series to the interleaved parts of their coefficients."""
    return as_doubles(spectrum.pull_back(np.eye(spectrum.coefficients)).T)


class BasisTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """Both directions take one channel a row, and raise OverflowError unless all stays finite."""

    def _prepare(self, length: int) -> int:
        """Sets the fitted state, and returns the number of outputs for one channel."""
        raise NotImplementedError

    def _forward(self, series: Numbers) -> Numbers:
        raise NotImplementedError

    def _backward(self, coefficients: Numbers) -> Numbers:
        raise NotImplementedError

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        """Record the shape of the series.

        Parameters
        ----------
        X : array or list of series
            Of shape (cases, length) or (cases, channels, length), real or complex. Series of
            unequal length are stretched to one, and gaps are interpolated.
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted estimator.
        """
        read_training(self, X, series=True)
        channels, length = (1, *self.input_shape_)[-2:]
        self.n_features_out_ = self._prepare(length) * channels
        return self

    def transform(self, X: Any) -> Numbers:
        """Compute the coefficients.

        Parameters
        ----------
        X : array or list of series
            Series like those of training.

        Returns
        -------
        ndarray of shape (cases, n_features_out)
            One row for each case, channel after channel.
        """
        # Looking for gaps takes about as long as a few coefficients, so it waits for a NaN.
        for seek_gaps in (False, True):
            array = read_like_training(self, X, series=True, seek_gaps=seek_gaps).values
            with suppress(OverflowError):
                coefficients = self._forward(array.reshape(-1, array.shape[-1]))
                return coefficients.reshape(len(array), self.n_features_out_)
        raise unusable_values(array)

    def inverse_transform(self, X: Any) -> Numbers:
        """The series that have these coefficients and no others.

        Parameters
        ----------
        X : array of shape (cases, n_features_out)
            Coefficients, as from `transform`.

        Returns
        -------
        ndarray
            Series, shaped as at fit.
        """
        check_is_fitted(self, "input_shape_")
        array = read_array(X)
        if array.shape[1] != self.n_features_out_:
            raise ValueError(
                f"X has {array.shape[1]} coefficients; expected {self.n_features_out_}."
            )
        channels = (1, *self.input_shape_)[-2]
        try:
            series = self._backward(array.reshape(len(array) * channels, -1))
        except OverflowError:
            raise unusable_values(array) from None
        return series.reshape(len(array), *self.input_shape_)

    @property
    def _n_features_out(self) -> int:
        return int(self.n_features_out_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = tags.input_tags.allow_nan = True
        return tags

    def _migrate(self, old_format: int) -> None:
        super()._migrate(old_format)
        if old_format == 1 and hasattr(self, "input_shape_"):
            self.unequal_lengths_ = False


@public
class FourierTransformer(BasisTransformer):
    """The first Fourier coefficients of each series: cₖ = Σₜ xₜ exp(−2πi kt / length).

    They suit series that are periodic, or whose ends meet. Each channel is transformed by itself.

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
    n_coefficients_ : int
        The number kept.
    frequencies_ : ndarray
        Their frequencies, in cycles per series.

    See Also
    --------
    ChebyshevTransformer : A basis for series whose ends do not meet.
    FourierGMLVQ : A classifier that takes the series themselves.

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
        if _has_few_waves(spectrum := self._spectrum()):
            kept = _product(series, _waves(spectrum)).view(np.complex128)
        else:
            kept = in_batches(self._analyze, series, BATCH_VALUES // spectrum.length + 1)
        return kept if self.representation_ == "complex" else np.hstack([kept.real, kept.imag])

    def _backward(self, coefficients: Numbers) -> Numbers:
        is_plain = coefficients.dtype == np.complex128 and self.representation_ == "complex"
        if is_plain and _has_few_waves(spectrum := self._spectrum()):
            return _product(as_doubles(coefficients), _inverse_waves(spectrum))
        return in_batches(self._synthesize, coefficients, BATCH_VALUES // self.input_shape_[-1] + 1)

    def _analyze(self, series: Numbers) -> Numbers:
        spectrum, series = self._spectrum(), in_double_precision(series, self.complex_input_)
        bins = spectrum.analyze(series, _job_for(series).threads)
        return require_finite(np.ascontiguousarray(bins[:, spectrum.kept]))

    def _synthesize(self, coefficients: Numbers) -> Numbers:
        kept = require_finite(in_double_precision(coefficients, coefficients.dtype.kind == "c"))
        if self.representation_ == "concatenated":
            real, imaginary = np.split(kept, 2, axis=-1)
            kept = real + 1j * imaginary
        return self._spectrum().synthesize(kept, _job_for(kept).threads)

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
    n_coefficients_ : int
        The number fitted.
    basis_ : ndarray of shape (n_coefficients, length)
        The polynomials at the samples.

    See Also
    --------
    FourierTransformer : A basis for periodic series.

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
        self.basis_ = chebvander(np.linspace(-1, 1, length), self.n_coefficients_ - 1).T.copy()
        self.analysis_ = np.ascontiguousarray(pinv(self.basis_, length * np.finfo(np.float64).eps))
        return self.n_coefficients_

    def _forward(self, series: Numbers) -> Numbers:
        coefficients = _product(series, self.analysis_)
        return (
            coefficients.astype(np.complex128, copy=False) if self.complex_input_ else coefficients
        )

    def _backward(self, coefficients: Numbers) -> Numbers:
        return _product(coefficients, self.basis_)
