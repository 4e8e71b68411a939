"""A fitted model of curves, surfaces and a joint term, held as arrays and builtins."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax

from ..base import Floats, Job
from ..columns import Table, take_rows
from ..columns.model import Outputs
from .coordinates import Coordinates, Scales, to_coordinates
from .examples import Examples
from .terms import Basis, Term, Terms, describe, make_design

_BLOCK_CELLS = 2**23


class Part(TypedDict):
    """One term's place in the model."""

    kind: str  # one of KINDS
    variables: list[int]  # positions among a Table's phases, linear columns and codes
    size: int  # of its weights
    log_size: float  # of its prior, like `decay`
    decay: float


class Scorer(TypedDict):
    """Scores are `offset` + `scale` × the design's."""

    scales: Scales
    terms: Terms
    parts: list[Part]
    weights: Floats  # of the raw features, by outputs
    offset: float
    scale: float
    link: str  # "identity", "log", "logit", "softmax" or "harmonics"


class SmoothModel(NamedTuple):
    scorer: Scorer
    outputs: Outputs

    @property
    def is_additive(self) -> bool:
        return all(part["kind"] not in ("surface", "joint") for part in self.scorer["parts"])

    def raw_scores(self, table: Table, job: Job) -> Floats:
        """Rows by outputs, before the link."""
        step, rows = max(_BLOCK_CELLS // table.width, 1), len(table.phases)
        if rows > step:
            blocks = (
                take_rows(table, slice(start, start + step)) for start in range(0, rows, step)
            )
            return np.concatenate([self.raw_scores(block, job) for block in blocks])
        return self.scores_at(to_coordinates(self.scorer["scales"], table, job.threads), job)

    def scores_at(self, coordinates: Coordinates, job: Job) -> Floats:
        scorer = self.scorer
        design = make_design(scorer["terms"], coordinates, job)
        scores = design.scores(table=coordinates, weights=scorer["weights"], job=job)
        if not np.isfinite(scores := scores * scorer["scale"] + scorer["offset"]).all():
            raise ValueError("A score is not finite: the fitted attributes are damaged. Fit again.")
        return scores

    def decisions(self, table: Table, job: Job) -> Floats:
        scores, link = self.raw_scores(table, job), self.scorer["link"]
        if link in ("softmax", "harmonics"):
            return np.asarray(log_softmax(scores, axis=1)) if link == "softmax" else scores
        return np.exp(np.minimum(scores[:, 0], 700)) if link == "log" else scores[:, 0]


def list_parts(terms: Sequence[Term]) -> list[Part]:
    return [
        Part(
            kind=term.kind,
            variables=list(term.variables),
            size=len(term.weights),
            log_size=float(term.prior.log_size),
            decay=float(term.prior.decay),
        )
        for term in terms
    ]


def term_deviations(basis: Basis, terms: Sequence[Term], sample: Examples, job: Job) -> Floats:
    """How far each of some curves or surfaces moves the scores."""
    design = make_design(describe(basis, terms), sample.table, job)
    ends = np.cumsum([len(term.weights) for term in terms], dtype=np.intp)
    blocks = np.split(design.features(table=sample.table, job=job), ends, axis=1)
    effects = (
        np.einsum("rf,fo->ro", block, term.weights.mean(axis=1))
        for term, block in zip(terms, blocks, strict=False)
    )
    return np.array([np.sqrt(effect.var(axis=0).sum()) for effect in effects])


def permutation_relevances(
    model: SmoothModel, sample: Coordinates, sources: NDArray[Any], columns: int, job: Job
) -> Floats:
    """Each user's column's share of the squared change in the scores when it alone is shuffled.

    `sources` names that column for each of the coordinates, whose rows are in random order.
    """
    changes = np.zeros(columns)
    design, weights = make_design(model.scorer["terms"], sample, job), model.scorer["weights"]
    before = design.scores(table=sample, weights=weights, job=job)
    for column in np.unique(sources).tolist():
        own = sample[:, sources == column]
        sample[:, sources == column] = np.roll(own, 1, axis=0)
        moves = design.scores(table=sample, weights=weights, job=job) - before
        sample[:, sources == column] = own
        changes[column] = np.square(moves).sum()
    return changes / changes.sum() if changes.any() else np.full(columns, 1 / columns)
