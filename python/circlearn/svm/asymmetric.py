"""The triangle kernel with separate coefficients for its two slopes: A-SVM."""

from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning

from .. import _core
from ..base import Floats, Ints, Job, check_integer, check_number, job_part, public
from ..base.warn import warn
from ..columns import Table
from ..kernels.specification import make_kernel
from .additive import AdditiveSVC, LinearPart, exact_start
from .exact import Support
from .problem import Problem
from .training import Trainer

_NO_PIECES = np.empty((0, 6))


class PiecewiseModel(NamedTuple):
    """Each angle's term is a table of straight pieces, so scoring needs no support vectors."""

    pieces: Floats
    bounds: NDArray[np.int64]
    linear: LinearPart
    is_additive: bool = True

    def scores(self, table: Table, job: Job) -> Floats:
        return _core.primal.piecewise_scores(
            phases=table.phases,
            linear=table.linear,
            pieces=self.pieces,
            bounds=self.bounds,
            **self.linear._asdict(),
            job=job,
        )


class AsymmetricSolution(NamedTuple):
    model: PiecewiseModel
    support: list[Ints]
    coefficients: list[Floats]
    objectives: Floats
    steps: int
    warning: str | None


@dataclass(frozen=True)
class AsymmetricTrainer(Trainer[AsymmetricSolution]):
    C: float
    stiffness: float
    steps: int
    learning_rate: float

    def train(self, problem: Problem, job: Job) -> AsymmetricSolution:
        start = exact_start(problem, self.kernel, self.C, job_part(job, 0, 0.5))
        support, betas = zip(*cast(Support, start.support).pairs(), strict=True)
        models = _core.primal.fit_asymmetric(
            **problem.arguments(),
            starts=list(zip(support, betas, start.model.scorer["intercepts"], strict=True)),
            C=self.C,
            stiffness=self.stiffness,
            steps=self.steps,
            learning_rate=self.learning_rate,
            job=job_part(job, 0.5, 1),
        )
        coefficients, weights, intercepts, objectives, pieces = zip(*models, strict=True)
        tables = [_NO_PIECES, *(column for pair in pieces for column in pair)]
        model = PiecewiseModel(
            np.concatenate(tables),
            np.cumsum([len(column) for column in tables], dtype=np.int64),
            LinearPart(np.array(weights), np.array(intercepts)),
        )
        return AsymmetricSolution(
            model, [*support], [*coefficients], np.array(objectives), self.steps, start.warning
        )


@public
class AsymmetricKernelSVC(AdditiveSVC[AsymmetricSolution]):
    """A triangle-kernel classifier whose support vectors weigh their two sides separately.

    With g₁ the triangle wave on differences in (0, π) and zero on (−π, 0), each pair of classes has

        f(x) = b + Σₙ Σⱼ [α₁ₙ g₁(xⱼ − zₙⱼ) + α₂ₙ g₁(zₙⱼ − xⱼ)] + Σₙ ½ (α₁ₙ + α₂ₙ) x · zₙ,

    where j runs over angles, the last product over linear columns, and z over the S support vectors
    of the exact triangle-kernel model α₀. From α₁ = α₂ = α₀, Adam lowers

        C Σ wᵢ hingeᵢ + ½ stiffness · S (‖α₁ − α₀‖² + ‖α₂ − α₀‖²).

    Each step takes time and memory linear in the rows.

    Parameters
    ----------
    periods : dict, list, number, str or None, default=None
        The period of each periodic column, as in `DirectionalSVC`.
    C : float, default=1.0
        The weight of the hinge loss, as in `SVC`.
    stiffness : float, default=1.0
        The penalty on leaving the start. With 0, only the steps' number and size hold it back.
    max_iter : int, default=100
        The number of steps, each over all rows; 0 keeps the start.
    learning_rate : float, default=1.0
        About the most that one step can change a score.
    scale : {"standard", "minmax"} or None, default="standard"
        How linear columns are scaled.
    probability : bool, default=False
        Calibrate the scores, which enables `predict_proba`.
    class_weight : "auto", "balanced", dict or None, default="auto"
        As in `DirectionalSVC`.
    random_state : int, RandomState or None, default=0
        Seeds the folds.
    n_jobs : int or None, default=None
        Threads; None follows OMP_NUM_THREADS, else all usable cores. Results do not differ.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    pair_support_ : list of ndarray of shape (S,)
        Each pair's support vectors, as rows of X. Pairs run (0, 1), (0, 2), ..., and a positive
        score means the second class.
    pair_dual_coef_ : list of ndarray of shape (2, S)
        α₁ and α₂.
    coef_ : ndarray of shape (n_pairs, n_linear)
        The weights of the scaled linear columns.
    intercept_, objective_ : ndarray of shape (n_pairs,)
        Each pair's b and objective.
    rebalanced_ : ndarray of bool, of shape (n_pairs,)
        As in `DirectionalSVC`.
    n_iter_ : int
        The steps taken.

    See Also
    --------
    DirectionalSVC : With `kernel="triangle"`, the model that this starts from.

    Examples
    --------
    >>> from circlearn import AsymmetricKernelSVC
    >>> hours, labels = [[22], [23], [1], [10], [12], [14]], ["night"] * 3 + ["day"] * 3
    >>> AsymmetricKernelSVC(periods=24).fit(hours, labels).predict([[0], [13]]).tolist()
    ['night', 'day']
    """

    def __init__(
        self,
        periods: Any = None,
        *,
        C: float = 1.0,
        stiffness: float = 1.0,
        max_iter: int = 100,
        learning_rate: float = 1.0,
        scale: str | None = "standard",
        probability: bool = False,
        class_weight: Any = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.periods = periods
        self.C = C
        self.stiffness = stiffness
        self.max_iter = max_iter
        self.learning_rate = learning_rate
        self.scale = scale
        self.probability = probability
        self.class_weight = class_weight
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def make_trainer(self, problem: Problem, sample_weight: Floats, job: Job) -> AsymmetricTrainer:
        return AsymmetricTrainer(
            make_kernel("triangle"),
            check_number("C", self.C),
            check_number("stiffness", self.stiffness, allow_zero=True),
            check_integer("max_iter", self.max_iter, low=0, high=2**31 - 1),
            check_number("learning_rate", self.learning_rate),
        )

    def _store(self, solution: AsymmetricSolution, shifts: Floats) -> None:
        if solution.warning:
            warn(solution.warning, ConvergenceWarning)
        self.pair_support_, self.pair_dual_coef_ = solution.support, solution.coefficients
        self.objective_, self.n_iter_ = solution.objectives, solution.steps
        self.pieces_, self.piece_bounds_ = solution.model.pieces, solution.model.bounds
        self._store_linear_part(solution.model.linear, shifts)

    def _pair_model(self) -> PiecewiseModel:
        return PiecewiseModel(self.pieces_, self.piece_bounds_, self._linear_part())
