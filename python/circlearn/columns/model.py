"""The public face of a fitted model of tables, which is all that effects and plots use."""

from typing import Any, Literal, NamedTuple, Protocol

from ..base import Floats, Job
from ..base.pairs import pair_members
from .table import Table


class Outputs(NamedTuple):
    """What the columns of a model's raw scores stand for.

    - "pairs": each pair of the `labels`, positive for the second. Two classes are always one pair.
    - "classes": each of the `labels`, up to a constant that they share.
    - "values": each of the `labels`, which name a regressor's targets.
    """

    kind: Literal["pairs", "classes", "values"]
    labels: list[Any]
    unit: str  # as a plot names it, such as "score" or "log-odds"

    def names(self) -> list[Any]:
        """One for each column."""
        if self.kind != "pairs":
            return self.labels
        pairs = zip(*pair_members(len(self.labels)), strict=True)
        return [(self.labels[first], self.labels[second]) for first, second in pairs]


class FittedModel(Protocol):
    """What an estimator's `fitted_model()` returns. It scores what its `read_table` returns."""

    @property
    def outputs(self) -> Outputs: ...

    @property
    def is_additive(self) -> bool:
        """Whether a raw score is an intercept plus one term for each column."""

    def raw_scores(self, table: Table, job: Job) -> Floats:
        """Rows by outputs."""

    def decisions(self, table: Table, job: Job) -> Floats:
        """What a classifier's `decision_function` or a regressor's `predict` returns."""
