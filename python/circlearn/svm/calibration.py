"""Sigmoids fitted to scores from models that had not seen the rows they scored."""

import copy
from typing import Any, Protocol

import numpy as np
from sklearn.utils import check_random_state

from .. import _core
from ..base import Floats, Job, Targets, job_part
from ..base.overflow import check_scores
from ..columns import Table, take_rows
from .calibration_folds import FOLDS, Holdout, deal_folds
from .pairs import pair_positions, row_blocks


class Refittable(Protocol):
    random_state: Any

    def _fit_pairs(self, table: Table, targets: Targets, job: Job) -> None: ...
    def _pair_scores(self, table: Table, job: Job) -> Floats: ...


def fit_calibration(model: Refittable, table: Table, targets: Targets, job: Job) -> Floats:
    """Each pair's slope and offset, for a model that is already fitted to this table."""
    classes = len(targets.classes)
    holdouts = deal_folds(table, targets, check_random_state(model.random_state))
    own_pairs = pair_positions(classes)
    rows, shares = map(np.concatenate, zip(*holdouts, strict=True))
    scores, done = np.empty((len(rows), classes)), 0
    for fold, holdout in enumerate(holdouts):
        scorer = model
        if len(holdout.rows) and fold < FOLDS:
            scorer = copy.copy(model)
            share = job_part(job, fold / FOLDS, (fold + 1) / FOLDS)
            scorer._fit_pairs(table, _without(targets, holdout), share)
        for block in row_blocks(len(holdout.rows), classes):
            held = holdout.rows[block]
            found = check_scores(scorer._pair_scores(take_rows(table, held), Job(job.threads)))
            if classes > 2:
                found = np.take_along_axis(found, own_pairs[targets.labels[held]], axis=1)
            scores[done : done + len(held)] = found
            done += len(held)
    weights = targets.weights[rows] * shares
    return _core.pairs.fit_sigmoids(scores, targets.labels[rows], weights, Job(job.threads))


def _without(targets: Targets, holdout: Holdout) -> Targets:
    """The other rows make up their class's weight, so that scores keep the full model's scale."""
    classes = len(targets.classes)
    sizes = np.bincount(targets.labels, targets.weights > 0, classes)
    held = np.bincount(targets.labels[holdout.rows], holdout.shares, classes)
    factors = (sizes / (sizes - held))[targets.labels]
    factors[holdout.rows] *= 1 - holdout.shares
    return targets._replace(
        sample_weight=targets.sample_weight * factors, weights=targets.weights * factors
    )
