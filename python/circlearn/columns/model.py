"""The public face of a fitted model of tables, which is all that effects and plots use."""

from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable

from ..base import Floats, Job
from ..base.pairs import pair_members
from .table import Table


class Outputs(NamedTuple):
    """What the columns of a model's raw scores stand for.

    - "pairs": each pair of the `labels`, positive for the second. Two classes are always one pair.
    - "classes": each of the `labels`, up to a constant that they share.
    - "values": each of the `labels`, which name a regressor's targets.
    - "angle": the mean of (cos θ, sin θ) for a target θ that has this `period`.
    """

    kind: Literal["pairs", "classes", "values", "angle"]
    labels: list[Any]
    unit: str  # as a plot names it, such as "score" or "log-odds"
    period: float | None = None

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


@runtime_checkable
class TermModel(FittedModel, Protocol):
    """A `FittedModel` whose raw scores are a sum of terms, and which knows its own uncertainty."""

    @property
    def terms(self) -> list[tuple[int, ...]]:
        """Each one's positions among a Table's phases, linear columns and codes.

        A curve has one and a surface two. The joint term, which may read any, has none.
        """

    @property
    def intercepts(self) -> Floats:
        """One for each output."""

    def term_scores(self, table: Table, job: Job) -> Floats:
        """Rows by terms by outputs. With the intercepts, they sum to the raw scores."""

    def mean_errors(self, table: Table, size: int, job: Job) -> Floats | None:
        """Draws of the error in the mean raw score of each `size` consecutive rows, if known.

        Means by draws by outputs. A draw is one error of the whole model, so the mean square over
        the draws of any contrast between means estimates that contrast's variance.
        """
