"""Naive Bayes with a von Mises likelihood for each angle."""

from typing import Any, NamedTuple, Self, TypedDict

import numpy as np
from scipy.special import i0e, i1e

from ..base import Floats, Targets, all_or_nothing, check_number, public
from ..columns import Table
from .softmax import SoftmaxClassifier, direction_of, embedded_blocks

# Tighter than this, a class's spread is lost in the rounding of its mean cosine and sine.
_LEAST_SPREAD = 1e-12
# Closer to 1 than this, the Bessel ratio is too flat for Newton's method, and a series is exact.
_SERIES_BELOW = 1e-4
_UNIFORM_BELOW = 1e-12
_NEWTON_STEPS = 4


class _Sums(NamedTuple):
    """Classes by features: weighted sums of the features, of their squares and of their gaps."""

    first: Floats
    second: Floats
    gap: Floats


class _Terms(TypedDict):
    """Outputs by features: what those three add to a log-likelihood, and a constant column."""

    first: Floats
    second: Floats
    gap: Floats
    constant: Floats


@public
class VonMisesNB(SoftmaxClassifier):
    """Naive Bayes for angles, numbers and categories.

    Within a class, an angle x has the density exp(κ cos(x - μ)) / (2π I₀(κ)), a number is Gaussian
    and a category is categorical, as is a number with only two values. All are fitted by weighted
    maximum likelihood. A missing value or an unseen category says nothing about the class.

    Parameters
    ----------
    periods : dict, list, number, str or None, default=None
        The periodic columns and their periods, such as ``{"wind_dir": 360, "time": "day"}``.
    alpha : float, default=1.0
        Added to the count of every category, and of both values of a two-valued number.
    var_smoothing : float, default=1e-9
        The least variance that a class can have, as a share of the column's own, up to 1. It keeps
        κ finite.
    class_weight : dict, "balanced" or None, default=None
        Multiplies the prior; "balanced" makes it uniform.
    n_jobs : int or None, default=None
        The number of threads that read the table. Results do not depend on it.

    Attributes
    ----------
    class_prior_ : array of shape (n_classes,)
        Each class's prior probability.
    mean_direction_, kappa_ : arrays of shape (n_classes, n_angles)
        μ in each column's own units, and κ.
    mean_, std_ : arrays of shape (n_classes, n_numbers)
        The moments of each number, in its column's own units.
    category_log_prob_ : array of shape (n_classes, n_one_hot_columns)
        The log-probability of each category.

    See Also
    --------
    DirectionalLogisticRegression : A baseline that does not take columns to be independent.

    Examples
    --------
    >>> from circlearn import VonMisesNB
    >>> model = VonMisesNB(360).fit([[350], [10], [170], [190]], ["N", "N", "S", "S"])
    >>> model.mean_direction_.round().tolist(), model.predict([[300]]).tolist()
    ([[0.0], [180.0]], ['N'])
    """

    # Not a parameter: the model is the same at any scale. This one keeps squares small, and turns
    # any two values into 0 and 1.
    scale = "minmax"
    _keeps_gaps = True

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
        """Fit each class's likelihoods.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            The training rows.
        y : array of shape (n_samples,)
            The labels.
        sample_weight : array of shape (n_samples,), optional
            Counts as that many copies of each row.

        Returns
        -------
        self
            The fitted estimator.
        """
        alpha = check_number("alpha", self.alpha)
        smoothing = check_number("var_smoothing", self.var_smoothing, high=1)
        table, targets = self._read_training(X, y, sample_weight)
        counts, sums = _class_sums(table, targets)
        priors = counts * targets.class_weight
        self.class_prior_ = priors / priors.sum()

        terms = _Sums(*map(np.zeros_like, sums))
        waves = 2 * table.phases.shape[1]
        is_one_hot = self.columns_["linear_category"] >= 0
        self._fit_angles(sums, terms, waves, smoothing)
        self._fit_categories(sums, terms, waves, is_one_hot, alpha)
        self._fit_numbers(sums, terms, waves, ~is_one_hot, counts, alpha, smoothing)

        # A gap takes its number's constant term back out.
        parts = [*terms, (np.log(self.class_prior_) - terms.gap.sum(axis=1))[:, None]]
        if len(counts) == 2:
            parts = [part[1:] - part[:1] for part in parts]
        self.terms_ = _Terms(first=parts[0], second=parts[1], gap=parts[2], constant=parts[3])
        return self

    def _migrate(self, old_format: int) -> None:
        super()._migrate(old_format)
        if old_format == 1 and hasattr(self, "terms_"):  # its columns still fill every gap
            self.terms_["gap"] = np.zeros_like(self.terms_["first"])

    def _fit_angles(self, sums: _Sums, terms: _Sums, waves: int, smoothing: float) -> None:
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
        self,
        sums: _Sums,
        terms: _Sums,
        waves: int,
        chosen: Any,
        counts: Floats,
        alpha: float,
        smoothing: float,
    ) -> None:
        at = np.s_[:, waves + np.flatnonzero(chosen)]
        first, second, known = sums.first[at], sums.second[at], counts[:, None] - sums.gap[at]
        known[known < _LEAST_SPREAD * counts[:, None]] = 0
        mean, variance, varies = _gaussians(first, second, known, smoothing)
        scale = self.columns_["linear_scale"][chosen]
        self.mean_ = mean * scale + self.columns_["linear_offset"][chosen]
        self.std_ = np.sqrt(variance) * scale

        gaussian = np.stack([mean, np.full_like(mean, -0.5), mean**2 / 2]) / variance
        gaussian[2] += np.log(variance) / 2
        ones, zeros = np.log(first + alpha), np.log(np.maximum(known - first, 0) + alpha)
        bernoulli = np.stack([ones - zeros, 0 * ones, np.log(known + 2 * alpha) - zeros])
        # Within [0, 1], only 0 and 1 equal their squares.
        has_two_values = (first == second).all(axis=0)
        terms.first[at], terms.second[at], terms.gap[at] = varies * np.where(
            has_two_values, bernoulli, gaussian
        )

    def _fit_categories(
        self, sums: _Sums, terms: _Sums, waves: int, chosen: Any, alpha: float
    ) -> None:
        at = np.s_[:, waves + np.flatnonzero(chosen)]
        counts = sums.first[at] + alpha
        is_first = self.columns_["linear_category"][chosen] == 0
        totals = np.add.reduceat(counts, np.flatnonzero(is_first), axis=1)
        self.category_log_prob_ = np.log(counts / totals[:, np.cumsum(is_first) - 1])
        terms.first[at] = self.category_log_prob_

    def _score(self, features: Floats) -> Floats:
        gaps = _clear_gaps(features)
        scores: Floats = self.terms_["first"] @ features.T
        if gaps is not None:
            scores += self.terms_["gap"] @ gaps.T
        scores += self.terms_["second"] @ np.square(features, out=features).T
        scores += self.terms_["constant"]
        return scores


def _clear_gaps(features: Floats) -> Floats | None:
    """Sets each missing number to 0. Returns 1 at those places, or None if there are none."""
    gaps = np.isnan(features)
    if not np.count_nonzero(gaps):
        return None
    features[gaps] = 0
    return gaps.astype(np.float64)


def _class_sums(table: Table, targets: Targets) -> tuple[Floats, _Sums]:
    """Each class's weight, and its sums."""
    classes = len(targets.classes)
    shape = (classes, 2 * table.phases.shape[1] + table.linear.shape[1])
    counts, (first, second, gap) = np.zeros(classes), np.zeros((3, *shape))
    positions = np.arange(classes, dtype=np.int32)[:, None]
    weights = targets.kept_sample_weight()
    for rows, features in embedded_blocks(table, classes):
        members = (targets.labels[rows] == positions) * weights[rows]
        counts += members.sum(axis=1)
        if (gaps := _clear_gaps(features)) is not None:
            gap += members @ gaps
        first += members @ features
        second += members @ np.square(features, out=features)
    return counts, _Sums(first, second, gap)


def _gaussians(
    first: Floats, second: Floats, known: Floats, smoothing: float
) -> tuple[Floats, Floats, Any]:
    """Each class's means and variances, from its sums, and whether each column varies at all."""
    total = np.where(known.any(axis=0), known.sum(axis=0), 1)
    overall_mean = first.sum(axis=0) / total
    overall = second.sum(axis=0) / total - overall_mean**2
    varies = overall > _LEAST_SPREAD * overall_mean**2
    overall[~varies] = 1
    # A class in which the number is always missing takes the whole column's Gaussian.
    weight = np.where(known > 0, known, 1)
    mean = np.where(known > 0, first / weight, overall_mean)
    variance = np.where(known > 0, second / weight - mean**2, overall)
    # A class that has shown one value is not sure to show no other. It is given one more row, as
    # far out as is usual within a class.
    pooled = (known * variance).sum(axis=0) / total
    variance = np.where(variance <= _LEAST_SPREAD * mean**2, pooled / (known + 1), variance)
    return mean, np.maximum(variance, smoothing * overall), varies


def _spread(cosines: Floats, sines: Floats, known: Floats) -> Floats:
    """The circular variance from sums; 1, as for a uniform angle, where none is known."""
    return np.asarray(1 - np.hypot(cosines, sines) / np.where(known > 0, known, 1))


def concentration(spread: Floats) -> Floats:
    """The κ with I₁(κ) / I₀(κ) = 1 - `spread`, where 1 - `spread` is the mean resultant length."""
    length = np.clip(1 - spread, _UNIFORM_BELOW, 1 - _SERIES_BELOW)
    kappa = length * (2 - length**2) / (1 - length**2)  # within 7%
    for _ in range(_NEWTON_STEPS):
        ratio = i1e(kappa) / i0e(kappa)
        kappa -= (ratio - length) / (1 - ratio**2 - ratio / kappa)
    kappa = np.where(spread < _SERIES_BELOW, 1 / (2 * spread) + 1 / 4 + 3 * spread / 8, kappa)
    return np.where(spread > 1 - _UNIFORM_BELOW, 0.0, kappa)
