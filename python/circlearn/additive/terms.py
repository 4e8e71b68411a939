"""The terms of a model as the core reads them, and each one's prior."""

from collections.abc import Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base import Floats, Ints, Job
from ..kernels.widths import Metric

if TYPE_CHECKING:
    from .._core.smooth import Design, Precision


class Factor(IntEnum):
    """As in cpp/features/products.hpp."""

    HARMONICS, COSINES, LEVELS, VALUE, GAP = range(5)


class Joint(TypedDict):
    metric: Metric
    landmarks: NDArray[np.float32]  # embedded


class Terms(TypedDict):
    """The weights follow `pairs`, `stored`, the kernel's landmarks and the lookups' levels."""

    columns: int  # of the coordinates
    factors: Ints  # as in cpp/features/products.hpp, like the next two
    centres: Floats
    pairs: Ints
    stored: NotRequired[int]  # this many of the first columns are features as they stand
    joints: list[Joint]
    lookups: Ints  # a row (column, levels) for each


class Basis(NamedTuple):
    """Every variable's basis functions, of which curves and surfaces are products."""

    columns: int
    factors: Ints
    centres: Floats
    frequencies: Floats
    members: list[NDArray[np.intp]]  # each variable's functions


class Prior(NamedTuple):
    """A weight has the variance exp(`log_size`) / its frequency ^ `decay`."""

    log_size: float
    decay: float


class Term(NamedTuple):
    kind: str  # one of KINDS
    variables: tuple[int, ...]
    features: Any  # pairs of basis functions, a Joint, or a lookup's (column, levels)
    frequencies: Floats
    usual_prior: Prior
    prior: Prior
    weights: Floats  # features by models by outputs

    def precisions(self) -> Floats:
        return np.asarray(np.exp(-self.prior.log_size) * self.frequencies**self.prior.decay)


def new_term(
    kind: str,
    variables: tuple[int, ...],
    features: Any,
    frequencies: Floats,
    prior: Prior,
    outputs: int,
) -> Term:
    return Term(
        kind,
        variables,
        features,
        frequencies,
        prior,
        prior,
        np.zeros((len(frequencies), 1, outputs)),
    )


def alone(functions: NDArray[np.intp]) -> Ints:
    """The pairs that multiply each of these basis functions by the constant."""
    return np.column_stack([functions, 0 * functions]).astype(np.int32)


KINDS = ("intercept", "curve", "surface", "joint", "levels")


def in_order(terms: Sequence[Term]) -> list[Term]:
    return sorted(terms, key=lambda term: KINDS.index(term.kind))


def describe(basis: Basis, terms: Sequence[Term]) -> Terms:
    """For terms that are in order."""
    products = [term.features for term in terms if term.kind in KINDS[:3]]
    lookups = [term.features for term in terms if term.kind == "levels"]
    return Terms(
        columns=basis.columns,
        factors=basis.factors,
        centres=basis.centres,
        pairs=np.concatenate([np.empty((0, 2)), *products]).astype(np.int32),
        joints=[term.features for term in terms if term.kind == "joint"],
        lookups=np.array(lookups, np.int32).reshape(-1, 2),
    )


def stack_weights(terms: Sequence[Term]) -> Floats:
    return np.concatenate([term.weights for term in terms])


def with_weights(terms: Sequence[Term], weights: Floats) -> list[Term]:
    ends = np.cumsum([len(term.weights) for term in terms])[:-1]
    parts = np.split(weights, ends)
    return [term._replace(weights=own) for term, own in zip(terms, parts, strict=True)]


def core_for(table: NDArray[Any]) -> Precision:
    return _core.smooth.double if table.dtype == np.float64 else _core.smooth.single


def make_design(terms: Terms, table: NDArray[Any], job: Job, *, whitened: bool = False) -> Design:
    """In the precision of `table`. Training needs a `whitened` design, with its own weights."""
    return core_for(table).Design(terms=terms, whitened=whitened, job=job)
