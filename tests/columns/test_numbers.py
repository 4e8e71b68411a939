import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from circlearn.base import read_targets
from circlearn.columns import fit_columns, read_columns

PERIODS = [360, None, 24, None]


def sample(rows=700):
    return np.random.default_rng(0).integers(0, 120, (rows, 4)).astype(float)


def assert_same(table, expected):
    assert_array_equal(table.phases, expected.phases)
    assert_array_equal(table.linear, expected.linear)


@pytest.mark.parametrize(
    ("scale", "peer"),
    [
        ("standard", StandardScaler()),
        ("minmax", MinMaxScaler()),
        (None, StandardScaler(with_mean=False, with_std=False)),
    ],
)
def test_scaling_agrees_with_scikit_learn(scale, peer):
    X = sample()
    X[:, 3] = 7.1
    _, table = fit_columns(X, PERIODS, scale)
    assert_allclose(table.linear, peer.fit_transform(X[:, [1, 3]]), atol=1e-12)
    assert_array_equal(table.phases, X[:, [0, 2]] % [360, 24] / [360, 24])
    assert table.phases.flags.f_contiguous
    assert table.linear.flags.f_contiguous


@pytest.mark.parametrize("scale", ["standard", "minmax", None])
def test_centring_can_be_undone(scale):
    X, weights = sample(), np.arange(700.0)
    state, table = fit_columns(X, PERIODS, scale, weights, centre=True)
    assert_allclose(weights @ table.linear / weights.sum(), 0, atol=1e-12)
    assert_allclose(
        table.linear + state["centre"],
        fit_columns(X, PERIODS, scale, weights)[1].linear,
        atol=1e-12,
    )


@pytest.mark.parametrize("scale", ["standard", "minmax"])
def test_weights_equal_repeated_and_dropped_rows(scale):
    X, counts = sample(), np.arange(700) % 4
    X[1::9, 1] = np.nan
    X[0] = [9999, 1e12, 999, -1e12]
    weighted, _ = fit_columns(X, PERIODS, scale, counts)
    repeated, _ = fit_columns(X.repeat(counts, axis=0), PERIODS, scale)
    for key in ("linear_mean", "linear_offset", "linear_scale", "reach"):
        assert_allclose(weighted[key], repeated[key], rtol=1e-12)


def test_gaps_are_unknown_angles_and_mean_numbers():
    X = np.array([[350, 1.0, np.nan], [10, 5.0, np.nan], [np.nan, np.nan, np.nan]])
    _, table = fit_columns(X, {0: 360}, None)
    assert_array_equal(table.phases[:, 0], [350 / 360, 10 / 360, np.nan])
    assert_array_equal(table.linear, [[1, 0], [5, 0], [3, 0]])
    masked = np.ma.array(np.nan_to_num(X, nan=77).astype(int), mask=np.isnan(X))
    assert_same(fit_columns(masked, {0: 360}, None)[1], table)


def layouts(X, folder):
    np.save(folder / "X.npy", X)
    frozen = X.copy()
    frozen.flags.writeable = False
    unaligned = np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape)
    yield from (
        X.astype(kind) for kind in ["f4", "f2", "i8", "i4", "i2", "i1", "u1", "u8", ">f8", "O"]
    )
    yield from [np.asfortranarray(X), np.repeat(X, 2, axis=1)[:, ::2], X[::-1].copy()[::-1]]
    yield from [frozen, unaligned, np.load(folder / "X.npy", mmap_mode="r"), X.tolist()]


def test_every_layout_gives_the_same_table(tmp_path):
    X = sample()
    _, expected = fit_columns(X, PERIODS, "standard")
    for form in layouts(X, tmp_path):
        assert_same(fit_columns(form, PERIODS, "standard")[1], expected)
    assert_array_equal(X, sample())


def test_threads_change_nothing():
    X = np.random.default_rng(0).normal(50, 100, (100_000, 4))
    one, three = (fit_columns(X, PERIODS, "standard", threads=threads)[1] for threads in (1, 3))
    assert_same(one, three)
    assert_allclose(one.linear.std(axis=0), 1)


@pytest.mark.parametrize("size", [1e200, 1e-200])
def test_extreme_sizes_scale_correctly(size):
    X = sample()
    assert_allclose(
        fit_columns(X * size, None, "standard")[1].linear,
        fit_columns(X, None, "standard")[1].linear,
        atol=1e-12,
    )


def test_values_too_large_to_use_are_refused():
    with pytest.raises(ValueError, match=r"Column 0 .*too large"):
        fit_columns([[1e200], [0]], None, None)
    for scale in ("standard", "minmax"):
        with pytest.raises(ValueError, match="too large"):
            fit_columns([[1.7e308], [-1.7e308]], None, scale)
    state, _ = fit_columns(sample(), PERIODS, "standard")
    with pytest.raises(ValueError, match=r"Column 3 \(row 1\) holds 1e\+200"):
        read_columns(state, [[0, 0, 0, 0], [0, 0, 0, 1e200]])


@pytest.mark.parametrize("column", [0, 1])
@pytest.mark.parametrize("value", [np.inf, -np.inf])
def test_infinity_is_refused(column, value):
    X = sample()
    state, _ = fit_columns(X, PERIODS, "standard")
    X[300, column] = value
    with pytest.raises(ValueError, match=f"Column {column} .*infinity"):
        fit_columns(X, PERIODS, "standard")
    with pytest.raises(ValueError, match=rf"Column {column} \(row 300\) .*infinity"):
        read_columns(state, X)


@pytest.mark.parametrize(
    ("X", "error", "message"),
    [
        (np.empty((0, 2)), ValueError, "no rows"),
        (np.empty((2, 0)), ValueError, "0 feature"),
        (np.ones((5, 3, 2)), ValueError, r"X.reshape\(len\(X\), -1\)"),
        (np.ones(3), ValueError, "Reshape"),
        (np.ones((2, 2), dtype=complex), ValueError, "Complex"),
        (sparse.eye(2, format="csr"), TypeError, "sparse.*toarray"),
        (np.array([[{}, 1]]), TypeError, "Column 0 holds a dict"),
        ([[10**400]], ValueError, "too large"),
    ],
)
def test_what_is_not_a_table_is_refused(X, error, message):
    with pytest.raises(error, match=message):
        fit_columns(X, None, "standard")


@pytest.mark.parametrize(
    "damage",
    [
        {"phase_source": np.array([0, 9], dtype=np.int32)},
        {"linear_source": np.array([-1, 3], dtype=np.int32)},
        {"linear_scale": np.ones(1)},
        {"phase_turn": np.array([np.nan, 1])},
    ],
)
def test_a_damaged_state_raises(damage):
    state, _ = fit_columns(sample(), PERIODS, "standard")
    with pytest.raises(ValueError, match=r"out of range|differ in length|not a positive"):
        read_columns(state | damage, sample())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("library", ["pint", "astropy.units"])
def test_quantities_are_read_as_their_numbers(library):
    quantity, X = pytest.importorskip(library).Quantity, sample(20)
    expected = fit_columns(X, PERIODS, "standard", np.arange(20.0))[1]
    rows = [quantity(row, "degree") for row in X]
    cells = [[quantity(row[0], "degree"), *row[1:]] for row in X]
    for form in (quantity(X, "degree"), rows, cells):
        weights = quantity(np.arange(20.0), "second")
        assert_same(fit_columns(form, PERIODS, "standard", weights)[1], expected)
    assert read_targets(quantity([2, 1, 2], "meter")).labels.tolist() == [1, 0, 1]
    with pytest.raises(ValueError, match="Column 0 mixes the units"):
        fit_columns([[quantity(1, "degree")], [quantity(1, "radian")]], 360, None)
