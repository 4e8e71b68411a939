"""Logistic regression on the cosines and sines of the angles."""

import math
from typing import Any, Self

import numpy as np

from ..base import Floats, Job, all_or_nothing, check_integer, check_number, public
from ..columns import embed
from .logistic_fit import fit_logistic
from .softmax import SoftmaxClassifier, direction_of


@public
class DirectionalLogisticRegression(SoftmaxClassifier):
    """Logistic regression in which each angle contributes one sine wave.

    For two classes, P(classes_[1] | x) = 1 / (1 + exp(w₀ + Σ wᵢ sin(xᵢ + θᵢ) + linear part)). That
    is an ordinary logistic regression on (cos xᵢ, sin xᵢ), fitted by minimising
    ½‖coef‖² + C Σ log loss. With more classes the model is multinomial.

    Parameters
    ----------
    periods : dict, list, number, str or None, default=None
        The periodic columns and their periods, such as ``{"wind_dir": 360, "time": "day"}``.
    C : float, default=1.0
        The weight of the loss against the penalty, as in `LogisticRegression`.
    scale : {"standard", "minmax", None}, default="standard"
        The scaling of the linear columns.
    class_weight : dict, "balanced" or None, default=None
        Multiplies the weights of each class's rows; "balanced" gives every class the same total.
    tol : float, default=1e-4
        The fit stops at this norm of the mean loss's gradient, on features whitened by the Hessian
        at the start.
    max_iter : int, default=1000
        The most passes over the rows. Stopping short gives a `ConvergenceWarning`.
    n_jobs : int or None, default=None
        The number of threads. Results do not depend on it.

    Attributes
    ----------
    coef_ : array of shape (1 or n_classes, n_features_out)
        For each angle's cosine and sine, then the scaled linear columns, as `CircularEncoder`
        orders them. As in scikit-learn, a positive score favours the class.
    intercept_ : array of shape (1 or n_classes,)
        With scikit-learn's sign, so w₀ is its negative.
    amplitudes_, phases_ : arrays of shape (1 or n_classes, n_angles)
        wᵢ and θᵢ of the formula, θᵢ in radians.
    peaks_ : array of shape (1 or n_classes, n_angles)
        The direction that most favours the class, in each column's own units.
    n_iter_ : int
        The steps taken.

    See Also
    --------
    WaveSVC : One wave for each angle, under the hinge loss.
    DirectionalClassifier : Any curve for each column, and interactions.

    Examples
    --------
    >>> from circlearn import DirectionalLogisticRegression
    >>> model = DirectionalLogisticRegression(24).fit([[23], [1], [11], [13]], [0, 0, 1, 1])
    >>> model.peaks_.round().tolist(), model.predict([[22], [14]]).tolist()
    ([[12.0]], [0, 1])
    """

    def __init__(
        self,
        periods: Any = None,
        *,
        C: float = 1.0,
        scale: str | None = "standard",
        class_weight: Any = None,
        tol: float = 1e-4,
        max_iter: int = 1000,
        n_jobs: int | None = None,
    ) -> None:
        self.periods = periods
        self.C = C
        self.scale = scale
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter
        self.n_jobs = n_jobs

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model.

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
        C, tol = check_number("C", self.C), check_number("tol", self.tol)
        max_iter = check_integer("max_iter", self.max_iter)
        table, targets = self._read_training(X, y, sample_weight, centre=True)
        job = Job(self._threads_for(2 * table.phases.size + table.linear.size))
        features = embed(table, threads=job.threads)
        waves = 2 * table.phases.shape[1]
        del table
        self.coef_, intercept, self.n_iter_ = fit_logistic(features, targets, C, tol, max_iter, job)
        self.intercept_ = intercept - self._centre_score()

        cosines, sines = self.coef_[:, 0:waves:2], self.coef_[:, 1:waves:2]
        self.amplitudes_ = np.hypot(cosines, sines)
        self.phases_ = direction_of(-sines, -cosines, math.tau)
        self.peaks_ = direction_of(cosines, sines, self.columns_["phase_period"])
        return self

    def _centre_score(self) -> Floats:
        """What centring the linear columns took from every score."""
        centre = self.columns_["centre"]
        return np.asarray(self.coef_[:, self.coef_.shape[1] - len(centre) :] @ centre)

    def _score(self, features: Floats) -> Floats:
        scores: Floats = self.coef_ @ features.T
        scores += (self.intercept_ + self._centre_score())[:, None]
        return scores
