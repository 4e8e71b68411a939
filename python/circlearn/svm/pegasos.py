"""The cosine model by stochastic sub-gradient steps."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if

from ..base import (
    Floats,
    Ints,
    Job,
    all_or_nothing,
    check_integer,
    check_number,
    count_threads,
    public,
    read_sample_weight,
)
from ..base.codes import as_builtin
from ..base.labels import encode_labels, require_classes, require_label_count
from ..base.pairs import count_pairs
from ..base.targets import weigh_classes
from ..base.warn import warn
from ..columns import Table
from ..columns.cells import open_table
from ..kernels.specification import make_kernel
from . import streams
from .additive import AdditiveSVC
from .pegasos_trainer import HarmonicModel, PegasosSolution, PegasosTrainer
from .problem import Problem
from .rare_classes import even_balance, is_auto
from .training import Adjustment

MAX_HARMONICS = 64
_INT32_MAX = 2**31 - 1


def _can_stream(model: PegasosSVC) -> bool:
    if model.probability:
        raise AttributeError("partial_fit needs probability=False: calibration needs all the rows.")
    return True


@public
class PegasosSVC(AdditiveSVC[PegasosSolution]):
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
    class_weight : "auto", "balanced", dict or None, default="auto"
        As in `DirectionalSVC`.
    random_state : int, RandomState or None, default=0
        Seeds the order of the rows, and the folds.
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
        Each pair's b.
    rebalanced_ : ndarray of bool, of shape (n_pairs,)
        As in `DirectionalSVC`.
    n_iter_ : int
        The most passes that any pair took in the last call.

    See Also
    --------
    DirectionalSVC : With `kernel="cosine"`, the exact optimum for one harmonic.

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
        class_weight: Any = "auto",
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
            A batch of rows.
        y : array of shape (n_samples,)
            Their labels, which may lack some classes.
        classes : array, optional
            Every label that the stream holds. The first call requires it.
        sample_weight : array of shape (n_samples,), optional
            Multiplies each row's loss.

        Returns
        -------
        self
            The fitted estimator.
        """
        if not hasattr(self, "memory_"):
            return self._first_batch(X, y, classes, sample_weight)
        if hasattr(self, "calibration_"):
            raise ValueError("This model was fitted with probability=True. Fit it again without.")
        table = self.read_table(X)
        self._step(table, *self._read_batch(len(table.phases), y, classes, sample_weight))
        return self

    @all_or_nothing
    def _first_batch(self, X: Any, y: Any, classes: Any, sample_weight: Any) -> Self:
        if classes is None:
            raise ValueError("classes must be passed on the first call to partial_fit.")
        self.classes_ = encode_labels(classes)[0]
        if (count := len(self.classes_)) < 2:
            raise ValueError(
                f"classes must hold more than one class; got {self.classes_.tolist()}."
            )
        self.class_weight_ = weigh_classes(
            self._fixed_class_weight(), self.classes_, np.ones(count)
        )
        cells = open_table(X)
        labels, weights = self._read_batch(cells.rows, y, None, sample_weight)
        row_weights = read_sample_weight(sample_weight, cells.rows)
        if weights.any():
            row_weights = row_weights * (weights > 0)
        self.rebalanced_ = np.zeros(count_pairs(count), np.bool_)
        self.stream_ = streams.start_stream(np.zeros(count), np.zeros(count_pairs(count)))
        table = self._learn_columns(X, cells, row_weights, centre=True, stream=True)
        self._step(table, labels, weights)
        return self

    def _read_batch(
        self, rows: int, y: Any, classes: Any, sample_weight: Any
    ) -> tuple[Ints, Floats]:
        """A batch's positions in `classes_`, and its sample weights times class weights."""
        if isinstance(self._fixed_class_weight(), str):
            raise ValueError(
                f"partial_fit cannot use class_weight={self.class_weight!r}, which needs all the "
                "rows. Pass a dict, such as one from sklearn.utils.compute_class_weight."
            )
        known = self.classes_.tolist()
        if classes is not None and set(map(as_builtin, np.asarray(classes).tolist())) != set(known):
            raise ValueError(f"classes is {classes!r}, but earlier calls fixed it as {known}.")
        labels = require_classes("y", y, self.classes_)
        require_label_count(rows, len(labels))
        weights = read_sample_weight(sample_weight, rows, allow_all_zero=True)
        return labels, weights * self.class_weight_[labels]

    def _step(self, table: Table, labels: Ints, weights: Floats) -> None:
        """One pass, which changes nothing unless it succeeds."""
        batch = Problem(table, labels, weights, len(self.classes_))
        job, stream = Job(count_threads(self.n_jobs)), self.stream_
        if hasattr(self, "memory_"):
            trainer = replace(self._trainer(self.seed_ + 1), memory=self.memory_)
        else:
            trainer = self.make_trainer(batch, weights, job)
        rebalanced = self.rebalanced_ & is_auto(self.class_weight)
        if is_auto(self.class_weight):
            stream = streams.remember(stream, batch)
            stream, rebalanced = streams.review(
                stream, rebalanced, trainer.kernel, trainer.seed, job
            )
        batch = batch._replace(balance=even_balance(stream["class_totals"], rebalanced))
        solution = replace(trainer, max_epochs=1, tol=0.0).train(batch, job)
        stream = streams.place_boundaries(stream, rebalanced, solution.model, job)
        self.set_solution(solution, Adjustment(rebalanced, stream["shifts"], None))
        self.stream_ = stream

    def make_trainer(self, problem: Problem, sample_weight: Floats, job: Job) -> PegasosTrainer:
        return self._trainer(check_random_state(self.random_state).randint(2**31))

    def _trainer(self, seed: int) -> PegasosTrainer:
        harmonics = check_integer("n_harmonics", self.n_harmonics, high=MAX_HARMONICS)
        limit = self.max_iter
        return PegasosTrainer(
            make_kernel("cosine" if harmonics == 1 else "spline"),
            check_number("alpha", self.alpha),
            harmonics,
            check_integer("batch_size", self.batch_size, high=_INT32_MAX),
            0 if limit is None else check_integer("max_iter", limit, high=_INT32_MAX),
            0.0 if self.tol is None else check_number("tol", self.tol),
            seed,
        )

    def _store(self, solution: PegasosSolution, shifts: Floats) -> None:
        if not solution.converged:
            warn(
                f"PegasosSVC had not settled after {solution.passes} passes. Raise max_iter, tol "
                "or alpha, or use DirectionalSVC(kernel='cosine'), which is exact.",
                ConvergenceWarning,
            )
        self._store_linear_part(solution.model.linear, shifts)
        self.harmonic_coef_, self.memory_ = solution.model.series, solution.memory
        self.seed_, self.n_iter_ = solution.seed, solution.passes
        self.stream_ = streams.start_stream(solution.class_totals, shifts)

    def _pair_model(self) -> HarmonicModel:
        return HarmonicModel(self.harmonic_coef_, self._linear_part())

    def _migrate(self, old_format: int) -> None:
        super()._migrate(old_format)
        if old_format == 1 and hasattr(self, "classes_"):
            totals, shifts = np.zeros(len(self.classes_)), np.zeros(len(self.rebalanced_))
            self.stream_ = streams.start_stream(totals, shifts)
