"""A multilayer perceptron on the cosines and sines of the angles."""

from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from .. import _core
from ..base import (
    Floats,
    Job,
    all_or_nothing,
    check_integer,
    check_number,
    count_threads,
    public,
    start_job,
)
from ..base.arrays import SCORE_OVERFLOWED
from ..columns import embed
from .softmax import SoftmaxClassifier

MAX_LAYERS = 100
MAX_UNITS = 10_000


@public
class DirectionalMLPClassifier(SoftmaxClassifier):
    """A neural network on (cos x, sin x) for each angle x, and the other columns.

    Each hidden layer is dense, with batch normalisation, ReLU and dropout. Adam minimises the
    weighted mean cross-entropy plus ½ alpha ‖weights‖². Fitting needs PyTorch
    (`pip install torch`); a fitted model predicts without it.

    Parameters
    ----------
    periods : dict, list, number, str or None, default=None
        The periodic columns and their periods, such as ``{"wind_dir": 360, "time": "day"}``.
    hidden_layer_sizes : sequence of int, default=(256, 256, 256)
        Up to 100 layers of up to 10,000 units.
    dropout : float, default=0.1
        The share of hidden units dropped at each step, from 0 to 0.99.
    alpha : float, default=1e-4
        The penalty on the weights.
    learning_rate : float, default=1e-3
        Adam's step size.
    batch_size : int, default=200
        The rows are dealt into equal batches of at least this size, which is 2 or more.
    max_iter : int, default=200
        The most epochs. Using them all is normal, and raises no warning.
    tol : float, default=1e-4
        The least fall in the training loss that counts as progress.
    n_iter_no_change : int, default=10
        Training stops after this many epochs in a row fail to lower the best loss by `tol`.
    scale : {"standard", "minmax", None}, default="standard"
        The scaling of the linear columns.
    class_weight : dict, "balanced" or None, default=None
        Multiplies the weights of each class's rows; "balanced" gives every class the same total.
    random_state : int, RandomState or None, default=0
        For the starting weights, the batches and dropout.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    coefs_, intercepts_ : lists of arrays
        One for each layer, with batch normalisation folded in. The linear inputs are centred.
    loss_curve_ : list of float
        Each epoch's mean cross-entropy.
    n_iter_ : int
        The epochs run.

    See Also
    --------
    DirectionalClassifier : Interactions between columns, without PyTorch or tuning.

    Examples
    --------
    >>> from circlearn import DirectionalMLPClassifier
    >>> X, y = [[0], [180], [90], [270]], ["NS", "NS", "EW", "EW"]
    >>> model = DirectionalMLPClassifier(360, random_state=0).fit(X, y)
    >>> model.predict([[355], [95]]).tolist()
    ['NS', 'EW']
    """

    _is_additive = False

    def __init__(
        self,
        periods: Any = None,
        *,
        hidden_layer_sizes: Any = (256, 256, 256),
        dropout: float = 0.1,
        alpha: float = 1e-4,
        learning_rate: float = 1e-3,
        batch_size: int = 200,
        max_iter: int = 200,
        tol: float = 1e-4,
        n_iter_no_change: int = 10,
        scale: str | None = "standard",
        class_weight: Any = None,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.periods = periods
        self.hidden_layer_sizes = hidden_layer_sizes
        self.dropout = dropout
        self.alpha = alpha
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.max_iter = max_iter
        self.tol = tol
        self.n_iter_no_change = n_iter_no_change
        self.scale = scale
        self.class_weight = class_weight
        self.random_state = random_state
        self.verbose = verbose

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train the network.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            The training rows.
        y : array of shape (n_samples,)
            The labels.
        sample_weight : array of shape (n_samples,), optional
            Multiplies each row's loss.

        Returns
        -------
        self
            The fitted estimator.
        """
        try:
            from .network import Settings, train
        except ModuleNotFoundError as error:
            raise ImportError(
                "Fitting DirectionalMLPClassifier needs PyTorch: pip install torch"
            ) from error

        settings = Settings(
            self._layer_sizes(),
            check_number("dropout", self.dropout, allow_zero=True, high=0.99),
            check_number("alpha", self.alpha, allow_zero=True),
            check_number("learning_rate", self.learning_rate),
            check_integer("batch_size", self.batch_size, low=2),
            check_integer("max_iter", self.max_iter),
            check_number("tol", self.tol, allow_zero=True),
            check_integer("n_iter_no_change", self.n_iter_no_change),
        )
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        table, targets = self._read_training(X, y, sample_weight, centre=True)
        with start_job(1, self.verbose, type(self).__name__) as job:
            fitted = train(embed(table), targets, settings, rng, job)
        self.coefs_, self.intercepts_, self.loss_curve_ = fitted
        self.n_iter_ = len(self.loss_curve_)
        return self

    def _layer_sizes(self) -> list[int]:
        sizes = np.atleast_1d(self.hidden_layer_sizes).tolist()
        check_integer("The number of hidden_layer_sizes", len(sizes), high=MAX_LAYERS)
        return [check_integer("Each of hidden_layer_sizes", size, high=MAX_UNITS) for size in sizes]

    def _score(self, features: Floats) -> Floats:
        layers: list[Any] = list(zip(self.coefs_, map(np.asarray, self.intercepts_), strict=True))
        try:
            scores = _core.layers.apply(features, layers, None, Job(count_threads(None)))
        except OverflowError:
            raise ValueError(SCORE_OVERFLOWED) from None
        return np.ascontiguousarray(scores.T)
