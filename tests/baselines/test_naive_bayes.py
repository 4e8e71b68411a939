import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import i0e, i1e, log_softmax
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB

from circlearn import VonMisesNB
from circlearn.baselines.naive_bayes import concentration


def sample(classes, rows=600):
    rng = np.random.default_rng(0)
    y = rng.integers(0, classes, rows)
    angle = rng.vonmises(2.0 * y, 1.0 + y)
    return np.column_stack([angle, rng.normal(100 + y, 1 + y), rng.binomial(2, (1 + y) / 5)]), y


def test_concentration_inverts_the_bessel_ratio():
    kappa = np.logspace(-6, 6, 200)
    assert_allclose(concentration(1 - i1e(kappa) / i0e(kappa)), kappa, rtol=1e-8)


@pytest.mark.parametrize("kappa", [0.1, 2, 50, 1e5])
def test_the_fit_agrees_with_scipy(kappa):
    angles = np.random.default_rng(0).vonmises(1.0, kappa, 500)
    model = VonMisesNB("radians").fit(np.r_[angles, 0, 1][:, None], [0] * 500 + [1, 1])
    expected_kappa, expected_mean, _ = stats.vonmises.fit(angles, fscale=1)
    assert model.kappa_[0, 0] == pytest.approx(expected_kappa, rel=1e-7)
    assert model.mean_direction_[0, 0] == pytest.approx(expected_mean % (2 * np.pi))


@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities_multiply_the_three_likelihoods(classes):
    X, y = sample(classes)
    X[::7, 0] = np.nan
    frame = pd.DataFrame({"angle": X[:, 0], "x": X[:, 1], "group": pd.Categorical(X[:, 2])})
    model = VonMisesNB({"angle": "radians"}).fit(frame, y)
    gaussian = GaussianNB(var_smoothing=0).fit(X[:, [1]], y)
    joint = gaussian.predict_joint_log_proba(X[:, [1]])
    joint += CategoricalNB(fit_prior=False).fit(X[:, [2]], y).predict_joint_log_proba(X[:, [2]])
    for label in range(classes):
        fitted = stats.vonmises.fit(X[(y == label) & ~np.isnan(X[:, 0]), 0], fscale=1)
        joint[:, label] += np.nan_to_num(
            stats.vonmises.logpdf(X[:, 0], *fitted) + np.log(2 * np.pi)
        )
    assert_allclose(model.predict_log_proba(frame), log_softmax(joint, axis=1), atol=1e-8)
    assert_allclose(model.mean_, gaussian.theta_)
    assert_allclose(model.std_**2, gaussian.var_)


def test_axial_data():
    model = VonMisesNB(180).fit([[5], [175], [80], [100]], [0, 0, 1, 1])
    assert_allclose(model.mean_direction_[:, 0], [0, 90], atol=1e-12)


def test_equal_uniform_and_unknown_angles():
    X = np.array([[30], [30], [0], [90], [180], [270], [np.nan]])
    model = VonMisesNB(360).fit(X, [0, 0, 1, 1, 1, 1, 2])
    assert model.kappa_[0, 0] > 1e8
    assert model.kappa_[1:, 0].tolist() == [0, 0]
    assert np.isfinite(model.predict_log_proba(X)).all()
    assert model.predict([[30], [31]]).tolist() == [0, 1]
    assert_allclose(model.predict_proba([[np.nan]])[0], np.array([2, 4, 1]) / 7)


def test_constant_columns_say_nothing():
    X, y = sample(3)
    padded = np.column_stack([X, np.full(len(X), 0.1), np.full(len(X), 33.3)])
    model = VonMisesNB({0: "radians", 4: 360}).fit(padded, y)
    padded[:, 3:] = 1e4, 200
    assert_allclose(
        model.predict_proba(padded), VonMisesNB({0: "radians"}).fit(X, y).predict_proba(X)
    )


def test_balanced_class_weights_make_the_prior_uniform():
    assert_allclose(VonMisesNB(class_weight="balanced").fit(*sample(3)).class_prior_, 1 / 3)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_missing_number_drops_out_of_the_product(classes):
    rng = np.random.default_rng(0)
    y = rng.integers(0, classes, 4000)
    X = rng.normal(1.5 * y[:, None], 1, (4000, 2))
    X[rng.random(X.shape) < 0.5] = np.nan
    model = VonMisesNB().fit(X, y)
    means, spreads = (
        np.array([moment(X[y == label], axis=0) for label in range(classes)])
        for moment in (np.nanmean, np.nanstd)
    )
    assert_allclose(model.mean_, means)
    assert_allclose(model.std_, spreads)
    assert_allclose(model.mean_[1], 1.5, atol=0.1)
    joint = np.nansum(stats.norm.logpdf(X[:, None], means, spreads), axis=2) + np.log(
        np.bincount(y)
    )
    assert_allclose(model.predict_log_proba(X), log_softmax(joint, axis=1), atol=1e-9)


def test_a_number_at_the_mean_is_no_gap():
    X, y = np.array([[0], [1], [1], [2], [2], [2], [3], [3], [4.0]]), [0, 0, 1, 1, 1, 0, 1, 0, 0]
    expected = GaussianNB(var_smoothing=0).fit(X, y).predict_proba(X)
    assert_allclose(VonMisesNB().fit(X, y).predict_proba(X), expected)


def test_a_number_that_a_class_or_the_table_never_shows():
    X = np.array([[1, np.nan], [2, np.nan], [6, np.nan], [np.nan, np.nan]])
    model = VonMisesNB().fit(X, [0, 0, 0, 1])
    assert_allclose(model.predict_proba([[3, 1], [-9, np.nan]]), [[0.75, 0.25]] * 2)


@pytest.mark.parametrize(("low", "high"), [(0, 1), (-1, 1), (0.1, 2020.7)])
def test_numbers_with_two_values_are_bernoulli(low, high):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, 500)
    flags = rng.random((500, 8)) < rng.choice([0, 0.02, 0.5], (3, 8))[y]
    flags[0] = True
    X = np.where(flags, high, low)
    expected = BernoulliNB().fit(flags, y).predict_proba(flags)
    assert_allclose(VonMisesNB().fit(X, y).predict_proba(X), expected)


def test_a_count_that_one_class_never_raised_does_not_outvote_other_columns():
    rng = np.random.default_rng(0)
    y = np.arange(400) % 2
    X = np.column_stack([rng.normal(4 * y), y * rng.poisson(0.05, 400)])
    X[1, 1] = 2
    assert VonMisesNB().fit(X, y).score(X, y) > 0.93
