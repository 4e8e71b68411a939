"""A regressor's target, read one partition at a time."""

from typing import Any, NamedTuple, cast

import numpy as np

from ..additive.angle_regressor import TARGET_NAME
from ..additive.regressor import check_range
from ..base import Floats
from ..columns import State, Summary, learn_state, read_columns, summarise
from ..columns.targets import as_table, naming_angles, read_numbers, take_turns
from .partitions import Partition


class Numbers(NamedTuple):
    loss: str

    def examine(self, partition: Partition, weights: Floats) -> Summary | None:
        try:
            check_range(self.loss, self.read(partition.y), weights)
        except ValueError as error:
            raise ValueError(f"In partition {partition.number}: {error}") from None
        return None

    def learn(self, summary: Summary | None) -> Numbers:
        return self

    def read(self, y: Any) -> Floats:
        return read_numbers(y) if len(y) else np.empty(0)


class Angles(NamedTuple):
    """Units and missing-value codes are judged on all rows: one partition may look like radians."""

    period: Any
    state: State | None = None

    @property
    def turn(self) -> float:
        return float(cast(State, self.state)["phase_period"][0])

    def examine(self, partition: Partition, weights: Floats) -> Summary | None:
        with naming_angles(TARGET_NAME, self.period):
            return summarise(as_table(partition.y), [self.period])

    def learn(self, summary: Summary | None) -> Angles:
        with naming_angles(TARGET_NAME, self.period):
            return self._replace(state=learn_state(cast(Summary, summary), None))

    def read(self, y: Any) -> Floats:
        table = read_columns(cast(State, self.state), as_table(y), check=False)
        return take_turns(table, self.period, TARGET_NAME)


type Target = Numbers | Angles
