"""The primal models with one wave for each angle: t-SVM, a-SVM and the cosine."""

from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from .. import _core
from ..base import Floats, Job, check_choice, check_integer, check_number, job_part, public
from ..base.pairs import count_pairs
from ..base.warn import warn
from ..columns import Table
from ..kernels.model import Collapsed
from ..kernels.specification import make_kernel
from .additive import AdditiveSVC, LinearPart, exact_start
from .exact import KernelSolution
from .problem import Problem
from .training import Trainer

WAVES = ("triangle", "asymmetric", "cosine")


class WaveModel(NamedTuple):
    """The arrays are pairs by angles."""

    amplitudes: Floats
    peaks: Floats  # in turns
    asymmetries: Floats
    wave: str
    linear: LinearPart
    is_additive: bool = True

    def scores(self, table: Table, job: Job) -> Floats:
        return _core.primal.wave_scores(
            phases=table.phases,
            linear=table.linear,
            amplitudes=self.amplitudes,
            peaks=self.peaks,
            asymmetries=self.asymmetries,
            wave=self.wave,
            **self.linear._asdict(),
            job=job,
        )


class WaveSolution(NamedTuple):
    model: WaveModel
    objectives: Floats
    steps: int
    warning: str | None


@dataclass(frozen=True)
class WaveTrainer(Trainer[WaveSolution]):
    wave: str
    C: float
    steps: int
    learning_rate: float
    random_starts: Floats | None  # None starts from the exact cosine model

    def train(self, problem: Problem, job: Job) -> WaveSolution:
        angles, linear = problem.table.phases.shape[1], problem.table.linear.shape[1]
        starts, steps, warning = self.random_starts, self.steps, None
        if starts is None:
            cosine = exact_start(problem, self.kernel, self.C, job_part(job, 0, 0.5))
            starts, warning = _cosine_starts(cosine, angles), cosine.warning
            steps, job = 0 if self.wave == "cosine" else steps, job_part(job, 0.5, 1)
        fitted, objectives = _core.primal.fit_waves(
            **problem.arguments(),
            starts=starts,
            wave=self.wave,
            C=self.C,
            steps=steps,
            learning_rate=self.learning_rate,
            from_cosine=self.random_starts is None,
            job=job,
        )
        ends = np.cumsum([angles, linear, angles, angles])
        amplitudes, weights, peaks, asymmetries, intercepts = np.split(fitted, ends, axis=1)
        # An inverted wave is an upright one that peaks at its trough.
        inverted = amplitudes < 0
        asymmetries = np.where(inverted, 1 - asymmetries, asymmetries)
        turns = (peaks + inverted * asymmetries) % 1
        waves = np.abs(amplitudes), np.where(turns < 1, turns, 0), asymmetries
        model = WaveModel(*waves, self.wave, LinearPart(weights, intercepts[:, 0]))
        return WaveSolution(model, objectives, steps, warning)


@public
class WaveSVC(AdditiveSVC[WaveSolution]):
    """A support vector classifier that gives each angle one wave, with one peak and one trough.

    For each pair of classes it minimises ½ (‖a‖² + ‖v‖²) + C Σ wᵢ hingeᵢ over

        f(x) = b + Σⱼ aⱼ g(xⱼ − peakⱼ) + v · linear columns,

    by sub-gradient steps with Adam, and keeps the best iterate. The objective is not convex in
    the peaks, so the result is a local optimum.

    Parameters
    ----------
    periods : dict, list, number, str or None, default=None
        The period of each periodic column, as in `DirectionalSVC`.
    wave : {"triangle", "asymmetric", "cosine"}, default="triangle"
        The wave g, which runs between −1 and 1. The asymmetric wave rises over a learned share of
        the period and falls over the rest; it is fitted after a symmetric first stage.
    C : float, default=1.0
        The weight of the hinge loss, as in `SVC`.
    init : {"cosine", "random"}, default="cosine"
        Start from the exact cosine model, or from random peaks. The cosine wave takes no steps
        from the first, which is its optimum.
    max_iter : int, default=500
        The number of steps, each over all rows. The asymmetric wave stays symmetric for the first
        quarter.
    learning_rate : float, default=0.1
        The largest step. It is relative to each parameter's own scale, so it needs no tuning.
    scale : {"standard", "minmax"} or None, default="standard"
        How linear columns are scaled.
    probability : bool, default=False
        Calibrate the scores, which enables `predict_proba`.
    class_weight : "auto", "balanced", dict or None, default="auto"
        As in `DirectionalSVC`.
    random_state : int, RandomState or None, default=0
        Seeds the random start, and the folds.
    n_jobs : int or None, default=None
        Threads; None follows OMP_NUM_THREADS, else all usable cores. Results do not differ.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    amplitudes_ : ndarray of shape (n_pairs, n_periodic)
        Never negative. Pairs run (0, 1), (0, 2), ..., and a positive score means the second class.
    peaks_ : ndarray of shape (n_pairs, n_periodic)
        Where each wave most favours the pair's second class: in the column's own units, or in hours
        or days for a timestamp.
    asymmetries_ : ndarray of shape (n_pairs, n_periodic)
        The share of the period over which each wave rises to its peak; 0.5 is symmetric.
    coef_ : ndarray of shape (n_pairs, n_linear)
        The weights of the scaled linear columns.
    intercept_, objective_ : ndarray of shape (n_pairs,)
        Each pair's b, and the objective of its best iterate.
    rebalanced_ : ndarray of bool, of shape (n_pairs,)
        As in `DirectionalSVC`.
    n_iter_ : int
        The steps taken.

    See Also
    --------
    DirectionalLogisticRegression : One sine wave for each angle, under the log loss.

    Examples
    --------
    >>> from circlearn import WaveSVC
    >>> wind, rain = [[350], [10], [30], [170], [190], [210]], [1, 1, 1, 0, 0, 0]
    >>> WaveSVC(periods=360).fit(wind, rain).peaks_.round()
    array([[10.]])
    """

    def __init__(
        self,
        periods: Any = None,
        *,
        wave: str = "triangle",
        C: float = 1.0,
        init: str = "cosine",
        max_iter: int = 500,
        learning_rate: float = 0.1,
        scale: str | None = "standard",
        probability: bool = False,
        class_weight: Any = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.periods = periods
        self.wave = wave
        self.C = C
        self.init = init
        self.max_iter = max_iter
        self.learning_rate = learning_rate
        self.scale = scale
        self.probability = probability
        self.class_weight = class_weight
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def make_trainer(self, problem: Problem, sample_weight: Floats, job: Job) -> WaveTrainer:
        starts = None
        if check_choice("init", self.init, ("cosine", "random")) == "random":
            random = check_random_state(self.random_state)
            starts = random_starts(problem.table, problem.classes, random)
        return WaveTrainer(
            make_kernel("cosine"),
            check_choice("wave", self.wave, WAVES),
            check_number("C", self.C),
            check_integer("max_iter", self.max_iter, low=0, high=2**31 - 1),
            check_number("learning_rate", self.learning_rate, high=10),
            starts,
        )

    def _store(self, solution: WaveSolution, shifts: Floats) -> None:
        if solution.warning:
            warn(solution.warning, ConvergenceWarning)
        model, self.objective_, self.n_iter_, _ = solution
        self.amplitudes_, self.asymmetries_ = model.amplitudes, model.asymmetries
        self.peaks_, self.wave_ = model.peaks * self.columns_["phase_period"], model.wave
        self._store_linear_part(model.linear, shifts)

    def _pair_model(self) -> WaveModel:
        peaks = self.peaks_ / self.columns_["phase_period"]
        return WaveModel(
            self.amplitudes_, peaks, self.asymmetries_, self.wave_, self._linear_part()
        )


def _stack(amplitudes: Floats, coef: Floats, peaks: Floats, intercepts: Floats) -> Floats:
    """Symmetric waves in the core's layout, one row for each pair."""
    return np.column_stack([amplitudes, coef, peaks, np.full_like(peaks, 0.5), intercepts])


def _cosine_starts(cosine: KernelSolution, angles: int) -> Floats:
    """The exact cosine model's sum over support vectors is one cosine for each angle."""
    scorer, waves = cast(Collapsed, cosine.model.scorer), 2 * angles
    weights = scorer["feature_weights"].T
    cosines, sines = weights[:, 0:waves:2], weights[:, 1:waves:2]
    peaks = np.arctan2(sines, cosines) / (2 * np.pi)
    return _stack(np.hypot(cosines, sines), weights[:, waves:], peaks, scorer["intercepts"])


def random_starts(table: Table, classes: int, random: np.random.RandomState) -> Floats:
    pairs = count_pairs(classes)
    shape = pairs, table.phases.shape[1]
    coef = np.zeros((pairs, table.linear.shape[1]))
    return _stack(random.normal(0, 0.1, shape), coef, random.uniform(size=shape), np.zeros(pairs))
