"""The self-tuning model for a quantity."""

from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from ..base import Floats, all_or_nothing, check_choice, check_share, public
from ..columns.model import Outputs
from ..columns.targets import read_numbers
from .estimator import Response, SmoothEstimator
from .examples import Loss

LOSSES = ("squared_error", "poisson", "gamma", "quantile")
_FIRST_CORNER = 0.3  # of the mean distance from the quantile; it narrows as the fit improves
# Only a row of next to no weight can lie this many spreads out, where single precision overflows.
_FARTHEST = 1e15
# A quantile is blind to how far out a value lies, but the spread is not. So values are brought in
# to this many times the distance that holds this share of them.
_OUTLIER, _BULK = 1000, 0.99
# The share and the number of rows at an end of the range that show it to be a bound.
_PILE, _PILED_ROWS = 0.02, 10


@public
class DirectionalRegressor(RegressorMixin, SmoothEstimator):
    """A regressor for tables with periodic columns that needs no tuning.

    The prediction, or its logarithm, is b + Σ curve(xⱼ) + Σ surface(xⱼ, xₗ) + joint(x). The fit
    minimises the loss plus a penalty on each term's roughness, whose strength it chooses on
    held-out runs of rows. The units of y make no difference.

    Parameters
    ----------
    periods : dict, list, period or None, default=None
        Which columns are periodic, as in `DirectionalSVC`.
    loss : {"squared_error", "poisson", "gamma", "quantile"}, default="squared_error"
        The first three predict the mean. "poisson" needs y ≥ 0 and "gamma" y > 0, and under both
        the terms multiply.
    quantile : float between 0 and 1, default=0.5
        For the quantile loss.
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

    See Also
    --------
    DirectionalClassifier, AngleRegressor : The same model, for a class and for an angle.

    Examples
    --------
    >>> import numpy as np
    >>> from circlearn import DirectionalRegressor
    >>> hours = np.random.default_rng(0).uniform(0, 24, (500, 1))
    >>> demand = 100 - 20 * np.cos(hours[:, 0] * np.pi / 12)
    >>> DirectionalRegressor(periods=24).fit(hours, demand).predict([[0], [12]]).round().tolist()
    [80.0, 120.0]
    """

    def __init__(
        self,
        periods: Any = None,
        *,
        loss: str = "squared_error",
        quantile: float = 0.5,
        interactions: Any = "auto",
        cv: Any = "auto",
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.periods = periods
        self.loss = loss
        self.quantile = quantile
        self.interactions = interactions
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.loss in ("poisson", "gamma")
        return tags

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Choose the terms and their smoothness, and fit them.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            In time order, if the rows have one and X has no timestamp.
        y : array of shape (n_samples,)
            The target.
        sample_weight : array of shape (n_samples,), optional
            Multiplies each row's loss.
        groups : array of shape (n_samples,), optional
            Rows of one group are held out together.

        Returns
        -------
        self
            The fitted estimator.
        """
        values = read_numbers(y)
        self.fit_rows(self._read_rows(X, len(values), sample_weight, groups), values)
        return self

    def predict(self, X: Any) -> Floats:
        """The mean or the quantile of y for each row.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Rows with the columns of training.

        Returns
        -------
        ndarray of shape (n_samples,)
            In the units of y.
        """
        return self._decide(X)

    def read_loss(self) -> Loss:
        """The checked `loss` and `quantile`."""
        name = check_choice("loss", self.loss, LOSSES)
        return Loss(name, check_share("quantile", self.quantile), _FIRST_CORNER)

    def respond(self, values: Floats, weights: Floats) -> Response:
        """The values in units of their own size, which single precision can hold."""
        loss = self.read_loss()
        check_range(loss.name, values, weights)
        shares = weights / weights.max()
        shares /= shares.sum()
        values = np.where(weights > 0, values, values[weights.argmax()])
        centre = float((shares * values).sum())
        if loss.name in ("poisson", "gamma"):
            if not centre:
                raise ValueError(f"With loss={loss.name!r}, y must be above 0 in some row.")
            encode = partial(_standardise, 0.0, _FARTHEST * centre, centre)
            return Response(loss, encode(values), encode, np.zeros(1), "log", float(np.log(centre)))
        reach, limits = np.inf, None
        if loss.name == "quantile":
            limits = _find_limits(values, shares)
            order = np.argsort(values)
            rank = np.searchsorted(shares[order].cumsum(), loss.quantile - 1e-9)
            centre = float(values[order[rank]])
            if len(distances := np.abs(values[values != centre] - centre)):
                bulk = np.quantile(distances, max(_BULK, loss.quantile), method="lower")
                reach = _OUTLIER * float(bulk)
        distances = np.minimum(np.abs(values - centre), reach)
        spread = float((shares * distances).sum()) or 1.0
        reach = min(reach, _FARTHEST * spread)
        if loss.is_quadratic:
            squares = np.square(np.minimum(distances, reach) / spread)
            spread *= float(np.sqrt((shares * squares).sum())) or 1.0
        encode = partial(_standardise, centre, reach, spread)
        return Response(
            loss, encode(values), encode, np.zeros(1), "identity", centre, spread, limits=limits
        )

    def _outputs(self) -> Outputs:
        return Outputs(
            "values", ["y"], "log of the mean" if self.scorer_["link"] == "log" else "prediction"
        )


def _find_limits(values: Floats, shares: Floats) -> Floats | None:
    """The ends of y's range at which rows pile up, as dry days do at 0. No quantile lies beyond."""
    ends = np.array([values.min(), values.max()])
    tied = (shares[values == end] for end in ends)
    is_piled = [own.sum() >= _PILE and np.count_nonzero(own) >= _PILED_ROWS for own in tied]
    return np.where(is_piled, ends, [-np.inf, np.inf]) if any(is_piled) else None


def _standardise(centre: float, reach: float, spread: float, values: Floats) -> Floats:
    return np.asarray((values[:, None] - centre).clip(-reach, reach) / spread)


def check_range(loss: str, values: Floats, weights: Floats) -> None:
    is_wrong = (np.abs(values) > 1e300) & (weights > 0)
    need = "within ±1e300"
    if loss in ("poisson", "gamma") and not is_wrong.any():
        is_wrong = ((values < 0) if loss == "poisson" else (values <= 0)) & (weights > 0)
        need = "0 or more" if loss == "poisson" else "above 0"
    if is_wrong.any():
        row = int(is_wrong.argmax())
        raise ValueError(f"With loss={loss!r}, y must be {need}; row {row} has {values[row]:g}.")
