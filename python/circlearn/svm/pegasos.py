"""The cosine model by stochastic sub-gradient steps."""

from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if

from .. import _core
from ..base import (
    Floats,
    Ints,
    Job,
    Targets,
    all_or_nothing,
    check_integer,
    check_number,
    count_threads,
    public,
)
from ..base.warn import warn
from ..columns import Table
from .additive import AdditiveSVC
from .streams import start_stream, stream_targets

MAX_HARMONICS = 64
_INT32_MAX = 2**31 - 1
_NO_MEMORY = np.empty((0, 0))


def _can_stream(model: "PegasosSVC") -> bool:
    if model.probability:
        raise AttributeError("partial_fit needs probability=False: calibration needs all the rows.")
    return True


@public
class PegasosSVC(AdditiveSVC):
    """A support vector classifier on the sines and cosines of angles, for large tables and streams.

    For each pair of classes it minimises Σ wᵢ hingeᵢ / Σ wᵢ + ½ alpha ‖weights‖² over

        f(x) = b + Σⱼ Σₘ (aⱼₘ cos m xⱼ + bⱼₘ sin m xⱼ) + v · linear columns,

    by mini-batch Pegasos steps, and returns an average of the iterates. The intercept b is not
    penalised.

    Parameters
    ----------
    periods : dict, list, number, str or None, default=None
        The period of each periodic column, as in `DirectionalSVC`.
    alpha : float, default=1e-4
        The penalty, as in `SGDClassifier`. It equals 1 / (C × the pair's summed weights).
    n_harmonics : int, default=1
        The largest m, at most 64. One harmonic gives each angle one peak.
    batch_size : int, default=64
        Rows in each step. Multiples of 64 are the fastest.
    max_iter : int or None, default=None
        The most passes over the rows in `fit`. None allows 1,000, or 5 million steps if more.
    tol : float or None, default=1e-3
        `fit` stops when doubling the passes changed the objective by less than `tol` times the
        objective of the best constant score. None runs all `max_iter` passes.
    scale : {"standard", "minmax"} or None, default="standard"
        How linear columns are scaled.
    probability : bool, default=False
        Calibrate the scores, which enables `predict_proba` and disables `partial_fit`.
    class_weight : dict, "balanced" or None, default=None
        Multiplies the weights of each class's rows.
    random_state : int, RandomState or None, default=0
        Seeds the order of the rows, and the folds of the calibration.
    n_jobs : int or None, default=None
        Threads; None follows OMP_NUM_THREADS, else all usable cores. Results do not differ.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    harmonic_coef_ : ndarray of shape (n_pairs, n_periodic, n_harmonics, 2)
        aⱼₘ and bⱼₘ. Pairs run (0, 1), (0, 2), ..., and a positive score means the second class.
    coef_ : ndarray of shape (n_pairs, n_linear)
        The weights of the scaled linear columns.
    intercept_ : ndarray of shape (n_pairs,)
    n_iter_ : int
        The most passes that any pair took in the last call.

    Examples
    --------
    >>> from circlearn import PegasosSVC
    >>> hours, labels = [[22], [23], [1], [10], [12], [14]], ["night"] * 3 + ["day"] * 3
    >>> PegasosSVC(periods=24).fit(hours, labels).predict([[0], [13]]).tolist()
    ['night', 'day']
    """

    def __init__(
        self,
        periods: Any = None,
        *,
        alpha: float = 1e-4,
        n_harmonics: int = 1,
        batch_size: int = 64,
        max_iter: int | None = None,
        tol: float | None = 1e-3,
        scale: str | None = "standard",
        probability: bool = False,
        class_weight: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.periods = periods
        self.alpha = alpha
        self.n_harmonics = n_harmonics
        self.batch_size = batch_size
        self.max_iter = max_iter
        self.tol = tol
        self.scale = scale
        self.probability = probability
        self.class_weight = class_weight
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @available_if(_can_stream)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Make one pass over these rows, carrying on from earlier calls or from `fit`.

        The first call fixes the scaling and the categories, so give it a representative batch.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
        y : array of shape (n_samples,)
        classes : array, optional
            Every label that the stream holds. The first call requires it.
        sample_weight : array of shape (n_samples,), optional
        """
        if not hasattr(self, "memory_"):
            return self._first_batch(X, y, classes, sample_weight)
        if hasattr(self, "calibration_"):
            raise ValueError("This model was fitted with probability=True. Fit it again without.")
        table = self._read(X)
        labels, weights = stream_targets(self, len(table.phases), y, classes, sample_weight)
        self._descend(table, labels, weights, self.memory_, 1, 0.0, Job(count_threads(self.n_jobs)))
        return self

    @all_or_nothing
    def _first_batch(self, X: Any, y: Any, classes: Any, sample_weight: Any) -> Self:
        table, labels, weights = start_stream(self, X, y, classes, sample_weight)
        self._descend(table, labels, weights, _NO_MEMORY, 1, 0.0, Job(count_threads(self.n_jobs)))
        return self

    def _fit_pairs(self, table: Table, targets: Targets, job: Job) -> None:
        epochs = (
            0
            if self.max_iter is None
            else check_integer("max_iter", self.max_iter, high=_INT32_MAX)
        )
        tol = 0.0 if self.tol is None else check_number("tol", self.tol)
        if not self._descend(table, targets.labels, targets.weights, _NO_MEMORY, epochs, tol, job):
            warn(
                f"PegasosSVC had not settled after {self.n_iter_} passes. Raise max_iter, tol "
                "or alpha, or use DirectionalSVC(kernel='cosine'), which is exact.",
                ConvergenceWarning,
            )

    def _descend(
        self,
        table: Table,
        labels: Ints,
        weights: Floats,
        memory: Floats,
        epochs: int,
        tol: float,
        job: Job,
    ) -> bool:
        harmonics = check_integer("n_harmonics", self.n_harmonics, high=MAX_HARMONICS)
        seed = (
            self.seed_ + 1 if memory.size else check_random_state(self.random_state).randint(2**31)
        )
        fitted, memory, passes, converged = _core.primal.fit_pegasos(
            *table,
            labels,
            weights,
            len(self.classes_),
            memory,
            check_number("alpha", self.alpha),
            harmonics,
            check_integer("batch_size", self.batch_size, high=_INT32_MAX),
            epochs,
            tol,
            seed,
            job,
        )
        angles = table.phases.shape[1]
        series = fitted[:, : 2 * harmonics * angles].reshape(len(fitted), angles, harmonics, 2)
        self._set_linear_part(fitted[:, 2 * harmonics * angles : -1], fitted[:, -1])
        self.harmonic_coef_, self.memory_ = np.ascontiguousarray(series), memory
        self.seed_: int = seed
        self.n_iter_ = int(passes.max())
        return converged

    def _pair_scores(self, table: Table, job: Job) -> Floats:
        series = self.harmonic_coef_.reshape(len(self.harmonic_coef_), -1)
        return _core.primal.fourier_scores(*table, series, *self._linear_part(), job)
