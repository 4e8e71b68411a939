import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from circlearn.columns import fit_columns
from circlearn.columns.cells import open_table
from circlearn.folds import (
    FOLDS,
    NEVER,
    RUNS,
    Dependence,
    assign_runs,
    count_copies,
    fold_of,
    hold_out,
    read_dependence,
)


def assign(labels, seed=0, **dependence):
    labels = np.asarray(labels, np.int32)
    return fold_of(assign_runs(labels, Dependence(**dependence), np.random.default_rng(seed)))


@pytest.mark.parametrize("seed", range(3))
def test_runs_are_whole_and_every_round_reaches_every_fold(seed):
    runs = assign(np.arange(2400) % 2, seed).reshape(RUNS, -1)
    assert (runs == runs[:, :1]).all()
    assert (np.sort(runs[:, 0].reshape(-1, FOLDS)) == range(FOLDS)).all()


def test_six_years_do_not_give_one_fold_all_the_winters():
    for seed in range(5):
        assert len(set(assign(np.arange(2400) % 2, seed).reshape(6, 4, -1)[:, 0, 0])) > 1


def test_runs_follow_a_timestamp():
    order = np.random.default_rng(0).permutation(2400)
    times = pd.date_range("2020-01-01", periods=2400, freq="h")[order]
    dependence = read_dependence(open_table(pd.DataFrame({"x": 1.0, "time": times})))
    assert_array_equal(
        assign(order % 2, times=dependence.times), assign(np.arange(2400) % 2)[order]
    )


def test_rows_sorted_by_class_are_cut_within_each_class():
    labels = np.repeat(np.arange(10), 240)
    folds = assign(labels)
    assert (pd.crosstab(labels, folds) == 60).all(axis=None)
    assert np.count_nonzero(np.diff(folds)) < 10 * RUNS


def test_a_class_of_one_episode_reaches_every_fold_and_a_tiny_one_none():
    labels = np.arange(2400) % 2
    labels[1000:1020], labels[[5, 900, 2000]] = 2, 3
    folds = assign(labels)
    assert np.bincount(folds[labels == 2]).tolist() == [5] * FOLDS
    assert (folds[labels == 3] == NEVER).all()


@pytest.mark.parametrize("count", [2, 4, 7, 500])
def test_groups_stay_whole_and_are_spread(count):
    names = pd.Series(np.random.default_rng(0).integers(0, count, 4000)).map("p{}".format)
    groups = read_dependence(open_table(np.ones((4000, 1))), names).groups
    folds = assign(np.arange(4000) % 2, groups=groups)
    assert (pd.Series(folds).groupby(names).nunique() == 1).all()
    assert len(set(folds)) == min(count, FOLDS)


def test_a_class_within_one_group_is_never_held_out():
    groups = np.arange(400, dtype=np.int32) // 20
    labels = np.where(groups == 3, 2, np.arange(400) % 2)
    assert_array_equal(assign(labels, groups=groups) == NEVER, labels == 2)


def test_groups_of_the_wrong_length_are_named():
    with pytest.raises(ValueError, match=r"groups has shape \(3,\); expected \(4,\)"):
        read_dependence(open_table(np.ones((4, 1))), [1, 2, 3])


def test_only_the_counts_of_a_cell_are_spread_over_the_folds():
    table = fit_columns([[1], [1], [2], [3], [3], [3]], None, None)[1]
    copies = count_copies(table, np.int32([0, 1, 0, 0, 0, 1]), np.array([40.0, 8, 9, 2, 3, 1]))
    assert copies.tolist() == [40, 8, 1, 1, 1, 1]
    held = np.zeros((FOLDS, 6))
    holdouts = hold_out(np.int8([0, 1, 2, 3, 0, NEVER]), copies, FOLDS, np.random.default_rng(0))
    for fold, (rows, shares) in enumerate(holdouts):
        held[fold, rows] = shares
    assert_allclose(held.sum(axis=0), [1, 1, 1, 1, 1, 0])
    assert held[:, 0].min() > 0


def test_fractional_weights_on_rows_that_recur_are_not_counts():
    table, labels = fit_columns([[1], [1], [1], [2]], None, None)[1], np.int32([0, 0, 1, 0])
    assert count_copies(table, labels, np.linspace(0.5, 1, 4)).tolist() == [1, 1, 1, 1]
