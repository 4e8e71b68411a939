from functools import reduce

import numpy as np
import pytest

from circlearn.columns import Table, apply_ranks, fit_ranks
from circlearn.dask.quantiles import join_sketches, learn_ranks, sketch
from circlearn.dask.sample import Rows, draw, join


@pytest.mark.parametrize(("decimals", "tolerance"), [(1, 1e-12), (12, 1e-3)])
def test_ranks_from_merged_sketches(decimals, tolerance):
    rng = np.random.default_rng(0)
    values = np.sort(np.maximum(rng.normal(size=300_000), 0).round(decimals))
    weights = rng.uniform(0.1, 2, len(values))
    parts = map(sketch, np.split(values, 5), np.split(weights, 5), strict=True)
    ranks = apply_ranks(learn_ranks([reduce(join_sketches, parts)]), values[:, None])
    np.testing.assert_allclose(
        ranks, apply_ranks(fit_ranks(values[:, None], weights), values[:, None]), atol=tolerance
    )


def test_a_sample_over_its_limit_still_stands_for_the_table():
    weights = np.random.default_rng(0).pareto(1.5, 50_000) + 0.1
    empty = np.empty((len(weights), 0))
    rows = Rows(
        Table.without_codes(empty, empty),
        np.zeros(len(weights), np.int32),
        weights,
        empty,
        empty,
        empty,
    )
    parts = [rows.take(slice(start, start + 10_000)) for start in range(0, 50_000, 10_000)]
    sample = reduce(join, (draw(part, part.weights, [at], 4000) for at, part in enumerate(parts)))
    assert len(sample.keys) == 4000
    assert sample.rows.weights @ sample.inflations() == pytest.approx(weights.sum(), rel=0.04)
    assert sample.inflations().sum() == pytest.approx(len(weights), rel=0.1)
