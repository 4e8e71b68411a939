"""The few directions in which a model of many features trains, whitened within the classes.

With S the scatter within the classes and λ a shrinkage, the starting distance is xᴴ (S + λ)⁻¹ x. It
is kept on the class means and the leading principal axes of S, and dropped elsewhere.
"""

from typing import NamedTuple

import numpy as np
from numpy.linalg import eigh

from ..base import Floats, Job
from ..series.arrays import Numbers, as_doubles
from .records import Samples, split_fields, spread_evenly
from .scaling import class_means

_REAL_AXES, _COMPLEX_AXES = 40, 16
_MOST_CLASS_AXES = 128
_MOST_SCATTER_ROWS = 1000
# As a share of the total variance, over the root of the number of rows.
_SHRINKAGE = 0.012
_NEGLIGIBLE = 1e-9


def most_axes(classes: int, rank: int | None) -> int:
    return 2 * (min(classes, _MOST_CLASS_AXES) + (rank or 0)) + _REAL_AXES + _COMPLEX_AXES


class _Basis(NamedTuple):
    down: Numbers  # (features, axes)
    up: Numbers  # (axes, features); up @ down is the identity


class Subspace:
    """Complex and real features get a basis each, so that real features stay real."""

    def __init__(
        self, samples: Samples, pairs: int, count: float, rank: int | None, job: Job
    ) -> None:
        """`samples` are centred and stand for `count` rows."""
        self._whole_pairs = pairs
        means = class_means(samples, int(samples.labels.max()) + 1, job)
        rows, labels, weights = spread_evenly(samples, _MOST_SCATTER_ROWS)
        variance = float(np.einsum("i,ij,ij->", weights, rows, rows)) or 1.0
        shrinkage = _SHRINKAGE * variance / np.sqrt(count)
        residuals = (rows - means[labels]) * np.sqrt(weights)[:, None]
        fields = zip(split_fields(residuals, pairs), split_fields(means, pairs), strict=True)
        self._bases = [
            _whitened_basis(*field, max(axes, rank or 0), shrinkage)
            for field, axes in zip(fields, (_COMPLEX_AXES, _REAL_AXES), strict=True)
        ]
        self.pairs = len(self._bases[0].up)
        # Training expects a mean variance of 1.
        inside = self.enter(rows)
        spread = np.einsum("i,ij,ij->", weights, inside, inside) / (inside.shape[1] - self.pairs)
        unit = float(np.sqrt(spread)) or 1.0
        self._bases = [_Basis(down / unit, up * unit) for down, up in self._bases]

    def enter(self, rows: Floats) -> Floats:
        parts = zip(split_fields(rows, self._whole_pairs), self._bases, strict=True)
        return np.hstack([as_doubles(part @ basis.down) for part, basis in parts])

    def leave(self, rows: Floats) -> Floats:
        parts = zip(split_fields(rows, self.pairs), self._bases, strict=True)
        return np.hstack([as_doubles(part @ basis.up) for part, basis in parts])

    def leave_matrices(self, matrices: Numbers) -> Numbers:
        """A stack of Ωᵀ in the whole space, with a mean squared norm of 1."""
        paired, single = (basis.down for basis in self._bases)
        # Real numbers times complex ones, as one real product.
        whole = (single @ as_doubles(matrices[:, self.pairs :])).view(matrices.dtype)
        if self.pairs:
            whole = np.concatenate([paired @ matrices[:, : self.pairs], whole], axis=1)
        parts = as_doubles(whole).ravel()
        whole *= np.sqrt(len(whole) / (parts @ parts))
        return np.asarray(whole)


def _whitened_basis(residuals: Numbers, means: Numbers, axes: int, shrinkage: float) -> _Basis:
    if not means.shape[1]:
        return _Basis(means[:0], means[:0])
    variances, principal = _principal_axes(residuals, _NEGLIGIBLE * shrinkage)

    def whiten(rows: Numbers) -> Numbers:
        """rows (1 + S / λ)⁻¹"""
        kept = variances / (variances + shrinkage)
        return np.asarray(rows - (rows @ principal.conj().T * kept) @ principal)

    leading = principal[:axes]
    rest = means - means @ leading.conj().T @ leading
    sizes, mixes = eigh(whiten(rest) @ rest.conj().T)
    chosen = np.flatnonzero(sizes > _NEGLIGIBLE * shrinkage)[-max(_MOST_CLASS_AXES, axes) :]
    up = np.vstack(
        [
            leading * np.sqrt(1 + variances[:axes, None] / shrinkage),
            (mixes[:, chosen] / np.sqrt(sizes[chosen])).conj().T @ rest,
        ]
    )
    if not len(up):  # nothing varies
        up = np.eye(1, means.shape[1], dtype=means.dtype)
    return _Basis(whiten(up).conj().T, up)


def _principal_axes(rows: Numbers, least: float) -> tuple[Floats, Numbers]:
    """The eigenvalues of rowsᴴ rows above `least`, from the largest, and their axes as rows."""
    is_wide = len(rows) < rows.shape[1]
    values, vectors = eigh(rows @ rows.conj().T if is_wide else rows.conj().T @ rows)
    chosen = np.flatnonzero(values > least)[::-1]
    values, axes = values[chosen], vectors[:, chosen].conj().T
    return values, (axes / np.sqrt(values)[:, None]) @ rows if is_wide else axes
