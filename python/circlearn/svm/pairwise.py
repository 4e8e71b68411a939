"""The one-vs-one front that every support vector classifier shares."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ..base import Floats, Job, all_or_nothing, check_flag, count_threads, start_job
from ..base.pairs import count_pairs
from ..columns import TabularClassifier
from ..columns.cells import open_table
from ..folds import Dependence, read_dependence
from .one_vs_one import OneVsOneModel
from .problem import PairModel, Problem, Solution
from .rare_classes import fixed_class_weight, is_auto
from .training import Adjustment, Policy, Trainer, train

_SIGNS = np.array([-1.0, 1.0])


def _wants_probabilities(model: PairwiseSVC[Any]) -> bool:
    if not model.probability:
        raise AttributeError("Probabilities need probability=True.")
    return True


class WeighingClassifier(TabularClassifier):
    """Takes `class_weight="auto"`, and `groups` in `fit`."""

    class_weight: Any
    # Groups that a search or cross-validation holds out together belong together inside too.
    __metadata_request__fit: ClassVar = {"groups": True}

    def _fixed_class_weight(self) -> Any:
        return fixed_class_weight(self.class_weight)


class PairwiseSVC[SolutionT: Solution](WeighingClassifier):
    """Fits and scores one binary model for each pair of classes.

    Pairs run (0, 1), (0, 2), ..., (1, 2), ..., and a positive score means the pair's second class.
    Subclasses have the parameters `probability`, `random_state`, `n_jobs` and `verbose`.
    """

    def make_trainer(self, problem: Problem, sample_weight: Floats, job: Job) -> Trainer[SolutionT]:
        """The solver that the parameters ask for. The estimator does not change."""
        raise NotImplementedError

    def _store(self, solution: SolutionT, shifts: Floats) -> None:
        """Set the fitted attributes, with `shifts` added to the intercepts."""
        raise NotImplementedError

    def _pair_model(self) -> PairModel:
        raise NotImplementedError

    def make_policy(self, dependence: Dependence) -> Policy:
        """What the parameters ask of the steps around the solver."""
        calibrate = check_flag("probability", self.probability)
        return Policy(is_auto(self.class_weight), calibrate, self.random_state, dependence)

    def set_solution(self, solution: SolutionT, adjustment: Adjustment) -> Self:
        """The last step of any way of fitting, after the columns and classes are set."""
        self._store(solution, adjustment.shifts)
        self.rebalanced_ = adjustment.rebalanced
        if adjustment.calibration is not None:
            self.calibration_ = adjustment.calibration
        return self

    def fitted_model(self) -> OneVsOneModel:
        """The fitted model, for the tables that `read_table` returns."""
        calibration = np.asarray(self.calibration_) if hasattr(self, "calibration_") else None
        return OneVsOneModel(self._pair_model(), self.classes_, calibration)

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fit one binary model for each pair of classes.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            In time order, if the rows have one and X has no timestamp.
        y : array of shape (n_samples,)
            The labels.
        sample_weight : array of shape (n_samples,), optional
            Multiplies each row's loss.
        groups : array of shape (n_samples,), optional
            Rows of one group are held out together wherever the fit validates.

        Returns
        -------
        self
            The fitted estimator.
        """
        cells = open_table(X)
        policy = self.make_policy(read_dependence(cells, groups))
        table, targets = self._read_training(X, y, sample_weight, centre=True, cells=cells)
        classes, times = len(targets.classes), policy.dependence.times
        problem = Problem(table, targets.labels, targets.weights, classes, times=times)
        with start_job(self.n_jobs, self.verbose, type(self).__name__) as job:
            trainer = self.make_trainer(problem, targets.kept_sample_weight(), job)
            return self.set_solution(*train(trainer, problem, policy, job))

    def decision_function(self, X: Any) -> Floats:
        """Score each row.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Rows with the columns of training.

        Returns
        -------
        ndarray of shape (n_samples,) for two classes, else (n_samples, n_classes)
            With two classes, a positive score means `classes_[1]`. With more, a class scores its
            one-vs-one votes plus a confidence within ±1/3, which breaks ties. With
            `probability=True` the scores are log-odds for two classes, and log-probabilities for
            more.
        """
        table = self.read_table(X)
        return self.fitted_model().decisions(table, Job(count_threads(self.n_jobs)))

    def predict(self, X: Any) -> NDArray[Any]:
        """The class with the highest score, which is also the most probable one.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Rows with the columns of training.

        Returns
        -------
        ndarray of shape (n_samples,)
            Labels from `classes_`.
        """
        table = self.read_table(X)
        winners = self.fitted_model().winners(table, Job(count_threads(self.n_jobs)))
        return np.asarray(self.classes_.take(winners))

    @available_if(_wants_probabilities)  # type: ignore[untyped-decorator]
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
        scores = self._calibrated_scores(X)
        return np.asarray(expit(scores[:, None] * _SIGNS) if scores.ndim == 1 else np.exp(scores))

    @available_if(_wants_probabilities)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithms of `predict_proba`, finite even where a probability rounds to 0.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Rows with the columns of training.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        scores = self._calibrated_scores(X)
        return np.asarray(log_expit(scores[:, None] * _SIGNS) if scores.ndim == 1 else scores)

    def _calibrated_scores(self, X: Any) -> Floats:
        if not hasattr(self, "calibration_"):
            advice = "This %(name)s has not been fitted with probability=True. Call fit."
            check_is_fitted(self, "calibration_", msg=advice)
        return self.decision_function(X)

    def _migrate(self, old_format: int) -> None:
        super()._migrate(old_format)
        if old_format == 1 and hasattr(self, "classes_"):
            self.rebalanced_ = np.zeros(count_pairs(len(self.classes_)), np.bool_)
