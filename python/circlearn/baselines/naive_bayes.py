"""Naive Bayes with a von Mises likelihood for each angle."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import i0e

from ..base import Floats, Targets, all_or_nothing, check_number, public
from ..columns import Table
from .features import direction_of, embedded_blocks
from .softmax import SoftmaxClassifier
from .von_mises import concentration

# Tighter than this, a class's spread is lost in the rounding of its mean cosine and sine.
_LEAST_SPREAD = 1e-12


class _Terms(NamedTuple):
    """Classes by features. Every log-likelihood here is quadratic in the features."""

    first: Floats
    second: Floats


@public
class VonMisesNB(SoftmaxClassifier):
    """Naive Bayes for angles, numbers and categories.

    Within a class, an angle x has the density exp(κ cos(x - μ)) / (2π I₀(κ)), a number is Gaussian
    and a category is categorical. All are fitted by weighted maximum likelihood. A missing angle
    or an unseen category says nothing about the class; a missing number is the training mean.

    Parameters
    ----------
    periods : dict, list, number, str or None, default=None
        The periodic columns and their periods, such as ``{"wind_dir": 360, "time": "day"}``.
    alpha : float, default=1.0
        Added to the count of every category.
    var_smoothing : float, default=1e-9
        The least variance that a class can have, as a share of the column's own.
    class_weight : dict, "balanced" or None, default=None
        Multiplies the prior; "balanced" makes it uniform.
    n_jobs : int or None, default=None
        The number of threads that read the table.

    Attributes
    ----------
    class_prior_ : array of shape (n_classes,)
    mean_direction_, kappa_ : arrays of shape (n_classes, n_angles)
        μ in each column's own units, and κ.
    mean_, std_ : arrays of shape (n_classes, n_numbers)
        In each column's own units.
    category_log_prob_ : array of shape (n_classes, n_one_hot_columns)

    Examples
    --------
    >>> from circlearn import VonMisesNB
    >>> model = VonMisesNB(360).fit([[350], [10], [170], [190]], ["N", "N", "S", "S"])
    >>> model.mean_direction_.round().tolist(), model.predict([[300]]).tolist()
    ([[0.0], [180.0]], ['N'])
    """

    # Not a parameter: the model is the same at any scale, and this one keeps squares small.
    scale = "standard"

    def __init__(
        self,
        periods: Any = None,
        *,
        alpha: float = 1.0,
        var_smoothing: float = 1e-9,
        class_weight: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.periods = periods
        self.alpha = alpha
        self.var_smoothing = var_smoothing
        self.class_weight = class_weight
        self.n_jobs = n_jobs

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit each class's likelihoods. A sample weight counts as that many copies of the row."""
        alpha = check_number("alpha", self.alpha)
        smoothing = check_number("var_smoothing", self.var_smoothing, high=1)
        table, targets = self._read_training(X, y, sample_weight)
        counts, sums = _class_sums(table, targets)
        priors = counts * targets.class_weight
        self.class_prior_ = priors / priors.sum()

        terms = _Terms(np.zeros_like(sums.first), np.zeros_like(sums.first))
        waves = 2 * table.phases.shape[1]
        is_one_hot = self.columns_["linear_category"] >= 0
        self._fit_angles(sums, terms, waves, smoothing)
        self._fit_categories(sums, terms, waves, is_one_hot, alpha)
        constants = self._fit_numbers(sums, terms, waves, ~is_one_hot, counts, smoothing)

        parts = [*terms, (np.log(self.class_prior_) + constants)[:, None]]
        if len(counts) == 2:
            parts = [part[1:] - part[:1] for part in parts]
        self.terms_ = dict(zip(("first", "second", "constant"), parts, strict=True))
        return self

    def _fit_angles(self, sums: _Terms, terms: _Terms, waves: int, smoothing: float) -> None:
        if not waves:
            self.kappa_ = self.mean_direction_ = np.empty((len(self.classes_), 0))
            return
        at_cos, at_sin = np.s_[:, 0:waves:2], np.s_[:, 1:waves:2]
        cosines, sines = sums.first[at_cos], sums.first[at_sin]
        # cos² + sin² is 1 for a known angle and 0 for a gap, so squares count the known angles.
        known = sums.second[at_cos] + sums.second[at_sin]
        overall = _spread(cosines.sum(axis=0), sines.sum(axis=0), known.sum(axis=0))
        least = np.maximum(smoothing * overall, _LEAST_SPREAD)
        self.kappa_ = concentration(np.maximum(_spread(cosines, sines, known), least))
        self.mean_direction_ = direction_of(cosines, sines, self.columns_["phase_period"])

        # A column that never varies would add only its rounding errors, times a huge κ.
        kappa = self.kappa_ * (overall > _LEAST_SPREAD)
        mean = np.arctan2(sines, cosines)
        terms.first[at_cos], terms.first[at_sin] = kappa * np.cos(mean), kappa * np.sin(mean)
        terms.second[at_cos] = terms.second[at_sin] = -np.log(i0e(kappa)) - kappa

    def _fit_numbers(
        self, sums: _Terms, terms: _Terms, waves: int, chosen: Any, counts: Floats, smoothing: float
    ) -> Floats:
        """Returns each class's constant term."""
        at = np.s_[:, waves + np.flatnonzero(chosen)]
        mean = sums.first[at] / counts[:, None]
        variance = np.maximum(sums.second[at] / counts[:, None] - mean**2, smoothing)
        scale = self.columns_["linear_scale"][chosen]
        self.mean_ = mean * scale + self.columns_["linear_offset"][chosen]
        self.std_ = np.sqrt(variance) * scale

        varies = sums.second[at].sum(axis=0) > _LEAST_SPREAD * counts.sum()
        precision = varies / variance
        terms.first[at], terms.second[at] = mean * precision, -precision / 2
        return np.asarray(-(mean**2 * precision + np.log(variance)).sum(axis=1) / 2)

    def _fit_categories(
        self, sums: _Terms, terms: _Terms, waves: int, chosen: Any, alpha: float
    ) -> None:
        at = np.s_[:, waves + np.flatnonzero(chosen)]
        counts = sums.first[at] + alpha
        is_first = self.columns_["linear_category"][chosen] == 0
        totals = np.add.reduceat(counts, np.flatnonzero(is_first), axis=1)
        self.category_log_prob_ = np.log(counts / totals[:, np.cumsum(is_first) - 1])
        terms.first[at] = self.category_log_prob_

    def _score(self, features: Floats) -> Floats:
        scores: Floats = self.terms_["first"] @ features.T
        scores += self.terms_["second"] @ np.square(features, out=features).T
        scores += self.terms_["constant"]
        return scores


def _class_sums(table: Table, targets: Targets) -> tuple[Floats, _Terms]:
    """Each class's weight, and its weighted sums of the features and of their squares."""
    classes = len(targets.classes)
    shape = (classes, 2 * table.phases.shape[1] + table.linear.shape[1])
    counts, first, second = np.zeros(classes), np.zeros(shape), np.zeros(shape)
    positions = np.arange(classes, dtype=np.int32)[:, None]
    weights = targets.kept_sample_weight()
    for rows, features in embedded_blocks(table, classes):
        members = (targets.labels[rows] == positions) * weights[rows]
        counts += members.sum(axis=1)
        first += members @ features
        second += members @ np.square(features, out=features)
    return counts, _Terms(first, second)


def _spread(cosines: Floats, sines: Floats, known: Floats) -> Floats:
    """The circular variance from sums; 1, as for a uniform angle, where none is known."""
    return np.asarray(1 - np.hypot(cosines, sines) / np.where(known > 0, known, 1))
