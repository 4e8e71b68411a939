"""An edited attribute or a damaged saved model raises; it never reads out of bounds."""

from contextlib import contextmanager

import numpy as np
import pytest
from sklearn.base import BaseEstimator

from circlearn.base import Job
from estimators import ALL, TABULAR, calls, each, make, mixed_rows
from make_saved_models import WITH_TREES, fit_example
from mixed_table import PERIODS
from primal_cases import make_rows


def places(holder, path=""):
    """(path, container, key) for everything fitted, however deeply it is nested."""
    if isinstance(holder, BaseEstimator):
        holder, keys = vars(holder), [key for key in vars(holder) if key.endswith("_")]
    elif isinstance(holder, dict | list):
        keys = list(holder) if isinstance(holder, dict) else range(len(holder))
    else:
        return
    for key in keys:
        yield f"{path}/{key}", holder, key
        yield from places(holder[key], f"{path}/{key}")


@contextmanager
def replaced(holder, key, value):
    whole, holder[key] = holder[key], value
    try:
        yield
    finally:
        holder[key] = whole


def wrong_shapes(value):
    if isinstance(value, np.ndarray) and value.size:
        yield from (value[:-1], value[..., :-1], value[:0], np.concatenate([value, value]))
    if not isinstance(value, str | bool):  # None is as good a category or flag as any
        yield None


def wrong_values(value):
    if isinstance(value, np.ndarray) and value.dtype.kind in "iuf":
        extremes = [np.nan, np.inf, 1e30] if value.dtype.kind == "f" else [-(2**31), 2**31 - 1]
        for extreme in [*extremes, 0, -1]:
            filled = np.full_like(value, np.array(extreme).astype(value.dtype))
            yield filled
            yield np.where(np.arange(value.size).reshape(value.shape) == 1, filled, value)
        yield from (np.flip(value), value.T, value[None], value.astype(np.int8))
    elif isinstance(value, int | float):
        yield from (-1, 0, value + 1, 2**31 - 1, np.nan)
    elif isinstance(value, list | tuple):
        yield from (value[:-1], value * 2)
    yield "text"


def attempt(call, X):
    """The result, or None for an error that leaves the process sound."""
    try:
        return call(X)
    except SystemError:
        raise
    except Exception:
        return None


def results_of_damage(model, call, X, damages):
    """The whole model's result, and (path, result) for each damage that did not raise."""
    expected, results, raised = call(X), [], 0
    assert len(expected) == len(X)
    for path, holder, key in places(model):
        for value in damages(holder[key]):
            with replaced(holder, key, value):
                found = attempt(call, X)
            raised += found is None
            results += [] if found is None else [(path, found)]
        # The errors came from the damage, and have left no trace.
        np.testing.assert_array_equal(call(X), expected, err_msg=path)
    assert raised
    return expected, results


@pytest.fixture
def fitted(name):
    if name in TABULAR:
        X, y = mixed_rows(name, classes=3, rows=90)
        return make(name, periods=PERIODS).fit(X, y), X[:20]
    X, y = make_rows(90, classes=3)
    return make(name).fit(np.tile(X, 4), y), np.tile(X[:20], 4)


@each(ALL)
def test_a_wrong_shape_raises_unless_it_changes_nothing(fitted):
    model, X = fitted
    expected, results = results_of_damage(model, calls(model)[0], X, wrong_shapes)
    assert not [path for path, found in results if not np.array_equal(found, expected)]


@each(ALL)
@pytest.mark.filterwarnings("ignore")
def test_a_wrong_value_raises_or_scores_every_row(fitted):
    model, X = fitted
    expected, results = results_of_damage(model, calls(model)[-1], X, wrong_values)
    assert np.isfinite(expected).all()
    assert results
    assert not [path for path, found in results if len(found) != len(X) or np.isnan(found).any()]


@each(WITH_TREES)
@pytest.mark.filterwarnings("ignore")
def test_damaged_trees_raise_or_score_every_row(name):
    model, X = fit_example(name)
    assert "forest" in model.scorer_
    call = calls(model)[-1]
    expected, results = results_of_damage(model, call, X, wrong_shapes)
    assert not [path for path, found in results if not np.array_equal(found, expected)]
    _, results = results_of_damage(model, call, X, wrong_values)
    assert not [path for path, found in results if len(found) != len(X) or np.isnan(found).any()]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("damages", [wrong_shapes, wrong_values])
def test_the_effects_of_a_damaged_model_raise_or_cover_every_row(damages):
    model, X = fit_example("classifier.trees")

    def terms_and_errors(X):
        fitted, table = model.fitted_model(), model.read_table(X)
        fitted.mean_errors(table, 4, Job(1))
        return fitted.term_scores(table, Job(1))

    _, results = results_of_damage(model, terms_and_errors, X, damages)
    assert not [path for path, found in results if len(found) != len(X)]
