from itertools import pairwise

import numpy as np
import pytest

from circlearn.base import Job
from circlearn.base.layers import apply_layers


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
    found = apply_layers(X, zip(weights, biases, strict=True), Job(3), center=center, factor=factor)
    np.testing.assert_allclose(found, expected, atol=1e-10)


def test_layers_that_do_not_fit_together_raise():
    X, layer = np.ones((4, 3)), (np.eye(3), np.zeros(3))
    faults = [
        ([], {}),
        ([layer, (X, X[0])], {}),
        ([(np.eye(3), np.zeros(2))], {}),
        ([layer], {"center": X[0]}),
        ([layer], {"center": X[:, 0], "factor": X[:, 0]}),
    ]
    for layers, options in faults:
        with pytest.raises(ValueError, match="does not match"):
            apply_layers(X, layers, Job(1), **options)
