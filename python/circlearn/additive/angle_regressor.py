"""The self-tuning model for a direction, a clock time or an axis."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin

from ..base import (
    Floats,
    Job,
    all_or_nothing,
    check_number,
    check_share,
    count_threads,
    public,
    read_sample_weight,
)
from ..base.labels import require_label_count
from ..columns.model import Outputs
from ..columns.targets import read_angles
from . import arcs
from .coordinates import Coordinates
from .estimator import Response, SmoothEstimator
from .examples import Loss
from .fitting import Fit
from .held_out import score_left_out, weigh_left_out
from .model import SmoothModel

TARGET_NAME = "y, with its target_period,"
_BLOCK_ROWS = 4096
_LEVELS = np.linspace(0, 1, 201)
_CALIBRATION_ROWS = 8000


@public
class AngleRegressor(RegressorMixin, SmoothEstimator):
    """A regressor whose target is an angle.

    It fits cos mθ and sin mθ for m = 1 to 6 with the model of `DirectionalRegressor`, on one
    design. Those moments describe θ's distribution for each row. The prediction is its circular
    median, which has the least expected arc to the truth, and does not fall between two modes as a
    mean does.

    Parameters
    ----------
    periods : dict, list, period or None, default=None
        Which columns are periodic, as in `DirectionalSVC`.
    target_period : period, default=360
        The period of y, as for a column: 180 for an axis, 24 for hours, "day" for times.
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
    period_ : float
        A turn in the units of the predictions, which are hours for "day" and days for a longer
        cycle.

    See Also
    --------
    circlearn.metrics.angular_error : The mean arc between two sets of angles.

    Examples
    --------
    >>> import numpy as np
    >>> from circlearn import AngleRegressor
    >>> hours = np.random.default_rng(0).uniform(0, 24, (500, 1))
    >>> wind = (10 + 40 * np.cos(hours[:, 0] * np.pi / 12)) % 360
    >>> AngleRegressor(periods=24).fit(hours, wind).predict([[0], [12]]).round().tolist()
    [50.0, 330.0]
    """

    def __init__(
        self,
        periods: Any = None,
        *,
        target_period: Any = 360,
        interactions: Any = "auto",
        cv: Any = "auto",
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.periods = periods
        self.target_period = target_period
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
            In any form that a periodic column takes, such as numbers, compass points or times.
        sample_weight : array of shape (n_samples,), optional
            Multiplies each row's loss.
        groups : array of shape (n_samples,), optional
            Rows of one group are held out together.

        Returns
        -------
        self
            The fitted estimator.
        """
        turns, self.period_ = read_angles(y, self.target_period, TARGET_NAME)
        self.fit_rows(self._read_rows(X, len(turns), sample_weight, groups), turns)
        return self

    def respond(self, values: Floats, weights: Floats) -> Response:
        """Angles are measured from their mean, so that turning them all changes nothing."""
        shares = weights / weights.max()
        self.origin_ = float(np.angle((shares * np.exp(2j * np.pi * values)).sum()) / (2 * np.pi))
        encode = partial(_to_targets, self.origin_)
        targets = encode(values)
        means = np.einsum("r,ro->o", shares / shares.sum(), targets)
        return Response(Loss("squared_error"), targets, encode, means, "harmonics")

    def _calibrate(self, fit: Fit) -> None:
        """Learn which nominal coverage gives each true one, on rows that each split held out."""
        rows, reaches, weights = fit.rows, [], []
        if fit.split_weights is None:
            trials, newcomer = rows.weights / weigh_left_out(rows), 1.0
        else:
            rows = rows.sample(_CALIBRATION_ROWS, fit.random)
            trials, newcomer = rows.weights, float(rows.weights.mean())
        for part, (start, end) in enumerate(pairwise(rows.bounds)):
            for scores in _score_unseen(fit, rows.table[start:end], part):
                cosines, sines = rows.targets[start:end, :2].T
                turns = np.arctan2(sines, cosines) / (2 * np.pi)
                reaches.append(arcs.measure_reaches(arcs.to_moments(scores), turns))
                weights.append(trials[start:end])
        # A row's repeats make one step, as its weight would.
        found, steps = np.unique(np.concatenate(reaches).round(9), return_inverse=True)
        shares = np.bincount(steps, np.concatenate(weights)).cumsum(dtype=np.float64)
        # A new row may be the farthest of all, which counts on a short table.
        shares = np.append(shares / (shares[-1] + newcomer), 1)
        self.reaches_ = np.interp(_LEVELS, shares, np.append(found, 1))

    def predict(self, X: Any) -> Floats:
        """Each row's circular median.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Rows with the columns of training.

        Returns
        -------
        ndarray of shape (n_samples,)
            From 0 up to `period_`.
        """
        return self._angles(X, arcs.find_medians)

    def predict_interval(self, X: Any, coverage: float = 0.8) -> Floats:
        """An arc around each row's median. This share of the arcs hold the true angle.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Rows with the columns of training.
        coverage : float between 0 and 1, default=0.8
            As measured on held-out training rows.

        Returns
        -------
        ndarray of shape (n_samples, 2)
            The start and the end, from 0 up to `period_`. The arc runs upwards from the start, so
            it passes 0 if the end is the smaller.
        """
        coverage = check_share("coverage", coverage)

        def find(moments: arcs.Moments) -> Floats:
            reach = float(np.interp(coverage, _LEVELS, self.reaches_))
            return arcs.find_arcs(moments, float(np.clip(reach, 1e-9, 1 - 1e-9)))

        return self._angles(X, find)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """One minus the predictions' mean arc to y, over that of the best constant.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Rows with the columns of training.
        y : array of shape (n_samples,)
            The true angles.
        sample_weight : array of shape (n_samples,), optional
            Each row's weight in the means.

        Returns
        -------
        float
            At most 1, and 0 for the best constant.
        """
        guesses, turns = (
            self.predict(X) / self.period_,
            read_angles(y, self.target_period, checked=False)[0],
        )
        require_label_count(len(guesses), len(turns))
        weights = read_sample_weight(sample_weight, len(turns))
        error = float(np.average(np.abs((guesses - turns + 0.5) % 1 - 0.5), weights=weights))
        constant = arcs.least_mean_arc(turns, weights)
        return 1 - error / constant if constant > 1e-12 else float(error < 1e-6)

    def _angles(self, X: Any, find: Callable[[arcs.Moments], Floats]) -> Floats:
        table = self.read_table(X)
        moments = arcs.to_moments(
            self.fitted_model().scores(table, Job(count_threads(self.n_jobs)))
        )
        blocks = (
            moments[start : start + _BLOCK_ROWS] for start in range(0, len(moments), _BLOCK_ROWS)
        )
        turns = np.concatenate(list(map(find, blocks))) + self.origin_
        if np.isnan(turns).any():
            raise ValueError("An angle is NaN: the fitted attributes are damaged. Fit again.")
        return arcs.to_angles(turns, check_number("period_", self.period_))

    def fitted_model(self) -> SmoothModel:
        """The fitted model, for the tables that `read_table` returns."""
        return SmoothModel(self.scorer_, self._outputs(), self.origin_)

    def _outputs(self) -> Outputs:
        quarter = "π/2" if self.period_ == 2 * np.pi else f"{self.period_ / 4:g}"
        return Outputs("angle", ["towards 0", f"towards {quarter}"], "mean vector", self.period_)


def _score_unseen(fit: Fit, table: Coordinates, part: int) -> list[Floats]:
    """By each split that holds out this part of the rows. Without splits, it is all of them."""
    if fit.split_weights is None:
        return [score_left_out(fit)]
    models = fit.split_weights.swapaxes(0, 1)[fit.splits.test[:, part] > 0]
    return [fit.design.scores(table=table, weights=model, job=fit.job) for model in models]


def _to_targets(origin: float, turns: Floats) -> NDArray[np.float32]:
    return arcs.to_targets(turns - origin)
