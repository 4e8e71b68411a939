"""Changes to a problem that must not change its answer."""

import numpy as np
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from estimators import (
    CLASSIFIERS,
    SELF_TUNING,
    SUPERVISED,
    TABULAR,
    THREADED,
    each,
    make,
    make_exact,
    outputs,
)
from primal_cases import make_rows

quick = settings(
    max_examples=8, derandomize=True, database=None, deadline=None, phases=[Phase.generate]
)
tables = st.builds(
    make_rows, rows=st.integers(30, 120), classes=st.integers(2, 4), seed=st.integers(0, 2**16)
)
seeds = st.integers(0, 2**16).map(np.random.default_rng)

# These draw batches, folds or landmarks by a row's position.
BY_POSITION = ["landmarks", "probability", "search", "pegasos", "mlp", "lvq1", *SELF_TUNING]
# Sub-gradient steps amplify rounding; tests/svm/test_additive.py bounds by how much.
SUB_GRADIENT = ["wave", "asymmetric"]


def assert_same(found, expected):
    assert_allclose(found, expected, rtol=1e-5, atol=1e-5)


def assert_same_but_for_rounding(name, found, expected):
    """In single precision, rounding can turn a step of the smoothing or draw another landmark."""
    if name in SELF_TUNING:
        assert np.sqrt(np.square(found - expected).mean()) < 0.05 * expected.std()
    else:
        assert_same(found, expected)


@each(TABULAR)
@quick
@given(tables, seeds)
def test_wrapping(name, table, rng):
    X, y = table
    X[:, 0] = np.round(8 * X[:, 0]) / 8  # so that adding whole turns is exact
    turned = X + rng.integers(-1000, 1000, X.shape) * [360, 24, 0, 0]
    assert_same(outputs(make(name).fit(turned, y), X), outputs(make(name).fit(X, y), turned))


# A network's random start and the encoder's columns are tied to where zero lies. Pegasos stops
# short of the optimum, so it is bounded with the other sub-gradient models.
@each(TABULAR, but=["mlp", "encoder", "pegasos", *SUB_GRADIENT])
@quick
@given(tables, st.floats(-360, 360), st.floats(-24, 24))
def test_rotation(name, table, degrees, hours):
    X, y = table
    moved = X + np.array([degrees, hours, 0, 0])
    expected = outputs(make_exact(name).fit(X, y), X)
    assert_same_but_for_rounding(name, outputs(make_exact(name).fit(moved, y), moved), expected)


@each(TABULAR, but=SUB_GRADIENT)
@quick
@given(tables, st.floats(1e-6, 1e6), st.floats(-1e3, 1e3))
def test_units(name, table, factor, offset):
    X, y = table
    other = (X + np.array([0, 0, offset, 0])) * [np.pi / 180, 60, factor, 1]
    model = make_exact(name, periods={0: "radians", 1: 1440}).fit(other, y)
    assert_same_but_for_rounding(
        name, outputs(model, other), outputs(make_exact(name).fit(X, y), X)
    )


@each(SUPERVISED, but=BY_POSITION + SUB_GRADIENT)
@quick
@given(tables, seeds)
def test_row_order(name, table, rng):
    X, y = table
    order = rng.permutation(len(y))
    model = make_exact(name, C=1.0, class_weight=None)  # "auto" holds out runs of rows
    expected = outputs(model.fit(X, y), X)
    assert_same(outputs(model.fit(X[order], y[order]), X[order]), expected[order])


@each(CLASSIFIERS)
@quick
@given(tables, st.lists(st.text("ab$% é", max_size=3), min_size=4, max_size=4, unique=True))
def test_label_names_in_the_same_order(name, table, names):
    X, y = table
    names = np.sort(names)
    assert_array_equal(
        make(name).fit(X, names[y]).predict(X), names[make(name).fit(X, y).predict(X)]
    )


# The network's outputs start, and LVQ1's prototypes are drawn, in the order of the classes.
@each(CLASSIFIERS, but=["mlp", "lvq1", *SUB_GRADIENT])
@quick
@given(tables, seeds)
def test_label_names_in_any_order_even_where_votes_tie(name, table, rng):
    X, y = table[0], rng.permutation(table[1])  # noise, on which many votes tie
    names, new = rng.permutation(4), make_rows(500, seed=1)[0]
    expected = names[make_exact(name).fit(X, y).predict(new)]
    assert_array_equal(make_exact(name).fit(X, names[y]).predict(new), expected)


@each(SUPERVISED, but=BY_POSITION + SUB_GRADIENT)
@quick
@given(tables, seeds, st.sampled_from([None, "balanced"]))
def test_weights_against_repeated_and_dropped_rows(name, table, rng, class_weight):
    X, y = table
    counts = rng.integers(0, 4, len(y))
    # k-means starts are exempt: the number of prototypes and their seeds go by rows.
    model = make_exact(name, C=1.0, class_weight=class_weight, prototypes_per_class=1)
    expected = outputs(model.fit(X.repeat(counts, axis=0), y.repeat(counts)), X)
    assert_same(outputs(model.fit(X, y, counts), X), expected)


@each(SELF_TUNING)
@settings(quick, max_examples=3)
@given(tables, seeds)
def test_rows_of_no_weight_leave_no_trace(name, table, rng):
    X, y = table
    is_kept = rng.random(len(y)) < 0.8
    expected = outputs(make(name).fit(X[is_kept], y[is_kept]), X)
    spoilt = np.where(is_kept[:, None], X, X * [1, 1, 1e6, np.nan])
    assert_same_but_for_rounding(name, outputs(make(name).fit(spoilt, y, is_kept), X), expected)


@each(THREADED)
@settings(quick, max_examples=3)
@given(st.integers(2, 4), st.sampled_from([2, 3, 7, -1, None]))
def test_thread_count(name, classes, n_jobs):
    # Large enough for the work to be shared out.
    is_slow = name in ("smo", "search", "asymmetric", *SELF_TUNING)
    X, y = make_rows(3000 if is_slow else 20_000, classes)
    one, many = (outputs(make(name, n_jobs=n).fit(X, y), X) for n in (1, n_jobs))
    assert_array_equal(one, many)
