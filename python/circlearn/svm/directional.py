"""The kernel SVM for tables with periodic columns."""

from typing import Any

import numpy as np

from ..base import Floats, Job, Targets, check_integer, check_number, public
from ..columns import Table
from ..kernels.landmarks import NO_LANDMARKS, Landmarks, check_landmark_count, choose_landmarks
from ..kernels.model import make_scorer, score_pairs
from ..kernels.specification import Kernel, fit_kernel, has_exact_features, uses_dot_product
from .exact import Machine, solve_exact, warn_if_short
from .pairwise import PairwiseSVC


@public
class DirectionalSVC(PairwiseSVC):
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
    C : float, default=1.0
        The cost of a margin violation.
    kappa : float or "scale", default="scale"
        At most 10 for "von_mises" and "laplace", where "scale" is 1. For "joint_von_mises",
        "scale" is 2 over the total variance of (cos, sin, x); for "joint_laplace", 1.5 over the
        number of columns.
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
    class_weight : dict or "balanced", optional
    tol : float, default=1e-3
        "smo" stops at this violation of the optimality conditions, as LIBSVM does; "newton" at a
        relative duality gap of tol/100.
    max_iter : int, optional
        A limit on steps for each pair. By default 3000 for "newton", and for "smo" ten million or
        100 a row. -1 also means the default.
    cache_size : float, default=200
        The most megabytes of kernel rows that "smo" keeps, for each pair being solved.
    n_jobs : int, optional
        Threads; by default `OMP_NUM_THREADS`, else every usable core. Results never depend on it.
    random_state : int, RandomState or None, default=0
        For the landmarks and the calibration folds.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    support_, n_support_, dual_coef_, intercept_, n_iter_ : ndarray
        As in `SVC`, with the same layout and signs.
    objective_ : ndarray of shape (n_pairs,)
        The minimised objective of each pair of classes.
    duality_gap_ : ndarray of shape (n_pairs,)
        (primal − dual) / primal, which bounds each objective's relative distance from the optimum.
    kappa_ : float
    solver_ : str

    Examples
    --------
    >>> from circlearn import DirectionalSVC
    >>> hours = [[22], [23], [1], [2], [10], [11], [13], [14]]
    >>> model = DirectionalSVC(periods=24).fit(hours, ["night"] * 4 + ["day"] * 4)
    >>> model.predict([[0], [12], [24]]).tolist()
    ['night', 'day', 'night']
    """

    def __init__(
        self,
        periods: Any = None,
        *,
        kernel: str = "spline",
        C: float = 1.0,
        kappa: float | str = "scale",
        degree: int = 1,
        linear_kernel: str = "dot",
        scale: str | None = "standard",
        solver: str = "auto",
        n_landmarks: int | None = None,
        probability: bool = False,
        class_weight: Any = None,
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

    def _fit_pairs(self, table: Table, targets: Targets, job: Job) -> None:
        C, options = check_number("C", self.C), self._solver_options()
        kernel, table, landmarks = self._prepare_kernel(table, targets, job)
        machine = solve_exact(
            table,
            targets.labels,
            targets.weights,
            len(targets.classes),
            kernel,
            C,
            job,
            landmarks=landmarks,
            **options,
        )
        warn_if_short(machine, kernel, table, C, options["max_iter"])
        self._adopt(machine, kernel, table, landmarks)

    def _pair_scores(self, table: Table, job: Job) -> Floats:
        return score_pairs(self.scorer_, table, job)

    def _solver_options(self) -> dict[str, Any]:
        unlimited = self.max_iter is None or self.max_iter == -1
        return {
            "solver": self.solver,
            "tol": check_number("tol", self.tol, high=1.0),
            "max_iter": None if unlimited else check_integer("max_iter", self.max_iter),
            "cache_size": check_number("cache_size", self.cache_size),
        }

    def _prepare_kernel(
        self, table: Table, targets: Targets, job: Job
    ) -> tuple[Kernel, Table, Landmarks]:
        """Everything that the values of C share."""
        weights = targets.kept_sample_weight()
        kernel, table = fit_kernel(
            self.kernel,
            table,
            weights,
            kappa=self.kappa,
            degree=self.degree,
            linear_kernel=self.linear_kernel,
            threads=job.threads,
        )
        landmarks = NO_LANDMARKS
        if self.n_landmarks is not None:
            count = check_landmark_count(self.n_landmarks)
            if not has_exact_features(kernel):
                landmarks = choose_landmarks(
                    kernel, table, targets.weights, count, self.random_state, job
                )
        return kernel, table, landmarks

    def _adopt(self, machine: Machine, kernel: Kernel, table: Table, landmarks: Landmarks) -> None:
        self.scorer_ = make_scorer(machine, kernel, table, self.tol, landmarks)
        intercepts = machine.intercepts
        if uses_dot_product(kernel) and not len(landmarks.points):
            intercepts = intercepts - self._centring_shift(machine, table)
        # LIBSVM scores a pair's first class as positive, except where scikit-learn has only two.
        sign = 1.0 if len(machine.class_sizes) == 2 else -1.0
        self.support_, self.n_support_ = machine.support, machine.class_sizes
        self.dual_coef_, self.intercept_ = sign * machine.coefficients.T, sign * intercepts
        self.objective_, self.duality_gap_ = machine.objectives, machine.relative_gaps
        self.n_iter_, self.solver_, self.kappa_ = (
            machine.iterations,
            machine.solver,
            kernel["kappa"],
        )

    def _centring_shift(self, machine: Machine, table: Table) -> Floats:
        """w · centre for each pair: the solvers centre the linear columns, `intercept_` not."""
        centre = self.columns_["centre"]
        if machine.collapsed is not None:
            weights = machine.collapsed["feature_weights"]
            return np.asarray(centre @ weights[len(weights) - len(centre) :])
        terms = machine.coefficients * (table.linear[machine.support] @ centre)[:, None]
        sums = np.stack(
            [part.sum(axis=0) for part in np.split(terms, np.cumsum(machine.class_sizes)[:-1])]
        )
        first, second = np.triu_indices(len(sums), 1)
        return np.asarray(sums[first, second - 1] + sums[second, first])
