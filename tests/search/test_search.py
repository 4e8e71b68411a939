import pickle
import threading
import time

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context, get_config
from sklearn.metrics import balanced_accuracy_score, make_scorer
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneOut,
    PredefinedSplit,
    TimeSeriesSplit,
    cross_val_score,
)
from sklearn.utils import estimator_checks

from circlearn import DirectionalSVC, DirectionalSVCCV
from search_rows import PERIODS, sample, split_scores

SMALL = {"kernels": ["spline", "joint_laplace"], "Cs": [0.1, 3], "kappas": [0.5]}


def grid_search(search, **options):
    """The same candidates, each fitted from scratch by scikit-learn."""
    grid = [{key: [value] for key, value in each.items()} for each in search.cv_results_["params"]]
    model = DirectionalSVC(search.periods, tol=search.tol, **options)
    return GridSearchCV(model, grid, cv=search.cv, scoring=search.scoring, refit=False)


def hinge(model, X, y, sample_weight=None):
    margins = np.where(y == model.classes_[1], 1, -1) * model.decision_function(X)
    return -np.average(np.maximum(1 - margins, 0), weights=sample_weight)


@pytest.mark.parametrize(
    ("classes", "scoring", "cv"),
    [
        (2, None, 3),
        (2, "roc_auc", TimeSeriesSplit(2)),
        (2, hinge, KFold(3)),
        (3, "f1_macro", KFold(2, shuffle=True, random_state=1)),
    ],
)
def test_exhaustive_scores_are_grid_search_s(classes, scoring, cv):
    X, y = sample(classes=classes)
    kernels = ["spline", "von_mises", "joint_von_mises", "joint_laplace"]
    options = {**SMALL, "kernels": kernels, "scoring": scoring, "cv": cv, "tol": 1e-8}
    ours = DirectionalSVCCV(PERIODS, exhaustive=True, **options).fit(X, y)
    theirs = grid_search(ours).fit(X, y)
    assert_allclose(split_scores(ours), split_scores(theirs), atol=1e-5)
    for key in ("mean_test_score", "std_test_score"):
        assert_allclose(ours.cv_results_[key], theirs.cv_results_[key], atol=1e-5)
    assert ours.best_params_ == theirs.best_params_


def test_a_frame_is_learned_inside_each_fold():
    X, y = sample()
    frame = pd.DataFrame(
        {
            "wind": np.array(["N", "E", "S", "W", "calm"])[(X[:, 0] // 75).astype(int)],
            "time": pd.Timestamp("2024-03-09", tz="America/New_York")
            + pd.to_timedelta(X[:, 1], "h"),
            "level": np.where(X[:, 2] > 2, np.nan, X[:, 2]),
            "site": pd.Categorical(np.repeat(["a", "b", "c", "d"], 60)),
        },
        index=np.arange(240)[::-1],
    )
    y, periods = np.array(["dry", "wet"])[y], {"wind": 360, "time": "day"}

    def on_some_rows(model, X, y):
        assert list(X.columns) == list(model.feature_names_in_)
        return hinge(model, X, y) + hinge(model, X[:20], y[:20])

    options = {**SMALL, "cv": KFold(3), "scoring": on_some_rows, "tol": 1e-8}
    ours = DirectionalSVCCV(periods, **options).fit(frame, y)
    assert_allclose(split_scores(ours), split_scores(grid_search(ours).fit(frame, y)), atol=1e-5)
    polars = DirectionalSVCCV(periods, **options).fit(pl.from_pandas(frame), y)
    assert_allclose(split_scores(polars), split_scores(ours))


def test_weights_reach_the_fits_and_the_scorer():
    X, y = sample()
    weights = np.random.default_rng(1).integers(0, 4, len(y))
    folds = np.arange(len(y)) % 3
    for scoring in (None, hinge):
        options = {**SMALL, "scoring": scoring, "tol": 1e-9}
        weighted = DirectionalSVCCV(PERIODS, cv=PredefinedSplit(folds), **options)
        repeated = DirectionalSVCCV(PERIODS, cv=PredefinedSplit(folds.repeat(weights)), **options)
        weighted.fit(X, y, weights)
        repeated.fit(X.repeat(weights, axis=0), y.repeat(weights))
        assert_allclose(split_scores(weighted), split_scores(repeated), atol=1e-5)
        assert_allclose(weighted.decision_function(X), repeated.decision_function(X), atol=1e-4)


@pytest.mark.parametrize(
    "scoring", [lambda model, X, y: model.score(X, y), make_scorer(lambda y, p: np.mean(y == p))]
)
def test_a_scorer_without_weights_is_warned_of(scoring):
    X, y = sample()
    with pytest.warns(UserWarning, match="takes no sample_weight"):
        model = DirectionalSVCCV(PERIODS, scoring=scoring, **SMALL).fit(X, y, 1 + y)
    assert model.best_score_ > 0.7


def test_balanced_classes_are_scored_as_balanced():
    X, y = sample(300, classes=10)
    options = {**SMALL, "class_weight": "balanced"}
    default = DirectionalSVCCV(PERIODS, **options).fit(X, y == 9)
    named = DirectionalSVCCV(PERIODS, scoring="balanced_accuracy", **options).fit(X, y == 9)
    assert_allclose(split_scores(default), split_scores(named))
    assert named.score(X, y == 9) == balanced_accuracy_score(y == 9, named.predict(X))


@pytest.mark.parametrize("cv", [3, GroupKFold(3)])
def test_groups_stay_whole(cv):
    X, y = sample()
    groups = np.arange(len(y)) % 12
    held_out = set()

    def record(model, rows, y):
        held_out.add(frozenset(groups[np.isin(X[:, 0], rows[:, 0])]))
        return 0.0

    DirectionalSVCCV(PERIODS, cv=cv, scoring=record, **SMALL).fit(X, y, groups=groups)
    assert sorted(group for fold in held_out for group in fold) == list(range(12))


def test_leave_one_out_with_a_class_of_one_row():
    X, y = sample(20)
    y[0] = 2
    ours = DirectionalSVCCV(PERIODS, cv=LeaveOneOut(), tol=1e-8, **SMALL).fit(X.tolist(), y)
    assert_array_equal(split_scores(ours), split_scores(grid_search(ours).fit(X, y)))


def test_a_split_with_one_class_is_skipped():
    X, y = sample()
    y[:60] = 0
    with pytest.warns(UserWarning, match=r"skips splits \[0\]"):
        model = DirectionalSVCCV(PERIODS, cv=TimeSeriesSplit(3), **SMALL).fit(X, y)
    assert np.isnan(split_scores(model)[0]).all()
    assert_allclose(model.cv_results_["mean_test_score"], split_scores(model)[1:].mean(axis=0))


@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities(classes):
    X, y = sample(classes=classes)
    options = {**SMALL, "scoring": "neg_log_loss", "cv": 3, "tol": 1e-8}
    ours = DirectionalSVCCV(PERIODS, probability=True, **options).fit(X, y)
    theirs = grid_search(ours, probability=True).fit(X, y)
    assert_allclose(split_scores(ours), split_scores(theirs), atol=1e-4)
    assert_array_equal(ours.predict_proba(X).argmax(axis=1), ours.predict(X))
    assert_allclose(np.exp(ours.predict_log_proba(X)), ours.predict_proba(X))
    assert not hasattr(DirectionalSVCCV(), "predict_proba")
    with pytest.raises(ValueError, match="probability=True"):
        DirectionalSVCCV(PERIODS, **options).fit(X, y)


def test_samples_hold_every_class():
    X, y = sample(3000)
    y[[5, 6, 1500, 1501, 2990, 2991]] = 2
    seen = set()

    def record(model, X, y):
        seen.add((*model.classes_, *np.unique(y)))
        return 0.0

    DirectionalSVCCV(PERIODS, kernels="spline", Cs=[0.1, 0.2, 0.5, 1], scoring=record).fit(X, y)
    assert seen == {(0, 1, 2, 0, 1, 2)}


def test_candidates_do_not_repeat_one_another():
    X, y = sample(60)
    options = {"kernels": ["spline", "joint_laplace", "spline"], "Cs": [1, 1.0]}
    model = DirectionalSVCCV(PERIODS, kappas=np.array([2, 1]), **options).fit(X[:, :2], y)
    assert model.cv_results_["params"] == [
        {"kernel": "spline", "C": 1},
        {"kernel": "joint_laplace", "kappa": 1, "C": 1},
        {"kernel": "joint_laplace", "kappa": 2, "C": 1},
    ]


def test_results_are_the_same_on_any_threads_and_back_end():
    from distributed import Client

    X, y = sample(1900, joint=True)

    def run(n_jobs):
        random = np.random.RandomState(3)
        options = {**SMALL, "kappas": [0.5, 2], "random_state": random}
        model = DirectionalSVCCV(PERIODS, scoring="roc_auc", n_jobs=n_jobs, **options).fit(X, y)
        return np.concatenate([split_scores(model).ravel(), model.decision_function(X)])

    expected = run(1)
    assert_array_equal(run(3), expected)
    cluster = {"processes": False, "n_workers": 1, "threads_per_worker": 2}
    with (
        Client(dashboard_address="127.0.0.1:0", **cluster) as client,
        joblib.parallel_config("dask"),
    ):
        assert_array_equal(run(2), expected)
        assert "run_trial" in str(client.cluster.scheduler.task_prefixes)


def test_an_interrupted_search_stops_its_threads_and_keeps_the_old_model():
    model = DirectionalSVCCV(PERIODS, n_jobs=2, **SMALL).fit(*sample())
    before, threads = model.best_estimator_, threading.active_count()

    def interrupt(model, X, y):
        raise KeyboardInterrupt

    rng = np.random.default_rng(0)
    X, noise = rng.uniform(0, 24, (30_000, 3)), rng.integers(0, 2, 30_000)
    splits = [(np.arange(20), [20]), (np.arange(30_000), [0])]
    model.set_params(kernels="joint_von_mises", Cs=1e4, cv=splits, exhaustive=True)
    with pytest.raises(KeyboardInterrupt):
        model.set_params(scoring=interrupt).fit(X, noise)
    deadline = time.monotonic() + 10
    while threading.active_count() > threads and time.monotonic() < deadline:
        time.sleep(0.02)
    assert threading.active_count() <= threads
    assert model.best_estimator_ is before


def test_progress(capsys):
    DirectionalSVCCV(PERIODS, **SMALL).fit(*sample())
    assert capsys.readouterr().err == ""
    DirectionalSVCCV(PERIODS, verbose=True, **SMALL).fit(*sample())
    assert "DirectionalSVCCV: 100%" in capsys.readouterr().err


def test_saving():
    X, y = sample()
    model = DirectionalSVCCV(PERIODS, **SMALL).fit(X, y)
    trusted = ["circlearn.DirectionalSVC", "circlearn.DirectionalSVCCV"]
    for copy in (
        pickle.loads(pickle.dumps(model)),
        skops.io.loads(skops.io.dumps(model), trusted=trusted),
    ):
        assert_array_equal(copy.decision_function(X), model.decision_function(X))
        assert copy.best_params_ == model.best_params_


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernels": ["rbf"]}, "kernels.*'rbf'"),
        ({"kernels": []}, "kernels needs at least one"),
        ({"linear_kernels": "rbf"}, "linear_kernels.*'rbf'"),
        ({"Cs": [1, -1]}, "Cs.*-1"),
        ({"kernels": "laplace", "kappas": "learn"}, "only 'learn'.*'laplace'"),
        ({"kappas": "wide"}, "kappas.*'wide'"),
        ({"kernels": "von_mises", "kappas": [50]}, "kappa.*at most 10"),
        ({"n_landmarks": "many"}, "n_landmarks.*'many'"),
        ({"n_landmarks": 0}, "n_landmarks.*0"),
        ({"Cs": np.arange(1, 2000)}, "number of candidates"),
        ({"exhaustive": "yes"}, "exhaustive"),
        ({"tol": 0}, "tol"),
        ({"scoring": ["f1", "accuracy"]}, "one scorer"),
        ({"scoring": lambda model, X, y: {"a": 1}}, "one number"),
        ({"scoring": lambda model, X, y: np.nan}, "NaN for every candidate"),
        ({"cv": []}, "none can be used"),
        ({"cv": GroupKFold(2)}, "groups"),
    ],
)
def test_bad_parameters(options, message):
    with pytest.raises(ValueError, match=message):
        DirectionalSVCCV(PERIODS, **options).fit(*sample(30))


@pytest.mark.filterwarnings("ignore:The search skips", "ignore:The least populated")
@estimator_checks.parametrize_with_checks([DirectionalSVCCV(cv=2, tol=1e-10, **SMALL)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_column_names():
    model = DirectionalSVCCV(**SMALL)
    estimator_checks.check_dataframe_column_names_consistency("DirectionalSVCCV", model)


def test_the_multiprocessing_back_end_gives_the_same_scores():
    X, y = sample(1900)
    model = DirectionalSVCCV(PERIODS, n_jobs=2, **SMALL)
    expected = split_scores(model.fit(X, y))
    with joblib.parallel_config("multiprocessing"):
        assert_array_equal(split_scores(model.fit(X, y)), expected)


def test_scorers_see_the_callers_configuration():
    def is_configured(model, X, y):
        return float(get_config()["assume_finite"])

    with config_context(assume_finite=True):
        model = DirectionalSVCCV(PERIODS, scoring=is_configured, n_jobs=2, **SMALL)
        assert (split_scores(model.fit(*sample(1900))) == 1).all()


@pytest.mark.parametrize("is_requested", [False, True])
def test_metadata_routing_reaches_the_splitter_and_the_scorer(is_requested):
    X, y = sample()
    metadata = {"sample_weight": 1.0 + 3 * (X[:, 2] > 0), "groups": np.arange(len(y)) % 12}
    with config_context(enable_metadata_routing=True):
        scorer = make_scorer(balanced_accuracy_score).set_score_request(sample_weight=is_requested)
        options = {**SMALL, "cv": GroupKFold(3), "scoring": scorer, "tol": 1e-8}
        ours = DirectionalSVCCV(PERIODS, **options).fit(X, y, **metadata)
        theirs = grid_search(ours)
        theirs.estimator.set_fit_request(sample_weight=True)
        assert_allclose(split_scores(ours), split_scores(theirs.fit(X, y, **metadata)))
        ours.set_params(scoring=None)
        nested = cross_val_score(
            ours, X, y, cv=GroupKFold(2), params={"groups": metadata["groups"]}
        )
    assert nested.min() > 0.7


def test_a_bad_cell_is_named_by_the_callers_row():
    X, y = sample()
    X[207, 2] = 1.234e120
    with pytest.raises(ValueError, match="row 207"):
        DirectionalSVCCV(PERIODS, **SMALL).fit(X, y)
    X[207, 2], weights = np.inf, 1.0 * (np.arange(len(y)) != 207)
    with pytest.raises(ValueError, match="row 207"):
        DirectionalSVCCV(PERIODS, **SMALL).fit(X, y, weights)


def test_kappas_are_learned_inside_each_fold():
    X, y = sample(joint=True)
    kernels = ["von_mises", "joint_von_mises", "joint_laplace"]
    options = {"kernels": kernels, "Cs": 1, "kappas": ["learn", 0.5], "cv": 3, "tol": 1e-8}
    ours = DirectionalSVCCV(PERIODS, exhaustive=True, scoring=hinge, **options).fit(X, y)
    assert ours.cv_results_["param_kappa"].tolist() == [0.5, 0.5, 0.5, "learn", 0.5, "learn"]
    assert_allclose(split_scores(ours), split_scores(grid_search(ours).fit(X, y)), atol=1e-3)
