"""The SVM that chooses its own kernel, κ and C."""

from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import get_scorer
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ..base import Floats, all_or_nothing, check_flag, check_number, public, read_targets, start_job
from ..base.labels import encode_labels, require_label_count
from ..columns.cells import open_table
from ..folds import read_dependence
from ..svm.directional import DirectionalSVC
from ..svm.pairwise import WeighingClassifier
from .folds import Data, make_splits
from .grid import Grid, Parameters, make_grid
from .results import tabulate
from .rounds import Search, plan_rounds, run_rounds
from .scoring import Scoring, call_scorer, has_rare_class

_SHARED = ("periods", "scale", "probability", "class_weight", "tol", "random_state")


@public
class DirectionalSVCCV(WeighingClassifier):
    """`DirectionalSVC` with its kernel, κ and C chosen by cross-validation.

    Every candidate is tried on a sample of each fold. The best go on to four times the rows, for
    up to three rounds, and the winner is fitted to the whole table. Scaling, categories and ranks
    are learned inside each fold, and each C starts from the solution at the one before.

    Parameters
    ----------
    periods : dict, list, period or None, default=None
        Which columns are periodic, as in `DirectionalSVC`.
    kernels : sequence of str, default=("spline", "joint_laplace", "joint_von_mises")
        Any of `DirectionalSVC`'s. A tie goes to the earlier kernel, then the smaller κ and C.
    linear_kernels : sequence of str, default=("dot", "piecewise")
        Tried with each summed kernel.
    Cs : sequence of float or "auto", default="auto"
        Tried with every kernel and κ. "auto" is the powers of ten from 0.01 to 100, and down to
        about 100 / n_samples.
    kappas : sequence of float, "scale" or "learn", or "auto", default="auto"
        Tried with each kernel that has a κ. "auto" is ¼, 1, 4 and 16 times the kernel's
        `kappa="scale"`, to two digits, and at most 5 for a summed kernel. For "joint_laplace"
        it adds "learn", which only the joint kernels take, and which learns inside each fold.
    n_landmarks : int, "auto" or None, default="auto"
        Up to 5,000, for the kernels that have no near-linear exact solver. "auto" is 500 on more
        than 50,000 rows, and the exact kernel otherwise. None is always exact.
    exhaustive : bool, default=False
        Try every candidate on all rows of every fold, as `GridSearchCV` does. Otherwise the last
        round trains on at most 32,000 rows of a fold, or up to 128,000 if one class dominates.
    cv : "auto", int, splitter or iterable of (train, test), default="auto"
        "auto" deals runs of consecutive rows into four folds. A number means stratified folds
        without shuffling. Both keep `groups` whole. A split with one class to train on is skipped
        with a warning.
    scoring : str, callable or None, default=None
        A scikit-learn scorer's name, or `scorer(estimator, X, y)`; higher is better. None is
        accuracy, with rows weighted as in training: by sample weight times class weight. If one
        class has under half the weight of another, it is the mean of that and the pairs' AUC.
    probability : bool, default=False
        Calibrate the final model, and offer `predict_proba`. Candidates are calibrated only if
        `scoring` asks them for probabilities.
    scale : {"standard", "minmax", None}, default="standard"
        As in `DirectionalSVC`, for every candidate.
    class_weight : "auto", "balanced", dict or None, default="auto"
        As in `DirectionalSVC`, for every candidate.
    tol : float, default=1e-3
        As in `DirectionalSVC`, for every candidate.
    n_jobs : int, optional
        Threads in all; by default `OMP_NUM_THREADS`, or else every usable core. Results do not
        depend on it. Inside `joblib.parallel_config`, the search runs on that back end.
    random_state : int, RandomState or None, default=0
        For the samples of rows, the landmarks and the folds.
    verbose : bool, default=False
        Show progress bars.

    Attributes
    ----------
    best_params_ : dict
        The winner's parameters, with `n_landmarks` if its kernel is approximated.
    best_estimator_ : DirectionalSVC
        Fitted to all rows with `best_params_`. It makes the predictions.
    best_score_ : float
        The winner's mean held-out score. As the best of many, it is optimistic.
    best_index_ : int
        The winner's position in `cv_results_`.
    cv_results_ : dict of arrays
        One entry for each candidate, under `GridSearchCV`'s keys, from the last round that it
        reached. "iter" is that round, "n_resources" its training rows in a fold, and "converged"
        whether every fit reached its optimum.
    n_splits_ : int
        As in `GridSearchCV`.
    classes_ : ndarray of shape (n_classes,)

    See Also
    --------
    DirectionalSVC : The model that is tuned.
    DirectionalClassifier : A classifier that needs no search.

    Examples
    --------
    >>> import numpy as np
    >>> from circlearn import DirectionalSVCCV
    >>> angles = np.random.default_rng(0).uniform(0, 360, (300, 2))
    >>> aligned = np.cos(np.radians(angles[:, 0] - angles[:, 1])) > 0
    >>> model = DirectionalSVCCV(periods=360).fit(angles, aligned)
    >>> model.best_params_["kernel"], model.predict([[355, 5], [90, 270]]).tolist()
    ('joint_von_mises', [True, False])
    """

    _takes_codes = True

    def __init__(
        self,
        periods: Any = None,
        *,
        kernels: Any = ("spline", "joint_laplace", "joint_von_mises"),
        linear_kernels: Any = ("dot", "piecewise"),
        Cs: Any = "auto",
        kappas: Any = "auto",
        n_landmarks: int | str | None = "auto",
        exhaustive: bool = False,
        cv: Any = "auto",
        scoring: Any = None,
        probability: bool = False,
        scale: str | None = "standard",
        class_weight: Any = "auto",
        tol: float = 1e-3,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.periods = periods
        self.kernels = kernels
        self.linear_kernels = linear_kernels
        self.Cs = Cs
        self.kappas = kappas
        self.n_landmarks = n_landmarks
        self.exhaustive = exhaustive
        self.cv = cv
        self.scoring = scoring
        self.probability = probability
        self.scale = scale
        self.class_weight = class_weight
        self.tol = tol
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Search, then fit the winner to all rows.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            In time order, if the rows have one and X has no timestamp.
        y : array of shape (n_samples,)
            The labels.
        sample_weight : array of shape (n_samples,), optional
            Multiplies each row's loss, and its part in the held-out scores.
        groups : array of shape (n_samples,), optional
            Rows of one group are held out together.

        Returns
        -------
        self
            The fitted estimator.
        """
        exhaustive, scorer = check_flag("exhaustive", self.exhaustive), self._scorer()
        check_flag("probability", self.probability)
        check_number("tol", self.tol, high=1.0)
        data, grid, by_rank = self._open(X, y, sample_weight, groups)
        random = check_random_state(self.random_state)
        shared = cast(Parameters, {name: getattr(self, name) for name in _SHARED})
        if not isinstance(self.random_state, int | np.integer):
            # Tasks that drew from one generator would depend on the order in which they ran.
            shared["random_state"] = int(random.randint(2**31 - 1))
        splits = make_splits(self.cv, data, groups, random)
        search = Search(data, splits, grid, shared, scorer, by_rank)
        with start_job(self.n_jobs, self.verbose, type(self).__name__) as job:
            standings = run_rounds(search, plan_rounds(search, exhaustive), job)

        self.cv_results_, self.n_splits_ = tabulate(grid, standings), len(search.splits)
        self.best_index_ = int(self.cv_results_["rank_test_score"].argmin())
        self.best_params_ = grid.params(self.best_index_)
        self.best_score_ = float(self.cv_results_["mean_test_score"][self.best_index_])
        self.best_estimator_ = DirectionalSVC(
            **(shared | self.best_params_), n_jobs=self.n_jobs, verbose=self.verbose
        ).fit(X, y, sample_weight, groups)
        self.classes_ = self.best_estimator_.classes_
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The classes that `best_estimator_` predicts.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Rows with the columns of training.

        Returns
        -------
        ndarray of shape (n_samples,)
            Labels from `classes_`.
        """
        return self._best().predict(X)

    def decision_function(self, X: Any) -> Floats:
        """The scores of `best_estimator_`.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Rows with the columns of training.

        Returns
        -------
        ndarray of shape (n_samples,) for two classes, else (n_samples, n_classes)
            As from `DirectionalSVC.decision_function`.
        """
        return self._best().decision_function(X)

    @available_if(lambda search: search.probability)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class. It needs `probability=True`.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Rows with the columns of training.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        return np.asarray(self._best().predict_proba(X))

    @available_if(lambda search: search.probability)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithms of `predict_proba`.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Rows with the columns of training.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        return np.asarray(self._best().predict_log_proba(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The score under `scoring`; by default, accuracy.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Rows with the columns of training.
        y : array of shape (n_samples,)
            The true labels.
        sample_weight : array of shape (n_samples,), optional
            Each row's weight in the score.

        Returns
        -------
        float
            Higher is better.
        """
        if (scorer := self._scorer()) is None:
            return self._best().score(X, y, sample_weight)
        classes, codes = encode_labels(y)
        return call_scorer(scorer, self._best(), X, classes.take(codes), sample_weight)

    def _best(self) -> DirectionalSVC:
        if not hasattr(self, "best_estimator_"):
            check_is_fitted(self, "best_estimator_")
        return self.best_estimator_

    def _scorer(self) -> Scoring | None:
        if not (self.scoring is None or isinstance(self.scoring, str) or callable(self.scoring)):
            raise ValueError(
                "scoring must be one scorer: a name, a callable (estimator, X, y) or None; got "
                f"{self.scoring!r}."
            )
        scorer: Scoring | None = get_scorer(self.scoring)
        return scorer

    def _open(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> tuple[Data, Grid, bool]:
        """Check the whole table, so that its faults are named before any fold's."""
        cells = open_table(X)
        targets = read_targets(y, sample_weight, self._fixed_class_weight())
        require_label_count(cells.rows, len(targets.labels))
        weights = targets.kept_sample_weight()
        table = self._learn_columns(X, cells, weights, centre=True)
        grid = make_grid(self, table, weights)
        given = None if sample_weight is None else targets.sample_weight
        dependence = read_dependence(cells, groups).with_repeats(table, targets.labels, weights)
        data = Data(X, cells, self.columns_, *encode_labels(y), given, weights > 0, dependence)
        return data, grid, has_rare_class(np.bincount(targets.labels, targets.weights))
