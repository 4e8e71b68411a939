"""What the search chooses, on tables long enough to tell."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import (
    KFold,
)

from circlearn import DirectionalSVC, DirectionalSVCCV
from circlearn.search import grid as search_grid
from circlearn.search import rounds as search_rounds
from dependent_rows import weather_like
from search_rows import PERIODS, sample, split_scores

SMALL = {"kernels": ["spline", "joint_laplace"], "Cs": [0.1, 3], "kappas": [0.5]}


@pytest.mark.parametrize("joint", [False, True])
def test_halving_chooses_as_well_as_the_full_search(joint):
    X, y = sample(2400, joint=joint)
    halving = DirectionalSVCCV(PERIODS, Cs=[0.1, 1, 10]).fit(X, y)
    full = DirectionalSVCCV(PERIODS, Cs=[0.1, 1, 10], exhaustive=True).fit(X, y)
    results = pd.DataFrame(halving.cv_results_)
    finalists = results[results["iter"] == 1]
    assert len(finalists) < len(results) / 2
    assert set(results["n_resources"]) == {450, 1800}
    assert finalists["rank_test_score"].max() <= len(finalists)
    full_scores = full.cv_results_["mean_test_score"]
    assert_allclose(finalists["mean_test_score"], full_scores[finalists.index], atol=2e-3)
    assert full_scores[halving.best_index_] > full.best_score_ - 0.003
    assert full_scores[halving.best_index_] > 0.88


def test_a_large_table_is_sampled_and_approximated(monkeypatch):
    monkeypatch.setattr(search_grid, "MAX_EXACT_ROWS", 2000)
    monkeypatch.setattr(search_grid, "AUTO_LANDMARKS", 60)
    monkeypatch.setattr(search_rounds, "MAX_SEARCH_ROWS", 1300)
    X, y = sample(3000, joint=True)
    model = DirectionalSVCCV(PERIODS, Cs=[1, 10]).fit(X, y)
    assert model.best_params_["n_landmarks"] == 60
    assert model.cv_results_["n_resources"].max() == 1300
    finalists = model.cv_results_["iter"] == 1
    assert "spline" in model.cv_results_["param_kernel"][finalists]
    again = DirectionalSVC(PERIODS, **model.best_params_).fit(X, y)
    assert_array_equal(again.decision_function(X), model.decision_function(X))
    assert model.score(*sample(joint=True, seed=1)) > 0.85


def test_rows_sorted_by_a_column_choose_as_well_as_shuffled_ones():
    X, y = sample(3000, joint=True)
    order, new = np.argsort(X[:, 0]), sample(4000, joint=True, seed=1)
    shuffled, ordered = (
        DirectionalSVCCV(PERIODS).fit(*each) for each in [(X, y), (X[order], y[order])]
    )
    assert ordered.score(*new) > shuffled.score(*new) - 0.01 > 0.85


def test_a_long_dependent_table_gets_a_small_C():
    (X, y), later = weather_like(30_000), weather_like(20_000, seed=1)
    model = DirectionalSVCCV({"wind": 360}, kernels="spline", linear_kernels="dot").fit(X, y)
    assert min(model.cv_results_["param_C"]) == model.best_params_["C"] == 0.001
    assert model.score(*later) > DirectionalSVC({"wind": 360}, C=1).fit(X, y).score(*later) + 0.02


def test_with_a_rare_class_the_default_score_is_half_auc():
    X, y = sample(600, classes=8)
    options = {**SMALL, "cv": KFold(3), "tol": 1e-8}
    weights = np.random.default_rng(0).integers(1, 4, len(y))
    default, accuracy, area = (
        split_scores(DirectionalSVCCV(PERIODS, scoring=name, **options).fit(X, y == 5, weights))
        for name in (None, "accuracy", "roc_auc")
    )
    assert_allclose(default, (accuracy + area) / 2)


def test_the_default_search_learns_kappas_where_most_columns_are_noise():
    X, y = sample(1200, joint=True)
    X = np.column_stack([X, np.random.default_rng(1).normal(size=(1200, 20))])
    assert DirectionalSVCCV(PERIODS).fit(X, y).best_params_["kappa"] == "learn"
