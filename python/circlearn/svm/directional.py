"""The kernel SVM for tables with periodic columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ..base import Floats, Job, check_choice, check_integer, check_number, public
from ..base.pairs import pair_members
from ..base.warn import warn
from ..kernels.landmarks import NO_LANDMARKS, Landmarks, check_landmark_count, choose_landmarks
from ..kernels.learned import learn_kappas
from ..kernels.model import KernelModel, Scorer
from ..kernels.specification import Kernel, fit_kernel, has_exact_features
from .cost import choose_cost, first_candidate, rows_to_choose_on
from .exact import KernelSolution, Solver, solve_path
from .pairwise import PairwiseSVC
from .problem import PairModel, Problem
from .solver_choice import SOLVERS
from .training import Policy, Trainer
from .validation import HeldOut, Validation

# The default `tol` times this is a duality gap of 1%, close enough to compare values of C by.
_ROUGHNESS = 1000


@dataclass(frozen=True)
class KernelTrainer(Trainer[KernelSolution]):
    C: float | None  # None is "auto"
    solver: Solver
    landmarks: Landmarks = NO_LANDMARKS

    def train(self, problem: Problem, job: Job) -> KernelSolution:
        return self.train_path(problem, [self.C or 1.0], job)[0]

    def train_path(self, problem: Problem, Cs: Sequence[float], job: Job) -> list[KernelSolution]:
        return solve_path(problem, self.kernel, Cs, job, self.solver, self.landmarks)

    def tuned(self, problem: Problem, policy: Policy, job: Job) -> tuple[Self, HeldOut | None]:
        if self.C is not None or self.kernel["profile"] == "joint":
            return self, None
        rows, scored = rows_to_choose_on(self.kernel, problem)
        validation = Validation(
            problem, policy.dependence, policy.random_state, rows, scored_rows=scored
        )
        if not validation.has_enough_rows:
            return self, None
        tol = min(_ROUGHNESS * self.solver.tol, 1.0)
        rough = replace(self, solver=Solver(tol=tol, cache_size=self.solver.cache_size))

        def score(Cs: Sequence[float]) -> list[HeldOut]:
            def train(fold: Problem, job: Job) -> list[PairModel]:
                return [solution.model for solution in rough.train_path(fold, Cs, job)]

            return validation.score(train, job)

        C, held_out = choose_cost(score, first_candidate(self.kernel, problem), problem)
        return replace(self, C=C), held_out


@public
class DirectionalSVC(PairwiseSVC[KernelSolution]):
    """Support vector classifier for any mix of periodic and linear columns.

    For each pair of classes it minimises ½‖w‖² + C Σ weight · max(0, 1 − y f(x)), with an
    unpenalised intercept, as scikit-learn's `SVC` does.

    Parameters
    ----------
    periods : dict, list, period or None, default=None
        Which columns are periodic: a dict from column name or index to period, a list with one
        entry a column (None for linear), or one period for all. A period is a number in the
        column's units, "degrees", "radians", or for timestamps "day", "week", "year" or a list.
    kernel : str, default="spline"
        With Δ the difference of two angles and g(Δ) = 1 − 2·arc(Δ)/π the triangle wave, these are
        summed over the periodic columns, and the linear columns' kernel is added:

        - "spline": (g + 1)² − 4/3
        - "triangle": (g + 1)^degree − 1
        - "cosine": (cos Δ + 1)^degree − 1
        - "von_mises": exp(κ cos Δ)
        - "laplace": exp(κ g)

        These two let all columns interact:

        - "joint_von_mises": exp(κ Σ (cos Δ − 1) − ½κ‖x − z‖²)
        - "joint_laplace": exp(κ Σ (g − 1)), with linear columns entering by rank
    C : float or "auto", default="auto"
        The cost of a margin violation. "auto" chooses it on held-out runs of consecutive rows. It
        is 1 for the joint kernels, and for fewer than 100 rows.
    kappa : float, "scale" or "learn", default="scale"
        At most 10 for "von_mises" and "laplace", where "scale" is 1. For "joint_von_mises",
        "scale" is 2 over the total variance of (cos, sin, x); for "joint_laplace", 1.5 over the
        number of columns, with a category as two. "learn", for the joint kernels, gives each column
        a κ of its own, from the Gaussian-process likelihood of the labels.
    degree : int from 1 to 20, default=1
        For "triangle" and "cosine".
    linear_kernel : {"dot", "piecewise"}, default="dot"
        For the summed kernels. "piecewise" applies g to each linear column's training rank, laid
        on half a circle, and so learns a curve for it instead of a slope.
    scale : {"standard", "minmax", None}, default="standard"
        Applied to the linear columns only.
    solver : {"auto", "smo", "newton"}, default="auto"
        Both reach the same optimum. "smo" takes every kernel. "newton" needs near-linear time and
        takes "spline", "cosine", "von_mises", "triangle" up to degree 2, and landmarks.
    n_landmarks : int up to 5000, optional
        Approximate the kernel by Nyström features on this many rows, so that "newton" can solve
        it. Kernels that "newton" solves exactly ignore it.
    probability : bool, default=False
        Calibrate the scores by cross-validation, and offer `predict_proba`.
    class_weight : "auto", "balanced", dict or None, default="auto"
        "auto" is None, except for a pair of classes in which one is too rare to move the model.
        That pair is trained with balanced weights, and its intercept is set by the true ones.
        "balanced" counts sample weights.
    tol : float, default=1e-3
        "smo" stops at this violation of the optimality conditions, as LIBSVM does; "newton" at a
        relative duality gap of tol/100.
    max_iter : int, optional
        A limit on steps for each pair. By default 3000 for "newton", and for "smo" ten million or
        100 a row. -1 also means the default.
    cache_size : float, default=200
        The most megabytes of kernel rows that "smo" keeps, for each pair being solved. It never
        changes the model.
    n_jobs : int, optional
        Threads; by default `OMP_NUM_THREADS`, else every usable core. Results never depend on it.
    random_state : int, RandomState or None, default=0
        For the landmarks, the folds and `kappa="learn"`.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels, without any whose rows all have weight 0.
    support_, n_support_, dual_coef_, intercept_, n_iter_ : ndarray
        As in `SVC`, with the same layout and signs. With duplicate rows, `dual_coef_` is not
        unique.
    objective_ : ndarray of shape (n_pairs,)
        The minimised objective of each pair of classes.
    duality_gap_ : ndarray of shape (n_pairs,)
        (primal − dual) / primal, which bounds each objective's relative distance from the optimum.
    C_ : float
        The value used.
    kappa_ : float, or ndarray of shape (n_features,) for `kappa="learn"`
        The value used. Learned ones follow the columns of X, with one for each cycle of a
        timestamp. A larger κ makes its column count for more.
    rebalanced_ : ndarray of bool, of shape (n_pairs,)
        The pairs that `class_weight="auto"` trained with balanced weights, which their `objective_`
        and `dual_coef_` then reflect.
    solver_ : str
        The solver used.

    See Also
    --------
    DirectionalSVCCV : Chooses the kernel, κ and C.
    kernel_matrix : The same kernels, for other methods.

    Examples
    --------
    >>> from circlearn import DirectionalSVC
    >>> hours = [[22], [23], [1], [2], [10], [11], [13], [14]]
    >>> model = DirectionalSVC(periods=24).fit(hours, ["night"] * 4 + ["day"] * 4)
    >>> model.predict([[0], [12], [24]]).tolist()
    ['night', 'day', 'night']
    """

    _takes_codes = True

    def __init__(
        self,
        periods: Any = None,
        *,
        kernel: str = "spline",
        C: float | str = "auto",
        kappa: float | str = "scale",
        degree: int = 1,
        linear_kernel: str = "dot",
        scale: str | None = "standard",
        solver: str = "auto",
        n_landmarks: int | None = None,
        probability: bool = False,
        class_weight: Any = "auto",
        tol: float = 1e-3,
        max_iter: int | None = None,
        cache_size: float = 200,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.periods = periods
        self.kernel = kernel
        self.C = C
        self.kappa = kappa
        self.degree = degree
        self.linear_kernel = linear_kernel
        self.scale = scale
        self.solver = solver
        self.n_landmarks = n_landmarks
        self.probability = probability
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter
        self.cache_size = cache_size
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def make_trainer(self, problem: Problem, sample_weight: Floats, job: Job) -> KernelTrainer:
        C, solver = self.read_cost(), self.read_solver()
        kernel = fit_kernel(
            self.kernel,
            problem.table,
            sample_weight,
            kappa=self.kappa,
            degree=self.degree,
            linear_kernel=self.linear_kernel,
            threads=job.threads,
        )
        if self.kappa == "learn":
            table, labels, weights = problem.table, problem.labels, problem.weights
            kernel = learn_kappas(
                kernel, table, labels, weights, problem.times, self.random_state, job
            )
        landmarks = NO_LANDMARKS
        if self.n_landmarks is not None:
            count = check_landmark_count(self.n_landmarks)
            if not has_exact_features(kernel):
                landmarks = choose_landmarks(
                    kernel, problem.table, problem.weights, count, self.random_state, job
                )
        return KernelTrainer(kernel, C, solver, landmarks)

    def read_cost(self) -> float | None:
        """`C`, checked; None for "auto"."""
        if isinstance(self.C, str):
            check_choice("C, if it is not a number,", self.C, ["auto"])
            return None
        return check_number("C", self.C)

    def read_solver(self) -> Solver:
        """The solver's parameters, checked."""
        unlimited = self.max_iter is None or self.max_iter == -1
        return Solver(
            check_choice("solver", self.solver, SOLVERS),
            check_number("tol", self.tol, high=1.0),
            None if unlimited else check_integer("max_iter", self.max_iter),
            check_number("cache_size", self.cache_size),
        )

    def _pair_model(self) -> KernelModel:
        return KernelModel(self.scorer_)

    def _store(self, solution: KernelSolution, shifts: Floats) -> None:
        if solution.warning:
            warn(solution.warning, ConvergenceWarning)
        self.scorer_: Scorer = solution.model.shifted(shifts).scorer
        self.C_, self.solver_ = solution.C, solution.solver
        self.kappa_ = self._report_kappa(self.scorer_["kernel"])
        self.objective_, self.duality_gap_, self.n_iter_ = solution.convergence
        # LIBSVM scores a pair's first class as positive, except where scikit-learn has only two.
        sign = 1.0 if len(self.classes_) == 2 else -1.0
        self.intercept_ = sign * (self.scorer_["intercepts"] - self._intercept_shifts())
        if solution.support is not None:
            self.support_, self.n_support_ = solution.support.rows, solution.support.class_sizes
            self.dual_coef_ = sign * solution.support.coefficients.T

    def _report_kappa(self, kernel: Kernel) -> float | Floats:
        if "widths" not in kernel:
            return kernel["kappa"]
        state = self.columns_
        sources = [state["phase_source"], state["linear_source"], state["code_source"]]
        return kernel["widths"][np.argsort(np.concatenate(sources), kind="stable")]

    def _intercept_shifts(self) -> Floats | float:
        """For each pair, the core's intercept less the one that goes with `kernel_matrix`.

        The solvers centre the linear columns, which adds w · centre. Under ranks they drop a term
        of −1 for each known category of a support vector.
        """
        scorer, centre = self.scorer_, self.columns_["centre"]
        kernel, levels = scorer["kernel"], self.columns_["code_levels"]
        if kernel["profile"] == "joint" or ("points" not in scorer and len(scorer["landmarks"])):
            return 0.0
        if "points" not in scorer:
            weights = scorer["feature_weights"]
            if kernel["ranked"]:
                return np.asarray(-weights[: levels.sum()].sum(axis=0) / 2)
            return np.asarray(centre @ weights[len(weights) - len(centre) :])
        numbers, codes = np.hsplit(scorer["points"], [scorer["points"].shape[1] - len(levels)])
        linear = numbers[:, numbers.shape[1] - len(centre) :]
        terms = -(codes >= 0).sum(axis=1) if kernel["ranked"] else linear @ centre
        pulls = scorer["coefficients"] * terms[:, None]
        parts = np.split(pulls, np.cumsum(scorer["class_sizes"])[:-1])
        sums, (first, second) = np.stack([part.sum(0) for part in parts]), pair_members(len(parts))
        of_first, of_second = sums[first, second - 1], sums[second, first]
        return np.asarray(of_first + of_second)

    def _migrate(self, old_format: int) -> None:
        super()._migrate(old_format)
        if old_format == 1 and hasattr(self, "scorer_"):
            self.C_ = self.read_cost() or 1.0
