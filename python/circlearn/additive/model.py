"""A fitted model of curves, surfaces and a joint term, held as arrays and builtins."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax

from ..base import Floats, Job
from ..columns import Table, take_rows
from ..columns.model import Outputs
from . import arcs
from .coordinates import Coordinates, Scales, to_coordinates
from .examples import Examples
from .fitting import Fit
from .newton import sum_features
from .terms import Basis, Term, Terms, describe, make_design
from .trees import Forest, score_forest

_BLOCK_CELLS, _FEATURE_CELLS = 2**23, 2**20


class Part(TypedDict):
    """One term's place in the model."""

    kind: str  # one of KINDS
    variables: list[int]  # positions among a Table's phases, linear columns and codes
    size: int  # of its weights
    log_size: float  # of its prior, like `decay`
    decay: float


class Scorer(TypedDict):
    """Scores are `offset` + `scale` × the sum of the design's and the forest's."""

    scales: Scales
    terms: Terms
    parts: list[Part]
    weights: Floats  # of the raw features, by outputs
    forest: NotRequired[Forest]
    errors: NDArray[np.float32]  # draws of the error in `weights`: weights by draws by outputs
    offset: float
    scale: float
    link: str  # "identity", "log", "logit", "softmax" or "harmonics"
    limits: NotRequired[Floats]  # the least and the greatest prediction


class SmoothModel(NamedTuple):
    """A `TermModel`. For an angle, its raw scores are the first moment, turned back to 0."""

    scorer: Scorer
    outputs: Outputs
    origin: float = 0.0  # the turn from which an angle's moments are measured

    @property
    def is_additive(self) -> bool:
        return all(len(term) == 1 for term in self.terms)

    @property
    def terms(self) -> list[tuple[int, ...]]:
        terms = [tuple(part["variables"]) for part in self.scorer["parts"][1:]]
        return list(dict.fromkeys(terms + [()] * ("forest" in self.scorer)))

    @property
    def intercepts(self) -> Floats:
        scorer = self.scorer
        return self._as_outputs(scorer["weights"][0] * scorer["scale"] + scorer["offset"])

    def raw_scores(self, table: Table, job: Job) -> Floats:
        return self._as_outputs(self.scores(table, job))

    def scores(self, table: Table, job: Job) -> Floats:
        """Rows by the weights' outputs, before the link."""
        step, rows = max(_BLOCK_CELLS // table.width, 1), len(table.phases)
        if rows > step:
            blocks = (
                take_rows(table, slice(start, start + step)) for start in range(0, rows, step)
            )
            return np.concatenate([self.scores(block, job) for block in blocks])
        scorer = self.scorer
        scores = self.unscaled_scores(to_coordinates(scorer["scales"], table, job.threads), job)
        if not np.isfinite(scores := scores * scorer["scale"] + scorer["offset"]).all():
            raise ValueError("A score is not finite: the fitted attributes are damaged. Fit again.")
        return scores

    def unscaled_scores(self, coordinates: Coordinates, job: Job) -> Floats:
        scorer = self.scorer
        design = make_design(scorer["terms"], coordinates, job)
        scores = design.scores(table=coordinates, weights=scorer["weights"], job=job)
        if "forest" in scorer:
            scores += score_forest(scorer["forest"], coordinates, job)
        return scores

    def decisions(self, table: Table, job: Job) -> Floats:
        scores, link = self.scores(table, job), self.scorer["link"]
        if self.outputs.period:
            turns = arcs.find_medians(arcs.to_moments(scores)) + self.origin
            return arcs.to_angles(turns, self.outputs.period)
        if link == "softmax":
            return np.asarray(log_softmax(scores, axis=1))
        if "limits" in self.scorer:
            least, greatest = self.scorer["limits"]
            raised = np.fmax(scores[:, 0], least)
            return np.asarray(np.fmin(raised, greatest))
        return np.exp(np.minimum(scores[:, 0], 700)) if link == "log" else scores[:, 0]

    def term_scores(self, table: Table, job: Job) -> Floats:
        scorer, places = self.scorer, {term: at for at, term in enumerate(self.terms)}
        coordinates = to_coordinates(scorer["scales"], table, job.threads)
        terms, weights = scorer["terms"], self._as_outputs(scorer["weights"])
        found = np.zeros((len(coordinates), len(places), weights.shape[1]))
        design = make_design({**terms, "joints": []}, coordinates, job)
        step = max(_FEATURE_CELLS // len(terms["pairs"]), 64)
        for start in range(0, len(found), step):
            block = np.asfortranarray(coordinates[start : start + step])
            features = design.features(table=block, job=job)
            for term, scores in self._part_scores(block, features, weights):
                found[start : start + step, places[term]] += scores
        if terms["joints"]:  # its many features make one term, so they need not be written out
            own = weights[len(terms["pairs"]) : len(weights) - terms["lookups"][:, 1].sum()]
            alone: Terms = {**terms, "pairs": terms["pairs"][:0], "lookups": terms["lookups"][:0]}
            kernel = make_design(alone, coordinates, job)
            found[:, places[()]] += kernel.scores(table=coordinates, weights=own, job=job)
        if "forest" in scorer:
            trees = score_forest(scorer["forest"], coordinates, job).astype(np.float64)
            found[:, places[()]] += self._as_outputs(trees)
        found *= scorer["scale"]
        return found

    def _part_scores(
        self, block: Coordinates, features: Coordinates, weights: Floats
    ) -> Iterator[tuple[tuple[int, ...], Floats]]:
        parts, lookups = self.scorer["parts"], iter(self.scorer["terms"]["lookups"][:, 0])
        for part, start in zip(parts[1:], accumulate(part["size"] for part in parts), strict=False):
            own = slice(start, start + part["size"])
            if part["kind"] == "joint":
                continue
            if part["kind"] == "levels":
                levels = block[:, next(lookups)]
                is_known = levels < part["size"]
                scores = weights[own][np.where(is_known, levels, 0).astype(np.intp)]
                scores *= is_known[:, None]
            else:
                scores = np.asarray(features[:, own] @ weights[own].astype(features.dtype))
            yield tuple(part["variables"]), scores

    def mean_errors(self, table: Table, size: int, job: Job) -> Floats | None:
        scorer, errors = self.scorer, self.scorer["errors"]
        if not errors.shape[1]:
            return None
        coordinates = to_coordinates(scorer["scales"], table, job.threads)
        design, means = make_design(scorer["terms"], coordinates, job), []
        flat = errors.reshape(len(errors), -1).astype(np.float64)
        step = max(_FEATURE_CELLS // len(errors), 1) * size
        for start in range(0, len(coordinates), step):
            block = np.asfortranarray(coordinates[start : start + step])
            means.append(sum_features(design, block, size, len(errors), job) @ flat)
        draws = np.concatenate(means).reshape(-1, *errors.shape[1:])
        return self._as_outputs(draws * (scorer["scale"] / size))

    def _as_outputs(self, scores: Floats) -> Floats:
        if self.outputs.kind != "angle":
            return scores
        cosine, sine = np.cos(2 * np.pi * self.origin), np.sin(2 * np.pi * self.origin)
        return np.asarray(scores[..., :2] @ np.array([[cosine, sine], [-sine, cosine]]))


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
    model: SmoothModel, fit: Fit, count: int, sources: NDArray[Any], columns: int
) -> Floats:
    """Each user's column's share of the squared change in the scores when it alone is shuffled.

    `sources` names that column for each of the coordinates. The `count` rows favour outlying
    scores, since a rare value may hold most of the variance.
    """
    rows, job, changes = fit.rows, fit.job, np.zeros(columns)
    scores = fit.design.scores(table=rows.table, weights=fit.weights, job=job)
    squares = np.square(scores - np.average(scores, 0, rows.weights)).sum(axis=1)
    drawn = rows.sample(count, fit.random, squares + (np.average(squares, 0, rows.weights) or 1))
    order = fit.random.permutation(len(drawn.weights))
    sample, weights = np.asfortranarray(drawn.table[order]), drawn.weights[order].astype(np.float64)
    weights *= np.roll(weights, 1)
    before = model.unscaled_scores(sample, job)
    for column in np.unique(sources).tolist():
        own = sample[:, sources == column]
        sample[:, sources == column] = np.roll(own, 1, axis=0)
        moves = model.unscaled_scores(sample, job) - before
        sample[:, sources == column] = own
        changes[column] = (weights * np.square(moves).sum(axis=1)).sum()
    return changes / changes.sum() if changes.any() else np.full(columns, 1 / columns)
