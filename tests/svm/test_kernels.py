import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

from circlearn import DirectionalSVC, kernel_matrix
from reference_kernels import KERNELS, PERIODS, gram, make_table


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize(
    ("degree", "linear_kernel", "scale"),
    [(1, "dot", "standard"), (2, "piecewise", "minmax"), (3, "dot", None)],
)
def test_matrix_matches_the_formulas(kernel, gaps, degree, linear_kernel, scale):
    train, X = make_table(150, gaps=gaps)[0], make_table(7, gaps=gaps, seed=1)[0]
    options = {
        "kernel": kernel,
        "kappa": 0.7,
        "degree": degree,
        "linear_kernel": linear_kernel,
        "scale": scale,
    }
    expected = gram(X, train, **options)
    np.testing.assert_allclose(
        kernel_matrix(X, train, periods=PERIODS, **options), expected, atol=1e-9
    )
    eigenvalues = np.linalg.eigvalsh(kernel_matrix(train, periods=PERIODS, **options))
    assert eigenvalues[0] > -1e-12 * eigenvalues[-1]


def test_spline_has_every_harmonic():
    angles, m = np.linspace(0, 2 * np.pi, 9)[:, None], np.arange(1, 200_000)
    series = 16 / np.pi**2 * (np.cos(angles * m) / m**2).sum(axis=1)
    np.testing.assert_allclose(kernel_matrix(angles, periods="radians")[0], series, atol=1e-4)


def test_joint_values_keep_their_relative_precision_down_to_the_floor():
    x = np.linspace(0, 12, 5001)[:, None]
    K = kernel_matrix(x, [[0.0]], periods=[None], kernel="joint_von_mises", kappa=1, scale=None)
    np.testing.assert_allclose(K, np.maximum(np.exp(-(x**2) / 2), 2.0**-72), rtol=3e-14)


def test_hours_are_neighbours_across_midnight_and_opposite_twelve_apart():
    K = kernel_matrix(np.arange(24)[:, None], periods=24, kernel="triangle")
    np.testing.assert_allclose(np.diag(K, 12), -1, atol=1e-14)
    assert K[23, 0] == pytest.approx(K[0, 1]) == pytest.approx(5 / 6)


def test_joint_von_mises_is_an_rbf_with_the_stated_default_width():
    X, y = make_table(100)
    angles = 2 * np.pi * X[:, :3] / PERIODS[:3]
    linear = (X[:, 3:] - X[:, 3:].mean(axis=0)) / X[:, 3:].std(axis=0)
    embedded = np.hstack([np.cos(angles), np.sin(angles), linear])
    kappa = 2 / embedded.var(axis=0).sum()
    K = kernel_matrix(X, periods=PERIODS, kernel="joint_von_mises")
    np.testing.assert_allclose(K, rbf_kernel(embedded, gamma=kappa / 2), atol=1e-12)
    assert DirectionalSVC(PERIODS, kernel="joint_laplace").fit(X, y).kappa_ == 1.5 / 5


@pytest.mark.parametrize("kernel", KERNELS)
def test_default_kappa_is_one_when_nothing_varies(kernel):
    model = DirectionalSVC([360, None], kernel=kernel).fit([[37.0, 0.1]] * 7, [0, 1, 1, 0, 1, 1, 1])
    assert model.kappa_ == (0.75 if kernel == "joint_laplace" else 1)
    assert model.predict([[37.0, 0.1]]) == [1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": "rbf"}, "kernel must be one of 'spline'"),
        ({"kernel": "von_mises", "kappa": 10.5}, "kappa.*at most 10"),
        ({"kappa": "auto"}, "kappa must be"),
        ({"kappa": 0}, "kappa.*above 0"),
        ({"degree": 21}, "degree must be an integer from 1 to 20"),
        ({"linear_kernel": "rank"}, "linear_kernel must be"),
    ],
)
def test_bad_kernel_parameters_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        kernel_matrix([[1.0], [2.0]], periods=24, **options)
