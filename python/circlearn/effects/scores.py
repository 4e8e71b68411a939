"""A fitted estimator of tables as functions from a table to scores."""

from typing import Any

import numpy as np
from scipy import sparse

from ..base import Floats, Job, count_threads
from ..base.pairs import pair_members, row_blocks
from ..columns import FittedModel, State, Table, take_rows


class Scores:
    def __init__(self, estimator: Any) -> None:
        if not hasattr(estimator, "fitted_model"):
            raise TypeError(
                "Effects need one of circlearn's models that take periods, or a pipeline or search "
                f"that ends in one; got {type(estimator).__name__}. Pass the model within it."
            )
        self._model: FittedModel = estimator.fitted_model()
        self._job = Job(count_threads(getattr(estimator, "n_jobs", None)))
        self.state: State = estimator.columns_
        self.outputs, self.is_additive = self._model.outputs, self._model.is_additive

    def raw(self, table: Table) -> Floats:
        """Rows by outputs."""
        return self._model.raw_scores(table, self._job)

    def by_label(self, table: Table) -> Floats:
        """Each class's mean score against the others (of two, the second's), or each value."""
        kind, count = self.outputs.kind, len(self.outputs.labels)
        if kind == "values" or (kind == "pairs" and count == 2):
            return self.raw(table)
        if kind == "classes":
            scores = self.raw(table)
            return np.asarray((scores - scores.mean(axis=1, keepdims=True)) * count / (count - 1))
        first, second = pair_members(count)
        unit = sparse.identity(count, format="csr")
        signs = (unit[second] - unit[first]) / (count - 1)
        blocks = row_blocks(len(table.phases), len(first))
        return np.vstack([self.raw(take_rows(table, rows)) @ signs for rows in blocks])

    def decisions(self, table: Table) -> Floats:
        """As a matrix, even of one column."""
        return self._model.decisions(table, self._job).reshape(len(table.phases), -1)
