import pickle

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import roc_auc_score

import circlearn.dask
from circlearn import DirectionalSVC
from circlearn.dask import step
from dask_cases import COLUMNS, MAX_ROWS, PERIODS, assert_same_model, fit_both, make_frame
from dependent_rows import weather_like


@pytest.mark.parametrize(
    "parameters",
    [
        {"kernel": "triangle"},
        {"kernel": "triangle", "degree": 2, "C": 0.1, "scale": "minmax"},
        {"kernel": "cosine", "degree": 2, "C": 100, "scale": None},
        {"kernel": "von_mises", "kappa": 3.0, "linear_kernel": "piecewise"},
        {"kernel": "spline", "linear_kernel": "piecewise", "C": 0.1},
        {"kernel": "spline", "C": 1e-5},
        {"kernel": "laplace", "n_landmarks": 30},
        {"kernel": "joint_von_mises", "n_landmarks": 30, "random_state": 5},
        {"kernel": "joint_laplace", "n_landmarks": 30},
    ],
    ids=lambda parameters: "-".join(map(str, parameters.values())),
)
def test_every_kernel_with_gaps_and_weights(parameters):
    frame, rng = make_frame(30_000), np.random.default_rng(1)
    frame["weight"] = rng.choice([0.0, 0.5, 1.0, 2.0], len(frame))
    frame[COLUMNS] = frame[COLUMNS].mask(rng.random((len(frame), 3)) < 0.05)
    model, whole = fit_both(frame, weight="weight", class_weight={0: 0.7, 1: 1.2}, **parameters)
    assert_same_model(model, whole, frame[COLUMNS])
    assert model.kappa_ == pytest.approx(whole.kappa_)
    np.testing.assert_allclose(model.intercept_, whole.intercept_, rtol=0.05, atol=0.05)


def test_columns_and_classes_come_from_the_whole_table():
    frame, rng = make_frame(30_000), np.random.default_rng(2)
    days = pd.to_timedelta(np.arange(len(frame)) // 100, "D")
    clock = pd.to_timedelta(frame.pop("hour").astype(int), "h")
    frame["time"] = pd.Timestamp("2020-01-01", tz="Europe/Lisbon") + days + clock
    frame["wind"] = np.array(["N", "E", "S", "W", "calm"])[(frame["wind"] // 75).astype(int)]
    frame["speed"] += np.linspace(0, 10, len(frame))
    frame["site"] = np.where(frame.index > 27_000, "late", rng.choice(["a", "b"], len(frame)))
    frame.loc[(frame["site"] == "late") & (frame["speed"] > 17), "label"] = 2
    frame.loc[:50, "label"] = 3
    cuts = [(0, 0), (0, 9000), (9000, 9001), (9001, 9001), (9001, 26_000), (26_000, 30_000)]
    pieces = [frame[start:end].astype({"site": "category"}) for start, end in cuts]
    parts = dd.from_map(lambda number: pieces[number], range(len(cuts)), meta=pieces[0])
    frame, columns = frame.astype({"site": "category"}), ["time", "wind", "speed", "site"]
    periods, class_weight = {"wind": 360, "time": ["day", "week"]}, {0: 1, 1: 1, 2: 3, 3: 0}
    model, whole = fit_both(frame, columns, None, parts, periods, class_weight=class_weight)
    assert_same_model(model, whole, frame[columns])
    assert model.classes_.tolist() == [0, 1, 2]
    assert model.feature_names_in_.tolist() == columns
    assert model.columns_["categories"] == {3: ["a", "b", "late"]}
    np.testing.assert_allclose(model.columns_["linear_scale"], whole.columns_["linear_scale"])
    # Columns with few values keep few knots.
    assert len(pickle.dumps(model)) < 50_000


@pytest.mark.parametrize(("columns", "periods"), [(["wind", "hour"], PERIODS), (["speed"], None)])
def test_only_angles_or_none(columns, periods):
    frame = make_frame(30_000)
    model, whole = fit_both(frame, columns, periods=periods, C=0.1)
    assert_same_model(model, whole, frame[columns])


def test_many_classes():
    frame = make_frame(30_000, classes=7)
    model, whole = fit_both(frame, kernel="cosine", degree=2)
    assert_same_model(model, whole, frame[COLUMNS])


def test_a_rare_class_with_balanced_weights():
    frame = make_frame(30_000)
    frame["label"] *= np.random.default_rng(3).random(len(frame)) < 0.01
    model, whole = fit_both(frame, class_weight="balanced", C=0.01)
    assert_same_model(model, whole, frame[COLUMNS])
    np.testing.assert_allclose(model.class_weight_, whole.class_weight_)


@pytest.mark.parametrize("share", [0.5, 0.05])
def test_labels_of_pure_noise(share):
    frame = make_frame(30_000)
    frame["label"] = np.random.default_rng(4).random(len(frame)) < share
    model, whole = fit_both(frame, kernel="cosine")
    np.testing.assert_allclose(model.objective_, whole.objective_, rtol=1e-4)


def test_a_whole_class_on_the_margin_stays_in_bounds_and_warns(monkeypatch):
    frame = make_frame(30_000)
    frame["label"] = np.random.default_rng(5).random(len(frame)) < 0.03
    parts, held = dd.from_pandas(frame, npartitions=4), []

    def find_step(problem, model, sums, *others):
        held.append(len(sums.sample.keys))
        return step.find_step(problem, model, sums, *others)

    monkeypatch.setattr("circlearn.dask.outer_loop.find_step", find_step)
    with pytest.warns(ConvergenceWarning, match="Raise max_rows above 2,000.*class_weight"):
        model = circlearn.dask.fit(
            DirectionalSVC(PERIODS, C=1, class_weight=None),
            parts[COLUMNS],
            parts["label"],
            max_rows=2000,
        )
    assert 1000 < max(held) <= 2000
    # Always answering "no" costs 2 for each rare row.
    assert model.objective_ <= 2 * frame["label"].sum() * 1.001


def test_arrays_with_unlike_chunks_and_any_number_of_threads(capsys):
    frame = make_frame(30_000)
    X, y = frame[COLUMNS].to_numpy(np.float32), frame["label"].to_numpy()
    lazy = da.from_array(X, chunks=(7000, 2)), da.from_array(y, chunks=11_000)
    one, three = (
        circlearn.dask.fit(
            DirectionalSVC([360, 24, None], C=0.05, **options), *lazy, max_rows=MAX_ROWS
        )
        for options in ({"n_jobs": 1}, {"n_jobs": 3, "verbose": True})
    )
    assert_same_model(one, DirectionalSVC([360, 24, None], C=0.05).fit(X, y), X)
    np.testing.assert_array_equal(one.decision_function(X), three.decision_function(X))
    assert "100%" in capsys.readouterr().err


def test_a_short_table_gets_the_exact_model():
    frame = make_frame(2000)
    parts = dd.from_pandas(frame, npartitions=3).shuffle("wind")
    estimator = DirectionalSVC(PERIODS, tol=1e-8)
    model = circlearn.dask.fit(estimator, parts[COLUMNS], parts["label"])
    whole = DirectionalSVC(PERIODS, tol=1e-8).fit(frame[COLUMNS], frame["label"])
    assert model is estimator
    assert (model.n_passes_, model.resolution_) == (2, 0)
    assert not hasattr(model, "support_")
    scores = [
        own.decision_function(frame[COLUMNS]) for own in (pickle.loads(pickle.dumps(model)), whole)
    ]
    np.testing.assert_allclose(*scores, atol=1e-4)


@pytest.mark.parametrize("max_rows", [MAX_ROWS, None])
def test_the_defaults_follow_a_timestamp_and_rank_a_rare_class(max_rows):
    X, y = weather_like(40_000, share=0.03)
    shuffled = X.assign(label=y).sample(frac=1, random_state=0)
    parts, periods = dd.from_pandas(shuffled, npartitions=4, sort=False), {"wind": 360}
    model = circlearn.dask.fit(
        DirectionalSVC(periods), parts[list(X)], parts["label"], max_rows=max_rows
    )
    whole = DirectionalSVC(periods).fit(X, y)
    assert model.rebalanced_.tolist() == [True]
    assert whole.C_ / 11 < model.C_ < 11 * whole.C_ < 0.5
    later, truth = weather_like(20_000, share=0.03, seed=1)
    found, expected = (roc_auc_score(truth, m.decision_function(later)) for m in (model, whole))
    assert found > expected - 0.02 > 0.6
    assert model.score(later, truth) > 0.965


def test_only_the_flat_pairs_are_balanced_on_partitions():
    frame = make_frame(30_000)
    frame.loc[np.random.default_rng(6).random(len(frame)) < frame["speed"] / 300, "label"] = 2
    model, whole = fit_both(frame, C=0.01, class_weight="auto")
    assert model.rebalanced_.tolist() == whole.rebalanced_.tolist() == [False, True, True]
    assert_same_model(model, whole, frame[COLUMNS])


@pytest.mark.parametrize(
    ("levels", "parameters"),
    [
        (1500, {"C": 0.1}),
        (20, {"linear_kernel": "piecewise"}),
        (20, {"kernel": "joint_von_mises", "n_landmarks": 40}),
        (20, {"kernel": "joint_laplace", "n_landmarks": 40}),
    ],
)
def test_categories_give_the_model_in_memory(levels, parameters):
    frame = make_frame(20_000)
    site = np.random.default_rng(1).integers(0, levels // 2, len(frame)) * 2
    frame["site"] = pd.Categorical(site + (frame["label"] ^ (frame.index % 5 == 0)))
    model, whole = fit_both(frame, [*COLUMNS, "site"], **parameters)
    assert model.kappa_ == pytest.approx(whole.kappa_)
    assert_same_model(model, whole, frame[[*COLUMNS, "site"]])
