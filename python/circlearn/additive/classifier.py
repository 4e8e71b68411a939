"""The self-tuning model under the logistic and multinomial losses."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_expit

from ..base import Floats, all_or_nothing, public
from ..columns import TabularClassifier
from ..columns.cells import open_table
from ..columns.model import Outputs
from ..folds import read_dependence
from .estimator import Response, Rowset, SmoothEstimator
from .examples import Loss

MAX_CLASSES = 100
_LEAST_SHARE = 1e-30  # single precision weighs a lighter class as nothing


@public
class DirectionalClassifier(SmoothEstimator, TabularClassifier):
    """A classifier for tables with periodic columns that needs no tuning.

    The log-odds are b + Σ curve(xⱼ) + Σ surface(xⱼ, xₗ) + joint(x). The fit minimises the log loss
    plus a penalty on each term's roughness, whose strength it chooses on held-out runs of rows. So
    the probabilities need no calibration.

    Parameters
    ----------
    periods : dict, list, period or None, default=None
        Which columns are periodic, as in `DirectionalSVC`.
    class_weight : dict or "balanced", optional
        Multiplies the weights of each class's rows, and so changes the probabilities. A rare class
        does not need it.
    interactions : "auto", "pairs", list of pairs of columns, or None, default="auto"
        None fits one curve a column. "pairs" adds surfaces for up to 12 pairs of columns that it
        chooses, and a list for those given. "auto" is "pairs" and the joint term: a kernel and
        trees.
    cv : "auto", int, splitter or iterable of (train, test), default="auto"
        The splits on which each term's smoothness is chosen. "auto" deals runs of consecutive rows
        into four folds. At most 10 splits.
    n_jobs : int, optional
        Threads; by default `OMP_NUM_THREADS`, else every usable core. Results never depend on it.
    random_state : int, RandomState or None, default=0
        For the folds, the samples of rows, the landmarks and the trees.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    relevances_ : ndarray of shape (n_features,)
        Each column's share of the change in the scores when the columns are shuffled one by one.
    interactions_ : list of pairs of columns
        Those that have a surface, strongest first.
    classes_ : ndarray of shape (n_classes,)

    See Also
    --------
    DirectionalRegressor, AngleRegressor : The same model, for a number and for an angle.

    Examples
    --------
    >>> import numpy as np
    >>> from circlearn import DirectionalClassifier
    >>> angles = np.random.default_rng(0).uniform(0, 360, (1000, 3))
    >>> aligned = np.cos(np.radians(angles[:, 0] - angles[:, 2])) > 0
    >>> model = DirectionalClassifier(periods=360).fit(angles, aligned)
    >>> model.predict([[355, 0, 5], [90, 0, 270]]).tolist(), model.interactions_[0]
    ([True, False], (0, 2))
    """

    def __init__(
        self,
        periods: Any = None,
        *,
        class_weight: Any = None,
        interactions: Any = "auto",
        cv: Any = "auto",
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.periods = periods
        self.class_weight = class_weight
        self.interactions = interactions
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Choose the terms and their smoothness, and fit them.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            In time order, if the rows have one and X has no timestamp.
        y : array of shape (n_samples,)
            The labels.
        sample_weight : array of shape (n_samples,), optional
            Multiplies each row's loss.
        groups : array of shape (n_samples,), optional
            Rows of one group are held out together.

        Returns
        -------
        self
            The fitted estimator.
        """
        cells = open_table(X)
        dependence = read_dependence(cells, groups)
        table, targets = self._read_training(X, y, sample_weight, cells=cells)
        given = Rowset(X, table, targets.weights, dependence, targets.sample_weight)
        self.fit_rows(given, targets.labels)
        return self

    def respond(self, values: NDArray[Any], weights: Floats) -> Response:
        """For classes as positions in `classes_`."""
        if (classes := len(self.classes_)) > MAX_CLASSES:
            raise ValueError(
                f"y has {classes} classes, and the limit is {MAX_CLASSES}. Merge some, or use "
                "DirectionalLogisticRegression."
            )
        totals = np.bincount(values, weights / weights.max(), classes)
        logs = np.log(np.maximum(totals / totals.max(), _LEAST_SHARE))
        loss, link = (
            (Loss("logistic"), "logit") if classes == 2 else (Loss("multinomial"), "softmax")
        )
        intercepts = np.diff(logs) if classes == 2 else logs - logs.mean()
        return Response(loss, _as_column(values), _as_column, intercepts, link, labels=values)

    def decision_function(self, X: Any) -> Floats:
        """Score each row.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Rows with the columns of training.

        Returns
        -------
        ndarray of shape (n_samples,) for two classes, else (n_samples, n_classes)
            The log-odds of `classes_[1]`, or each class's log-probability.
        """
        return self._decide(X)

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Rows with the columns of training.

        Returns
        -------
        ndarray of shape (n_samples,)
            Labels from `classes_`.
        """
        scores = self._decide(X)
        winners = (scores > 0).view(np.int8) if scores.ndim == 1 else scores.argmax(axis=1)
        return np.asarray(self.classes_.take(winners))

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Rows with the columns of training.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        return np.exp(self.predict_log_proba(X))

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
        scores = self._decide(X)
        return (
            np.asarray(log_expit(np.column_stack([-scores, scores])))
            if scores.ndim == 1
            else scores
        )

    def _outputs(self) -> Outputs:
        classes = self.classes_.tolist()
        return Outputs("pairs" if len(classes) == 2 else "classes", classes, "log-odds")


def _as_column(labels: NDArray[Any]) -> NDArray[Any]:
    return labels[:, None]
