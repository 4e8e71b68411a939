"""The joint term's trees, which add the thresholds and switches that smooth terms blur.

Each split boosts trees of its own on what its fit leaves, and the held-out rows say how many to
grow and how much of them to keep. The model takes the splits' mean.
"""

from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base import Floats, Ints, Job
from ..base.tasks import run_tasks
from .coordinates import Coordinates, Variable
from .fitting import Fit
from .held_out import HeldOut, is_beyond_chance

FEWEST_ROWS, MOST_INPUTS = 200, 256
_ROUND_TREES, _FEWEST_ROUNDS, _MOST_ROUNDS = 12, 3, 6
_LEAST_PROGRESS = 0.05  # the share that a further round must add to the gain
_RATE, _MOST_DEPTH, _ROWS_PER_LEAF = 0.5, 8, 10
_MOST_VALUES = 3072  # of one tree: its leaves times the outputs
# A leaf is shrunk as by this many rows that ask for no change. A label's curvature is about 0.2.
_RIDGE_ROWS, _LABEL_CURVATURE = 5.0, 0.2
# A tree's questions are chosen on some rows and variables: more variables, if the rows are few.
_MOST_ROWS, _SHARE_OF_ROWS, _FEWEST_CANDIDATES, _CELLS = 3000, 0.6, 20, 12_000
_SKETCHES = 3  # the mixtures of many outputs that choose the questions
# Confident log-odds leave no slope to follow, so the trees start from this share of them.
_TEMPER = 0.6
_SHARES = (0.15, 0.3, 0.5, 0.75, 1.0)  # of the trees, that may be kept
# The splits' mean varies less than each one's trees, so more of it is kept.
_BAGGING = 1.7
_GAP_ORIGINS = (249, 257)  # arcs that start here join a gap to either end of a number's codes


class Forest(TypedDict):
    """As in cpp/features/forest.hpp."""

    inputs: Ints
    questions: Ints
    depth: int
    values: NDArray[np.float32]


class TreePlan(NamedTuple):
    """As in cpp/solvers/smooth/boosting.hpp."""

    depth: int
    rate: float
    ridge: float
    damping: float
    sampled_rows: int
    candidates: Ints
    origins: Ints
    draws: Floats
    sketches: NDArray[np.float32]


class Boosted(NamedTuple):
    forest: Forest
    kept: float  # of the smooth scores' distance from the constant
    gain: float  # in the held-out loss


class _SplitTrees(NamedTuple):
    questions: Ints
    values: NDArray[np.float32]
    scores: NDArray[np.float32]  # of all the rows, with these trees and those before


class _Round(NamedTuple):
    trees: list[_SplitTrees]  # each split's
    gains: Floats  # shares by stretches of time

    @property
    def gain(self) -> float:
        return float(self.gains.sum(axis=1).max())


def score_forest(forest: Forest, coordinates: Coordinates, job: Job) -> NDArray[np.float32]:
    return _core.trees.score(**forest, table=coordinates, job=job)


def grow_forest(
    fit: Fit, variables: list[Variable], smooth: list[Floats], constant: Floats, least_errors: float
) -> Boosted | None:
    """If it gains `least_errors` standard errors on each split's `smooth` scores."""
    held_out, booster = HeldOut(fit), _Booster(fit, variables)
    tested = held_out.select(smooth)
    before = held_out.losses(tested)

    def grow_round(starts: list[NDArray[Any]]) -> _Round:
        trees = booster.grow(starts)
        moves = held_out.select([own.scores for own in trees]) - tested
        return _Round(trees, before - [held_out.losses(tested + at * moves) for at in _SHARES])

    temper, earlier = _TEMPER if fit.loss.is_categorical else 1.0, 0.0
    rounds = [grow_round([constant + temper * (scores - constant) for scores in smooth])]
    while len(rounds) < _MOST_ROUNDS:
        if len(rounds) >= _FEWEST_ROUNDS and rounds[-1].gain <= (1 + _LEAST_PROGRESS) * earlier:
            break
        earlier = max(earlier, rounds[-1].gain)
        rounds.append(grow_round([trees.scores for trees in rounds[-1].trees]))
    if not any(is_beyond_chance(gains, least_errors) for at in rounds for gains in at.gains):
        return None
    del rounds[np.argmax([each.gain for each in rounds]) + 1 :]
    share = min(_BAGGING * _SHARES[rounds[-1].gains.sum(axis=1).argmax()], 1.0)
    grown = [trees for each in rounds for trees in each.trees]
    forest = Forest(
        inputs=booster.inputs,
        questions=np.concatenate([trees.questions for trees in grown]),
        depth=booster.depth,
        values=np.concatenate([trees.values * (share / len(smooth)) for trees in grown]),
    )
    return Boosted(forest, 1 - share * (1 - temper), rounds[-1].gain)


def _as_input(variable: Variable, table: Coordinates) -> tuple[int, bool, int]:
    """An angle is measured from just before a row's, so that turning it changes nothing."""
    zero = 0.0
    if variable.kind == "angle":
        phases = table[:, variable.column]
        zero = float(np.nan_to_num(phases[np.isnan(phases).argmin()] - 0.001) % 1)
    return variable.column, variable.kind == "category", int(zero * 2**24)


class _Booster:
    """Grows a round of trees for every split."""

    def __init__(self, fit: Fit, variables: list[Variable]) -> None:
        self._fit, rows, is_label = fit, fit.rows, fit.loss.is_categorical
        # A label says less than a number.
        leaves = min(len(rows.weights) / _ROWS_PER_LEAF, _MOST_VALUES / fit.outputs)
        self.depth = int(np.clip(np.log2(leaves), 1, _MOST_DEPTH - is_label))
        self.inputs = np.array([_as_input(each, rows.table) for each in variables], np.int32)
        self._is_angle = np.array([variable.kind == "angle" for variable in variables])
        # A variable is a candidate more often, the stronger its curve and the more it was asked.
        self._merits = 1 + 10 / np.arange(1, len(variables) + 1)
        self._weights = [weights / rows.weights.mean() for weights in fit.split_row_weights()]
        self._curvature = 1.0
        if not fit.loss.has_constant_curvature:
            self._curvature = float(np.average(fit.derivatives().curvatures, weights=rows.weights))

    def grow(self, scores: list[NDArray[Any]]) -> list[_SplitTrees]:
        fit, plans = self._fit, [self._plan(weights) for weights in self._weights]

        def boost(split: int, job: Job) -> _SplitTrees:
            found = _core.trees.boost(
                loss=fit.loss,
                inputs=self.inputs,
                table=fit.rows.table,
                targets=fit.rows.targets,
                weights=self._weights[split],
                scores=np.asfortranarray(scores[split], np.float32),
                plan=plans[split],
                job=job,
            )
            return _SplitTrees(*found)

        grown = run_tasks(boost, range(len(plans)), fit.job)
        for trees in grown:
            self._merits += np.bincount(trees.questions[:, 0], minlength=len(self._merits))
        return grown

    def _plan(self, weights: Coordinates) -> TreePlan:
        random, loss, outputs = self._fit.random, self._fit.loss, self._fit.outputs
        rows = min(_MOST_ROWS, int(_SHARE_OF_ROWS * np.count_nonzero(weights)) + 1)
        keys = random.exponential(size=(_ROUND_TREES, len(self._merits))) / self._merits
        candidates = np.argsort(keys, axis=1)[:, : max(_FEWEST_CANDIDATES, _CELLS // rows)]
        origins = np.where(
            self._is_angle[candidates],
            random.integers(256, size=candidates.shape),
            random.integers(*_GAP_ORIGINS, size=candidates.shape) % 256,
        )
        # The first harmonics of an angle say most about it.
        sketches = np.tile(np.eye(1 if outputs == 1 else _SKETCHES, outputs), (_ROUND_TREES, 1, 1))
        if loss.is_categorical and outputs > _SKETCHES:
            sketches = random.normal(size=sketches.shape)
        return TreePlan(
            depth=self.depth,
            rate=_RATE,
            ridge=_RIDGE_ROWS * (_LABEL_CURVATURE if loss.is_categorical else self._curvature),
            damping=loss.damping * self._curvature,
            sampled_rows=rows,
            candidates=candidates.astype(np.int32),
            origins=origins.astype(np.int32),
            draws=random.random(_ROUND_TREES),
            sketches=sketches.reshape(_ROUND_TREES, -1).astype(np.float32),
        )
