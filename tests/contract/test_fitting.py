"""Arrays, labels and weights as users bring them, over every estimator."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError

import circlearn
from estimators import (
    ALL,
    CLASSIFIERS,
    ESTIMATORS,
    REGRESSORS,
    SELF_TUNING,
    SUPERVISED,
    TABULAR_CLASSIFIERS,
    calls,
    each,
    make,
    outputs,
)
from make_saved_models import WITH_TREES, example_rows, fit_example
from primal_cases import make_rows

SVMS = [name for name in ALL if hasattr(ESTIMATORS[name], "probability")]


def test_every_public_estimator_is_under_contract():
    covered = {type(model).__name__ for model in ESTIMATORS.values()}
    assert covered == {name for name in circlearn.__all__ if name[0].isupper()}


@each(ALL)
def test_every_layout_gives_the_same_model(name, tmp_path):
    X, y = make_rows(90, classes=3)
    X = X.round()
    np.save(tmp_path / "X.npy", X)
    forms = [
        *(X.astype(dtype) for dtype in (np.float32, np.int16, np.int64, ">f8", object)),
        np.asfortranarray(X),
        X.repeat(2, axis=0).repeat(3, axis=1)[::2, ::3],
        X[::-1, ::-1].copy()[::-1, ::-1],
        np.broadcast_to(X, X.shape),
        np.load(tmp_path / "X.npy", mmap_mode="r"),
        X.tolist(),
    ]
    expected = outputs(make(name).fit(X.copy(), y), X.copy())
    for form in forms:
        assert_allclose(outputs(make(name).fit(form, y), form), expected, rtol=0, atol=1e-9)
        assert_array_equal(form, X)


@each(SUPERVISED)
def test_a_model_neither_changes_nor_keeps_the_caller_s_arrays(name):
    given = *make_rows(90), np.linspace(1, 2, 90)
    X, y, weights = np.asfortranarray(given[0]), given[1].astype(np.int32), given[2].copy()
    model = make(name).fit(X, y, weights)
    expected = outputs(model, X)
    for array, original in zip((X, y, weights), given, strict=True):
        assert_array_equal(array, original)
        array[...] = 0
    assert_array_equal(outputs(model, given[0]), expected)


@each(ALL)
def test_a_bad_table_is_named_and_leaves_the_earlier_model(name):
    X, y = make_rows(60)
    infinite = np.where(X[7, 2] == X, np.inf, X)
    for call in calls(make(name)):
        with pytest.raises(NotFittedError):
            call(X)
    model = make(name).fit(X, y)
    expected = outputs(model, X)
    for bad, cause in [(X[:0], "0 sample|no rows"), (infinite, "infinity"), (X[:, 0], "Reshape")]:
        with pytest.raises(ValueError, match=cause):
            model.fit(bad, y[: len(bad)])
        for call in calls(model):
            with pytest.raises(ValueError, match=cause):
                call(bad)
    for call in calls(model):
        with pytest.raises(ValueError, match=r"3 features.* 4 features"):
            call(X[:, :3])
    assert_array_equal(outputs(model, X), expected)


@each(CLASSIFIERS)
def test_bad_labels_and_weights_are_named(name):
    X, y = make_rows(60)
    faults = {
        "one class": (0 * y, None),
        "two classes with positive weight": (y, y),
        "continuous": (X[:, 2], None),
        "NaN": (np.where(y, 1, np.nan), None),
        "60.* 59": (y[1:], None),
        "negative": (y, y - 0.5),
        "zero": (y, 0 * y),
        "finite": (y, np.where(y, 1, np.inf)),
        r"shape \(59,\)": (y, np.ones(59)),
    }
    for cause, arguments in faults.items():
        with pytest.raises(ValueError, match=cause):
            make(name).fit(X, *arguments)


@each(REGRESSORS)
def test_bad_targets_and_weights_are_named(name):
    X, y = make_rows(60)
    faults = {
        "NaN": (np.where(y, 1, np.nan), None),
        "infinity": (np.where(y, 1, np.inf), None),
        "text": (np.full(60, "text"), None),
        "60.* 59": (y[1:], None),
        "negative": (y, y - 0.5),
        "zero": (y, 0 * y),
        r"shape \(59,\)": (y, np.ones(59)),
    }
    for cause, arguments in faults.items():
        with pytest.raises(ValueError, match=cause):
            make(name).fit(X, *arguments)


@each(SELF_TUNING)
def test_a_row_of_next_to_no_weight_or_of_nearly_all_gives_finite_scores(name):
    X, y = make_rows(60)
    is_odd = np.arange(60) == 5
    y = np.where(is_odd, 1e200 if name == "regressor" else 2, y)
    for weight in (1e-300, 1e300):
        model = make(name).fit(X, y, np.where(is_odd, weight, 1 / weight))
        assert np.isfinite(outputs(model, X)).all()


@each(SELF_TUNING)
def test_columns_that_are_all_gaps_are_left_out(name):
    X, y = make_rows(200)
    X[:, [1, 3]] = np.nan
    model, new = make(name).fit(X, y), make_rows(50, seed=1)[0]
    assert model.relevances_[[1, 3]].tolist() == [0, 0]
    assert_allclose(outputs(model, new), outputs(model, new * [1, np.nan, 1, np.nan]), atol=1e-4)


@each(ALL)
@pytest.mark.parametrize("value", ["nonsense", np.nan, -2.5])
def test_every_bad_parameter_is_named(name, value):
    X, y = make_rows(40)
    # Any value of verbose is true or false, and scikit-learn judges seeds, splitters and scorers.
    for parameter in make(name).get_params().keys() - {"verbose", "random_state", "cv", "scoring"}:
        with pytest.raises(ValueError, match=parameter.removesuffix("s")):
            make(name, **{parameter: value}).fit(X, y)


@each(CLASSIFIERS)
def test_balanced_class_weights_use_the_sample_weights(name):
    X, y = make_rows(8)[0], np.repeat([0, 1], 4)
    model = make(name, class_weight="balanced").fit(X, y, 3 - 2 * y)
    assert_allclose(getattr(model, "best_estimator_", model).class_weight_, [2 / 3, 2])


@each(CLASSIFIERS)
def test_balanced_class_weights_recall_a_rare_class(name):
    X, y = make_rows(1000, classes=20)
    rare, recalls = y == 19, []
    for probability in [False, True][: 1 + (name in SVMS)]:
        model = make(name, class_weight="balanced", probability=probability).fit(X, rare)
        recalls.append(model.predict(X[rare]).mean())
    assert min(recalls) > 0.75
    assert np.ptp(recalls) <= 0.1


@each(CLASSIFIERS)
@pytest.mark.parametrize("labels", ["ba", "cab"])
def test_scores_and_probabilities_follow_the_sorted_classes(name, labels):
    y = np.resize(list(labels), 90)
    X = make_rows(90)[0] / 100 + 5 * np.resize(np.arange(len(labels)), 90)[:, None]
    model = make(name, probability=True).fit(X, y)
    assert model.classes_.tolist() == sorted(labels)
    assert_array_equal(model.predict(X), y)
    scores = model.decision_function(X)
    assert_array_equal(model.classes_[scores.argmax(1) if scores.ndim > 1 else 1 * (scores > 0)], y)
    assert_array_equal(model.classes_[model.predict_proba(X).argmax(axis=1)], y)
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)


def outputs_or_refusal(run):
    """None after a ValueError that says what is wrong."""
    try:
        return run()
    except ValueError as error:
        message = str(error)
    assert any(cause in message for cause in ("large", "overflow")), message
    return None


@each(ALL)
@pytest.mark.parametrize("scale", ["standard", None])
def test_values_of_1e200_give_a_right_model_or_an_error(name, scale):
    X, y = make_rows(120)
    X[:, 2] += 10 * y
    huge = X * [1, 1, 1e200, 1]
    model = make(name, scale=scale)
    scores = outputs_or_refusal(lambda: outputs(model.fit(huge, y), huge))
    if scores is not None:
        assert np.isfinite(scores).all()
        assert name not in CLASSIFIERS or model.score(huge, y) > 0.95
    scores = outputs_or_refusal(lambda: outputs(make(name).fit(X, y), huge))
    assert scores is None or np.isfinite(scores).all()


@each(SUPERVISED)
@pytest.mark.parametrize("weight", [1e-200, 1e200])
def test_weights_of_any_size_give_finite_scores_or_an_error(name, weight):
    X, y = make_rows(60)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        scores = outputs_or_refusal(lambda: outputs(make(name).fit(X, y, np.full(60, weight)), X))
    assert scores is None or np.isfinite(scores).all()


@each(TABULAR_CLASSIFIERS, but=["probability", "search"])  # these repeat the same fit on folds
@pytest.mark.parametrize("options", [{"C": 1e6}, {"scale": None}], ids=["C", "scale"])
def test_an_ill_conditioned_fit_ends_and_names_the_cause(name, options):
    X, y = make_rows(40)
    X, y = np.vstack([X, X + 1e-9]) * [1, 1, 3e4, 1], np.append(y, 1 - y)
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert np.isfinite(outputs(make(name, **options).fit(X, y), X)).all()
    for warning in caught:
        assert warning.category is ConvergenceWarning
        assert any(cause in str(warning.message) for cause in ("C=", "scale=", "max_iter"))


@each(WITH_TREES)
def test_trees_ignore_the_threads_and_rows_of_no_weight(name):
    (model, rows), (X, y) = fit_example(name), example_rows(name)
    assert "forest" in model.scorer_
    weights = np.append(np.ones(len(y)), np.zeros(30))
    twin = clone(model).set_params(n_jobs=3).fit(np.vstack([X, X[:30] / 2]), [*y, *y[:30]], weights)
    assert_allclose(outputs(twin, rows), outputs(model, rows), atol=1e-4)
