import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import rankdata

from circlearn.columns import apply_ranks, fit_ranks


def sample(rows):
    rng = np.random.default_rng(0)
    mostly_zero = rng.normal(size=rows) * (rng.random(rows) < 0.4)
    columns = [rng.lognormal(0, 5, rows), rng.integers(0, 5, rows), mostly_zero, np.ones(rows)]
    return np.array(columns).T


@pytest.mark.parametrize(("rows", "error"), [(1, 0), (4096, 1e-15), (60_000, 1 / 2048)])
def test_ranks_agree_with_scipy(rows, error):
    X = sample(rows)
    state = fit_ranks(X, np.ones(rows), threads=2)
    ranks = apply_ranks(state, X)
    assert_allclose(ranks, (rankdata(X, axis=0) - 0.5) / rows, atol=error, rtol=0)
    assert ranks.flags.f_contiguous
    assert np.diff(state["starts"]).max() <= 4200


@pytest.mark.parametrize("rows", [300, 20_000])
def test_weights_equal_repeated_and_dropped_rows(rows):
    X, counts = sample(rows), np.arange(rows) % 4
    repeated = fit_ranks(X.repeat(counts, axis=0), np.ones(counts.sum()))
    assert_array_equal(apply_ranks(fit_ranks(X, counts.astype(float)), X), apply_ranks(repeated, X))


def test_new_values_are_interpolated_and_clamped():
    state = fit_ranks(np.array([[0.0], [1], [1], [3]]), np.ones(4))
    ranks = apply_ranks(state, np.array([[-9.0], [0.5], [2], [9]]))
    assert_array_equal(ranks[:, 0], np.array([1, 2.5, 5.5, 7]) / 8)


def test_no_columns():
    X = np.empty((5, 0), order="F")
    assert apply_ranks(fit_ranks(X, np.ones(5)), X).shape == (5, 0)


def test_a_damaged_state_raises():
    state = fit_ranks(sample(9), np.ones(9))
    with pytest.raises(ValueError, match="other columns"):
        apply_ranks(state | {"knots": state["knots"][:3]}, sample(9))
