from itertools import pairwise

import numpy as np
import pytest

from circlearn import _core
from circlearn.base import Job


@pytest.mark.parametrize("sizes", [(1, 1), (7, 3), (5, 300, 17, 1), (70, 33, 2)])
@pytest.mark.parametrize("rows", [1, 97, 1000])
def test_layers_agree_with_numpy(sizes, rows):
    rng = np.random.default_rng(0)
    X, (center, factor) = rng.normal(size=(rows, sizes[0])), rng.normal(size=(2, sizes[0]))
    weights = [rng.normal(size=shape) for shape in pairwise(sizes)]
    biases = [rng.normal(size=size) for size in sizes[1:]]
    expected = ((X - center) * factor) @ weights[0] + biases[0]
    for weight, bias in zip(weights[1:], biases[1:], strict=True):
        expected = np.maximum(expected, 0) @ weight + bias
    layers = list(zip(weights, biases, strict=True))
    unaligned = np.zeros(X.shape, [("pad", np.int8), ("value", np.float64)])
    unaligned["value"] = X
    backwards = X[::-1, ::-1].copy()[::-1, ::-1]
    for given in (X, np.asfortranarray(X), backwards, unaligned["value"]):
        found = _core.layers.apply(given, layers, (center, factor), Job(3))
        np.testing.assert_allclose(found, expected, atol=1e-10)


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e308])
def test_a_result_that_is_not_finite_raises(value):
    X = np.ones((5000, 40))
    X[-1, 3] = value
    with pytest.raises(OverflowError):
        _core.layers.apply(X, [(np.full((40, 70), 9.0), None)], None, Job(2))


def test_layers_that_do_not_fit_together_raise():
    X, layer = np.ones((4, 3)), (np.eye(3), np.zeros(3))
    faults = [
        ([], None),
        ([layer, (X, X[0])], None),
        ([(np.eye(3), np.zeros(2))], None),
        ([layer], (X[0], X[0, :0])),
        ([layer], (X[:, 0], X[:, 0])),
    ]
    for layers, scaling in faults:
        with pytest.raises(ValueError, match="does not match"):
            _core.layers.apply(X, layers, scaling, Job(1))
