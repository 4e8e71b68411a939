"""Angles as cosines and sines, for models that know nothing of circles."""

import functools
from collections import Counter
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._core import columns as core
from ..base import Floats, Job, all_or_nothing, check_integer, public
from ..base.names import list_names
from .classifier import TabularEstimator
from .learning import rename_outputs
from .records import as_record
from .table import State, Table

MAX_HARMONICS = 1000


def embed(table: Table, harmonics: int = 1, threads: int = 1) -> Floats:
    """Fortran-ordered. An unknown angle gives zeros, the mean over the circle."""
    return core.embed(
        phases=table.phases, linear=table.linear, harmonics=harmonics, job=Job(threads)
    )


def name_features(state: State, harmonics: int = 1) -> list[str]:
    suffixes = ["", *range(2, harmonics + 1)]
    waves = [f"{wave}{suffix}" for suffix in suffixes for wave in ("cos", "sin")]
    periodic = [f"{name}_{wave}" for name in state["phase_name"] for wave in waves]
    return [*periodic, *state["linear_name"]]


@public
class CircularEncoder(TransformerMixin, TabularEstimator):
    """Replace each periodic column x by cos(mx) and sin(mx), for m = 1, ..., `n_harmonics`.

    A missing angle gives zeros. The other columns follow the periodic ones: numbers with their
    gaps set to the training mean, and categories and booleans one-hot.

    Parameters
    ----------
    periods : dict, list, number, str or None, default=None
        The periodic columns and their periods, such as ``{"wind_dir": 360, "time": "day"}``.
    n_harmonics : int, default=1
        Up to 1000. A linear model can then place this many peaks round each circle.
    scale : {"standard", "minmax", None}, default=None
        The scaling of the linear columns.
    n_jobs : int or None, default=None
        Threads; None follows OMP_NUM_THREADS, else all usable cores.

    See Also
    --------
    kernel_matrix : Kernels on angles, for methods that take a precomputed one.

    Examples
    --------
    >>> from circlearn import CircularEncoder
    >>> encoder = CircularEncoder({0: 24})
    >>> encoder.fit_transform([[3, 1.5], [9, 2.5]]).round(2).tolist()
    [[0.71, 0.71, 1.5], [-0.71, 0.71, 2.5]]
    >>> encoder.get_feature_names_out(["hour", "load"]).tolist()
    ['hour_cos', 'hour_sin', 'load']
    """

    def __init__(
        self,
        periods: Any = None,
        *,
        n_harmonics: int = 1,
        scale: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.periods = periods
        self.n_harmonics = n_harmonics
        self.scale = scale
        self.n_jobs = n_jobs

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the means, categories and time zones of X.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            The training rows.
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted estimator.
        """
        self._fit(X)
        return self

    @all_or_nothing  # type: ignore[misc]  # typed for methods that return the estimator
    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Fit and transform, reading X once.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            The training rows.
        y : None
            Ignored.

        Returns
        -------
        ndarray of shape (n_samples, n_features_out)
            As from `transform`.
        """
        return self._encode(self._fit(X))

    def transform(self, X: Any) -> Floats:
        """Encode the rows.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Rows with the columns of training.

        Returns
        -------
        ndarray of shape (n_samples, n_features_out)
            The columns named by `get_feature_names_out`, as float64.
        """
        return self._encode(self.read_table(X))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """Name the output columns.

        Parameters
        ----------
        input_features : sequence of str, optional
            The names of X's columns; by default those of training.

        Returns
        -------
        ndarray of str
            Such as wind_cos, wind_sin, wind_cos2, time_day_cos, speed and site_north.
        """
        check_is_fitted(self)
        state = self.columns_
        if input_features is not None:
            given = list(map(str, input_features))
            if len(given) != self.n_features_in_:
                raise ValueError(
                    "input_features should have length equal to number of features "
                    f"({self.n_features_in_}), got {len(given)}."
                )
            if given != (seen := list(getattr(self, "feature_names_in_", given))):
                raise ValueError(
                    f"input_features is not equal to feature_names_in_, {list_names(seen)}."
                )
            state = rename_outputs(state, given)
        names = name_features(state, self.n_harmonics_)
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise ValueError(
                f"More than one output would be named {list_names(repeated)}. Rename a column of X."
            )
        return np.array(names, dtype=object)

    def _fit(self, X: Any) -> Table:
        self.n_harmonics_ = check_integer("n_harmonics", self.n_harmonics, high=MAX_HARMONICS)
        return self._read_unlabelled(X)

    def _encode(self, table: Table) -> Floats:
        cells = 2 * self.n_harmonics_ * table.phases.size + table.linear.size
        return embed(table, self.n_harmonics_, self._threads_for(cells))


_transform = CircularEncoder.transform


@functools.wraps(_transform)
def _transform_record(self: CircularEncoder, X: Any) -> Floats:
    # scikit-learn's wrapper for `set_output` would take a Series' field names for row labels.
    record = as_record(X, self.columns_) if hasattr(self, "columns_") else None
    return _transform(self, X if record is None else record)


CircularEncoder.transform = _transform_record  # type: ignore[method-assign]
