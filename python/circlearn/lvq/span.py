"""Training a full matrix in the span of the data, when rows are fewer than features.

No gradient leaves that span, so outside it Ω stays a multiple of the identity. One extra feature
stands for all the directions outside, and training is the same as in the whole space.
"""

import numpy as np
from scipy.linalg import block_diag, qr

from ..base import Floats
from ..series.arrays import Numbers, as_doubles
from .records import split_fields, unpack

# Below this saving, finding the span costs more than it repays.
_WORTHWHILE = 0.75


def span_is_smaller(rows: int, width: int, pairs: int) -> bool:
    kept = min(rows, pairs) + min(rows, width - 2 * pairs) + 1
    return kept < _WORTHWHILE * (width - pairs)


class Span:
    """Complex and real features get a basis each, so that real features stay real."""

    def __init__(self, rows: Floats, pairs: int) -> None:
        self._whole_pairs = pairs
        self._complex, self._real = (_orthonormal_rows(part) for part in split_fields(rows, pairs))
        self.pairs = len(self._complex)
        self._features = rows.shape[1] - pairs
        self._outside = self._features - self.pairs - len(self._real)

    def identity(self) -> Floats:
        """The diagonal of the matrix that stands for the identity."""
        return np.append(np.ones(self._features - self._outside), np.sqrt(self._outside))

    def enter(self, rows: Floats, *, inside: bool = True) -> Floats:
        paired, single = split_fields(rows, self._whole_pairs)
        within = np.hstack([as_doubles(paired @ self._complex.conj().T), single @ self._real.T])
        beyond = np.zeros(len(rows))
        if not inside:
            beyond = np.maximum((rows**2).sum(axis=1) - (within**2).sum(axis=1), 0)
        return np.column_stack([within, np.sqrt(beyond / self._outside)])

    def leave(self, rows: Floats) -> Floats:
        paired = unpack(rows[:, : 2 * self.pairs], self.pairs) @ self._complex
        return np.hstack([as_doubles(paired), rows[:, 2 * self.pairs : -1] @ self._real])

    def leave_matrices(self, matrices: Numbers) -> Numbers:
        """A stack of Ωᵀ in the whole space."""
        basis = block_diag(self._complex, self._real) if self.pairs else self._real
        level = matrices[:, -1:, -1:].real / np.sqrt(self._outside)
        whole = basis.conj().T @ (matrices[:, :-1, :-1] - level * np.eye(len(basis))) @ basis
        diagonal = np.arange(self._features)
        whole[:, diagonal, diagonal] += level[:, 0]
        return np.asarray(whole)


def _orthonormal_rows(rows: Numbers) -> Numbers:
    if len(rows) >= rows.shape[1]:
        return np.eye(rows.shape[1], dtype=rows.dtype)
    return np.asarray(qr(rows.T, mode="economic", check_finite=False)[0].T)
