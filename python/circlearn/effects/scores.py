"""A fitted estimator of tables as functions from a table to scores."""

from typing import Any

import numpy as np
from scipy import sparse

from ..base import Floats, Job, count_threads
from ..base.pairs import pair_members, row_blocks
from ..columns import FittedModel, State, Table, take_rows
from ..columns.model import TermModel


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
        self._sum = self._model if isinstance(self._model, TermModel) else None
        # A model may name its own terms, as `TermModel.terms` does.
        self.terms = None if self._sum is None else self._sum.terms
        is_pair = self.outputs.kind == "pairs" and len(self.outputs.labels) == 2
        self.labels = self.outputs.labels[is_pair:]

    def raw(self, table: Table) -> Floats:
        """Rows by outputs."""
        return self._model.raw_scores(table, self._job)

    def by_label(self, table: Table) -> Floats:
        """Rows by `labels`."""
        if self.outputs.kind != "pairs" or len(self.labels) == 1:
            return self.to_labels(self.raw(table))
        count = len(self.labels)
        first, second = pair_members(count)
        unit = sparse.identity(count, format="csr")
        signs = (unit[second] - unit[first]) / (count - 1)
        blocks = row_blocks(len(table.phases), len(first))
        return np.vstack([self.raw(take_rows(table, rows)) @ signs for rows in blocks])

    def to_labels(self, scores: Floats) -> Floats:
        """Along the last axis, each class's mean score against the others, or each value."""
        if self.outputs.kind != "classes":
            return scores
        count = len(self.labels)
        return np.asarray((scores - scores.mean(axis=-1, keepdims=True)) * count / (count - 1))

    def by_term(self, table: Table) -> tuple[Floats, Floats]:
        """Rows by `terms` by outputs, and the intercepts."""
        assert self._sum is not None
        return self._sum.term_scores(table, self._job), self._sum.intercepts

    def mean_errors(self, table: Table, size: int) -> Floats | None:
        """As `TermModel.mean_errors`, by label."""
        errors = None if self._sum is None else self._sum.mean_errors(table, size, self._job)
        return None if errors is None else self.to_labels(errors)

    def decisions(self, table: Table) -> Floats:
        """As a matrix that can be averaged: an angle is its cosine and sine."""
        found = self._model.decisions(table, self._job).reshape(len(table.phases), -1)
        if not self.outputs.period:
            return found
        radians = found * (2 * np.pi / self.outputs.period)
        return np.hstack([np.cos(radians), np.sin(radians)])


def to_angles(vectors: Floats, period: float) -> Floats:
    """The directions of the (cosine, sine) pairs along the last axis."""
    return np.asarray(np.arctan2(vectors[..., 1], vectors[..., 0]) / (2 * np.pi) % 1 * period)
