"""Sigmoids fitted to scores from models that had not seen the rows they scored."""

import copy
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from .. import _core
from ..base import Floats, Job, Targets, job_part
from ..columns import Table, take_rows
from .pairs import pair_positions, row_blocks

if TYPE_CHECKING:
    from .pairwise import PairwiseSVC

FOLDS = 5
_NEVER_HELD_OUT = FOLDS
_UNUSED = FOLDS + 1


def fit_calibration(model: "PairwiseSVC", table: Table, targets: Targets, job: Job) -> Floats:
    """Each pair's slope and offset, for a model that is already fitted to this table."""
    classes = len(targets.classes)
    folds = _deal_folds(targets, check_random_state(model.random_state))
    own_pairs = pair_positions(classes)
    scores = np.zeros((len(folds), classes))
    for fold in range(FOLDS + 1):
        rows = np.flatnonzero(folds == fold)
        scorer = model
        if len(rows) and fold != _NEVER_HELD_OUT:
            scorer = copy.copy(model)
            share = job_part(job, fold / FOLDS, (fold + 1) / FOLDS)
            scorer._fit_pairs(table, _without(targets, rows), share)
        for block in row_blocks(len(rows), classes):
            held = rows[block]
            every_pair = scorer._finite_scores(take_rows(table, held), Job(job.threads))
            if classes > 2:
                every_pair = np.take_along_axis(every_pair, own_pairs[targets.labels[held]], axis=1)
            scores[held] = every_pair
    return _core.pairs.fit_sigmoids(scores, targets.labels, targets.weights, Job(job.threads))


def _deal_folds(targets: Targets, random: np.random.RandomState) -> NDArray[np.int8]:
    """Stratified folds. A class too small for them stays whole, and the full model scores it."""
    rows = random.permutation(np.flatnonzero(targets.weights))
    labels = targets.labels[rows].astype(np.int16)
    sizes = np.bincount(labels)
    rows = rows[np.argsort(labels, kind="stable")]
    folds = np.full(len(targets.labels), _UNUSED, dtype=np.int8)
    for members in np.split(rows, np.cumsum(sizes)[:-1]):
        for fold in range(FOLDS):
            folds[members[fold::FOLDS]] = fold if len(members) >= FOLDS else _NEVER_HELD_OUT
    return folds


def _without(targets: Targets, rows: NDArray[np.intp]) -> Targets:
    """The other rows make up their class's weight, so that scores keep the full model's scale."""
    classes = len(targets.classes)
    sizes = np.bincount(targets.labels, targets.weights > 0, classes)
    factors = (sizes / (sizes - np.bincount(targets.labels[rows], None, classes)))[targets.labels]
    factors[rows] = 0
    return targets._replace(
        sample_weight=targets.sample_weight * factors, weights=targets.weights * factors
    )
