"""The triangle kernel with separate coefficients for its two slopes: A-SVM."""

from typing import Any

import numpy as np

from .. import _core
from ..base import Floats, Job, Targets, check_integer, check_number, job_part, public
from ..columns import Table
from .additive import AdditiveSVC
from .starts import exact_start

_NO_PIECES = np.empty((0, 6))


@public
class AsymmetricKernelSVC(AdditiveSVC):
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
    class_weight : dict, "balanced" or None, default=None
        Multiplies the weights of each class's rows.
    random_state : int, RandomState or None, default=0
        Seeds the folds of the calibration.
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
    n_iter_ : int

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
        class_weight: Any = None,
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

    def _fit_pairs(self, table: Table, targets: Targets, job: Job) -> None:
        C = check_number("C", self.C)
        stiffness = check_number("stiffness", self.stiffness, allow_zero=True)
        steps = check_integer("max_iter", self.max_iter, low=0, high=2**31 - 1)
        learning_rate = check_number("learning_rate", self.learning_rate)
        starts = exact_start(table, targets, "triangle", C, job_part(job, 0, 0.5)).pairs()
        models = _core.primal.fit_asymmetric(
            *table,
            targets.labels,
            targets.weights,
            len(targets.classes),
            starts,
            C,
            stiffness,
            steps,
            learning_rate,
            job_part(job, 0.5, 1),
        )
        dual_coef, coef, intercepts, objectives, pieces = zip(*models, strict=True)
        self.pair_support_ = [support for support, _, _ in starts]
        self.pair_dual_coef_, self.objective_ = list(dual_coef), np.array(objectives)
        self._set_linear_part(np.array(coef), np.array(intercepts))
        # Each angle's term is a table of straight pieces, so scoring needs no support vectors.
        tables = [_NO_PIECES, *(column for pair in pieces for column in pair)]
        self.pieces_ = np.concatenate(tables)
        self.piece_bounds_ = np.cumsum([len(column) for column in tables], dtype=np.int64)
        self.n_iter_ = steps

    def _pair_scores(self, table: Table, job: Job) -> Floats:
        return _core.primal.piecewise_scores(
            *table, self.pieces_, self.piece_bounds_, *self._linear_part(), job
        )
