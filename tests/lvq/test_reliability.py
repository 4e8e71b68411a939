"""Weights, threads, interruption, degenerate data and damaged models."""

import _thread
import copy
import multiprocessing
import pickle
import sys
import threading
import time

import numpy as np
import pytest
import skops.io
from sklearn.model_selection import GridSearchCV

from circlearn import GLVQ, GMLVQ, LVQ1, FourierGMLVQ
from lvq_cases import MODELS, blobs

each_model = pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)
TRAINERS = [
    LVQ1(2),
    *(GLVQ(2, solver=solver) for solver in ("lbfgs", "waypoint", "sgd")),
    *(
        GMLVQ(solver=solver, relevance=relevance, regularization=0, tol=0)
        for solver in ("lbfgs", "waypoint", "sgd")
        for relevance in ("full", "diagonal", "local")
    ),
    GMLVQ(n_components=2, scale="standard"),
    FourierGMLVQ(),
    FourierGMLVQ(scale="standard", init="mean", prototypes_per_class=3),
]


@pytest.mark.parametrize("model", TRAINERS, ids=repr)
@pytest.mark.parametrize("field", [float, complex])
def test_degenerate_data_gives_finite_results(model, field):
    X, y = blobs(30, (8,))
    constant = np.column_stack([X, np.full(30, 0.1), np.zeros(30)])
    opposed = np.vstack([X, X + 1e-13]), np.append(y, (y + 1) % 3)
    cases = [(constant, y, 1), (X[:3], y[:3], 1), (X[y], y, 1), (*opposed, 0), (0 * X, y, 0)]
    for data, labels, accuracy in cases:
        model.fit(data.astype(field), labels)
        results = [model.predict_proba(data), model.decision_function(data), model.transform(data)]
        results += [model.prototypes_, model.relevance_matrix_, model.history_["cost"]]
        assert all(np.isfinite(result).all() for result in results)
        assert model.score(data, labels) >= 0.95 * accuracy


@pytest.mark.parametrize("kind", [GLVQ, GMLVQ, FourierGMLVQ])
def test_weights_act_as_repeated_rows(kind):
    # Only for a few steps: the cost is not convex, so rounding differences can grow.
    X, y = blobs(gap=0.6)
    weights = np.random.default_rng(0).integers(0, 4, len(y))
    model = kind(prototypes_per_class=2, scale="sqrt", max_iter=10)
    repeated = model.fit(X.repeat(weights, axis=0), y.repeat(weights)).predict_proba(X)
    np.testing.assert_allclose(model.fit(X, y, weights).predict_proba(X), repeated, atol=1e-7)


@each_model
def test_rows_without_weight_are_dropped(make):
    X, y = blobs(gap=0.6)
    kept = np.arange(60) % 4 > 0
    expected = make().fit(X[kept], y[kept]).predict_proba(X)
    np.testing.assert_array_equal(make().fit(X, y, kept).predict_proba(X), expected)


@each_model
@pytest.mark.parametrize("weight", [1e-200, 1e200])
def test_extreme_weights(make, weight):
    X, y = blobs(gap=3)
    model = make().fit(X, y, np.full(60, weight))
    assert (model.predict_proba(X).argmax(axis=1) == y).all()


@pytest.mark.parametrize(
    "model", [GMLVQ(), GMLVQ(solver="sgd", random_state=0), LVQ1(random_state=0)]
)
def test_balanced_class_weights_recall_a_rare_class(model):
    X, _ = blobs(2000, (2,), gap=0)
    y = np.arange(2000) % 20 == 0
    X[y] += 1.2
    assert model.set_params(class_weight="balanced").fit(X, y).predict(X[y]).mean() > 0.7
    model.fit(X[:4], [0, 0, 1, 1], [3, 3, 1, 1])
    np.testing.assert_allclose(model.class_weight_, [2 / 3, 2])


@pytest.mark.parametrize("kind", [GLVQ, GMLVQ, FourierGMLVQ])
def test_label_names_and_row_order_do_not_matter(kind):
    X, y = blobs(gap=0.6)
    model = kind(prototypes_per_class=2, max_iter=10)
    expected = model.fit(X, y).predict_proba(X)
    model.fit(X[::-1], np.array(list("bca"))[y[::-1]])
    assert model.classes_.tolist() == list("abc")
    np.testing.assert_allclose(model.predict_proba(X), expected[:, [2, 0, 1]], atol=1e-7)


@each_model
def test_any_number_of_threads_gives_identical_results(make):
    X, y = blobs(4000, (40,), is_complex=True, gap=0.2)
    one, many = (
        make(prototypes_per_class=3, max_iter=3, n_jobs=n_jobs).fit(X, y) for n_jobs in (1, 3)
    )
    np.testing.assert_array_equal(one.omega_, many.omega_)
    np.testing.assert_array_equal(one.predict_proba(X), many.predict_proba(X))


@pytest.mark.parametrize("call", ["predict", "predict_proba", "decision_function", "transform"])
def test_many_rows_give_what_each_gives_alone(call):
    X, y = blobs(gap=0.6)
    measure = getattr(FourierGMLVQ(n_segments=40).fit(X, y), call)
    np.testing.assert_allclose(measure(np.tile(X, (800, 1)))[-60:], measure(X), atol=1e-12)


def fit_on_two_threads():
    GMLVQ(n_jobs=2, max_iter=3).fit(*blobs(2000, (40,)))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.skipif(sys.platform != "linux", reason="needs a safe fork")
def test_a_forked_process_can_fit():
    fit_on_two_threads()
    child = multiprocessing.get_context("fork").Process(target=fit_on_two_threads, daemon=True)
    child.start()
    child.join(30)
    assert child.exitcode == 0


def test_a_parallel_search_over_series_with_channels():
    X, y = blobs(60, (2, 16))
    search = GridSearchCV(FourierGMLVQ(), {"n_coefficients": [1, 9]}, cv=2, n_jobs=2).fit(X, y)
    assert search.best_score_ == 1


@pytest.mark.parametrize(
    "model", [LVQ1(), GMLVQ(solver="sgd", tol=0), GMLVQ(solver="waypoint", tol=0)]
)
def test_ctrl_c_stops_a_fit_and_keeps_the_earlier_model(model):
    X, y = blobs()
    expected = model.set_params(max_iter=5).fit(X, y).predict_proba(X)
    large = blobs(5000, (100,), gap=0.1)
    threading.Timer(0.2, _thread.interrupt_main).start()
    start = time.perf_counter()
    with pytest.raises(KeyboardInterrupt):
        model.set_params(max_iter=10**9).fit(*large)
    assert time.perf_counter() - start < 1.2
    np.testing.assert_array_equal(model.predict_proba(X), expected)


@each_model
def test_saved_models_name_only_public_classes(make):
    X, y = blobs(is_complex=True)
    model = make().fit(X, y)
    model.transform(X)
    assert b"circlearn.lvq" not in pickle.dumps(model)
    trusted = [f"circlearn.{type(model).__name__}"]
    for saved in (
        pickle.loads(pickle.dumps(model)),
        skops.io.loads(skops.io.dumps(model), trusted),
    ):
        np.testing.assert_array_equal(saved.predict_proba(X), model.predict_proba(X))


@each_model
@pytest.mark.parametrize("name", ["center", "factor", "projection", "slopes", "offsets", "counts"])
def test_a_damaged_model_raises(make, name):
    X, y = blobs()
    model = make().fit(X, y)
    whole = model.predictor_[name]
    for damage in (whole[:-1], whole[None], whole[..., :0], None, "text"):
        damaged = copy.copy(model)
        damaged.predictor_ = {**model.predictor_, name: damage}
        for call in (damaged.predict, damaged.predict_proba):
            with pytest.raises(ValueError, match="model"):
                call(X)
