"""Any fitted tabular classifier as a function from a table to scores."""

from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse

from ..base import Floats, Job, count_threads
from ..baselines.mlp import DirectionalMLPClassifier
from ..baselines.softmax import SoftmaxClassifier, embedded_blocks
from ..columns import State, Table, take_rows
from ..svm.directional import DirectionalSVC
from ..svm.pairs import row_blocks
from ..svm.pairwise import PairwiseSVC


class Scores:
    """The one place that knows how the models differ."""

    def __init__(self, model: Any) -> None:
        if not isinstance(model, PairwiseSVC | SoftmaxClassifier):
            raise TypeError(
                "Effects need one of circlearn's classifiers that take periods, or a pipeline or "
                f"search that ends in one; got {type(model).__name__}. Pass the model within it."
            )
        self.model: Any = model
        self.state: State = model.columns_
        self.classes: list[Any] = model.classes_.tolist()
        self.is_pairwise = isinstance(model, PairwiseSVC) or len(self.classes) == 2
        self.is_additive = not isinstance(model, DirectionalMLPClassifier) and not (
            isinstance(model, DirectionalSVC) and model.scorer_["kernel"]["profile"] == "joint"
        )
        self.is_log_odds = isinstance(model, SoftmaxClassifier) or hasattr(model, "calibration_")
        self._job = Job(count_threads(getattr(model, "n_jobs", None)))

    def outputs(self) -> list[Any]:
        if not self.is_pairwise:
            return self.classes
        return list(combinations(self.classes, 2))

    def raw(self, table: Table) -> Floats:
        """Rows by `outputs`."""
        model = self.model
        if isinstance(model, SoftmaxClassifier):
            blocks = embedded_blocks(table, len(self.classes))
            return np.vstack([model._score(features).T for _, features in blocks])
        return np.asarray(model.fitted_model().pair_scores(table, self._job))

    def by_class(self, table: Table) -> Floats:
        """Each class's mean score against the others; for two classes, only the second's."""
        count = len(self.classes)
        if count == 2:
            return self.raw(table)
        if not self.is_pairwise:
            scores = self.raw(table)
            return np.asarray((scores - scores.mean(axis=1, keepdims=True)) * count / (count - 1))
        first, second = np.triu_indices(count, 1)
        unit = sparse.identity(count, format="csr")
        signs = (unit[second] - unit[first]) / (count - 1)
        return np.vstack([self.raw(block) @ signs for block in self._blocks(table)])

    def decisions(self, table: Table) -> Floats:
        """What `decision_function` gives, as rows by one or by classes."""
        if isinstance(self.model, SoftmaxClassifier):
            return self.raw(table)
        scores = self.model.fitted_model().decisions(table, self._job)
        return np.asarray(scores).reshape(len(table.phases), -1)

    def _blocks(self, table: Table) -> list[Table]:
        return [take_rows(table, rows) for rows in row_blocks(len(table.phases), len(self.classes))]
