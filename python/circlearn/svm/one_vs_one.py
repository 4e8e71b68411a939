"""From the scores of pairs of classes to decisions among all of them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base import Floats, Job
from ..base.arrays import check_scores
from ..base.pairs import count_pairs, row_blocks
from ..columns import Outputs, Table, take_rows
from .problem import PairModel


class OneVsOneModel(NamedTuple):
    """The `FittedModel` of an SVM."""

    pairs: PairModel
    classes: NDArray[Any]
    calibration: Floats | None = None  # each pair's slope and offset from score to log-odds

    @property
    def outputs(self) -> Outputs:
        unit = "score" if self.calibration is None else "log-odds"
        return Outputs("pairs", self.classes.tolist(), unit)

    @property
    def is_additive(self) -> bool:
        return self.pairs.is_additive

    def raw_scores(self, table: Table, job: Job) -> Floats:
        scores = check_scores(self.pairs.scores(table, job))
        if self.calibration is None:
            return scores
        return np.asarray(scores * self.calibration[:, 0] + self.calibration[:, 1])

    def decisions(self, table: Table, job: Job) -> Floats:
        return self._in_blocks(self._decide, table, job)

    def winners(self, table: Table, job: Job) -> NDArray[np.integer[Any]]:
        """The position of each row's predicted class."""
        return self._in_blocks(self._choose, table, job)

    def _decide(self, table: Table, job: Job) -> Floats:
        scores, classes = self.pairs.scores(table, job), len(self.classes)
        if self.calibration is not None:
            scores = _core.pairs.calibrate(
                pair_scores=check_scores(scores),
                sigmoids=self.calibration,
                classes=classes,
                job=job,
            )
        elif classes != 2 or scores.shape[1] != 1:
            # There are fewer votes than scores to check, and a score that is not finite spoils two.
            scores = check_scores(_core.pairs.vote(pair_scores=scores, classes=classes, job=job))
        else:
            check_scores(scores)
        return scores[:, 0] if classes == 2 else scores

    def _choose(self, table: Table, job: Job) -> NDArray[Any]:
        scores = self._decide(table, job)
        return (scores > 0).view(np.int8) if scores.ndim == 1 else scores.argmax(axis=1)

    def _in_blocks(
        self, compute: Callable[[Table, Job], NDArray[Any]], table: Table, job: Job
    ) -> NDArray[Any]:
        rows, pairs = len(table.phases), count_pairs(len(self.classes))
        if rows == 1 or len(blocks := row_blocks(rows, pairs)) <= 1:
            return compute(table, job)
        return np.concatenate([compute(take_rows(table, block), job) for block in blocks])
