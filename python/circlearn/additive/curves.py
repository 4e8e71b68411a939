"""Each variable's basis functions, and the curve that they make."""

import numpy as np

from ..base import Floats, Job
from .coordinates import Variable
from .examples import Examples
from .terms import Basis, Factor, Prior, Term, Terms, alone, make_design, new_term

# The curves share this many basis functions, within the two limits for each.
_ALL_FUNCTIONS, _FEWEST_FUNCTIONS, _MOST_FUNCTIONS = 400, 2, 48
# In a wide table, the variables that say most on their own get more than their share.
_FAVOURED, _FAVOURED_FUNCTIONS, _SCREENING_BINS = 8, 32, 8
# A category's commonest levels are features. If it has more, they are looked up.
_DENSE_LEVELS = 32
MOST_LEVELS = 100_000
_DECAY = 3.0
_FLAT_PRIOR = Prior(25.0, 0.0)


def count_functions(variables: list[Variable], sample: Examples, slopes: Floats) -> list[int]:
    """How many basis functions each variable may have. `slopes` are the constant model's."""
    share = int(np.clip(_ALL_FUNCTIONS // len(variables), _FEWEST_FUNCTIONS, _MOST_FUNCTIONS))
    counts = np.full(len(variables), share)
    if share < _FAVOURED_FUNCTIONS:
        pulls = (slopes * sample.weights[:, None]).T
        gains = [_binned_gain(variable, sample, pulls) for variable in variables]
        counts[np.argsort(gains, kind="stable")[-_FAVOURED:]] = _FAVOURED_FUNCTIONS
    return list(counts.tolist())


def _binned_gain(variable: Variable, sample: Examples, pulls: Floats) -> float:
    """What a step function of the variable would explain."""
    values = sample.table[:, variable.column] * (
        1 if variable.kind == "category" else _SCREENING_BINS
    )
    bins = np.fmin(values, _SCREENING_BINS).astype(np.intp)
    sizes = np.maximum(np.bincount(bins, sample.weights), 1e-300)
    return float(sum((np.square(np.bincount(bins, pull)) / sizes).sum() for pull in pulls))


def make_basis(variables: list[Variable], counts: list[int], sample: Examples, job: Job) -> Basis:
    """Functions are centred on the known values of `sample`, so that each term has its own role."""
    factors, frequencies, members = [], [0.0], []
    for variable, count in zip(variables, counts, strict=True):
        first = len(frequencies)
        for column, kind, own in _factors_of(variable, count):
            if own:
                factors.append((column, kind, len(own)))
                frequencies.extend(own)
        members.append(np.arange(first, len(frequencies)))
    table, size = np.array(factors, np.int32).reshape(-1, 3), len(frequencies)
    plain = Terms(
        columns=sample.table.shape[1],
        factors=table,
        centres=np.zeros(size),
        pairs=alone(np.arange(size)),
        joints=[],
        lookups=np.empty((0, 2), np.int32),
    )
    functions = make_design(plain, sample.table, job).features(table=sample.table, job=job)
    sums = np.einsum("i,ij->j", sample.weights, functions)[1:]
    known = np.einsum("i,ij->j", sample.weights, ~np.isnan(sample.table))[table[:, 0]]
    known[table[:, 1] == Factor.GAP] = sample.weights.sum()
    centres = np.append(np.zeros(1), sums / np.where(known > 0, known, 1).repeat(table[:, 2]))
    return Basis(plain["columns"], table, centres, np.array(frequencies), members)


def _factors_of(variable: Variable, count: int) -> list[tuple[int, Factor, list[float]]]:
    """Each set of functions' column, kind and frequencies."""
    column, distinct = variable.column, variable.distinct
    factors = [(column, Factor.GAP, [1.0] * variable.has_gaps)]
    if variable.kind == "category":
        levels = min(distinct, _DENSE_LEVELS, 2 * count) * (distinct > 1)
        return [*factors, (column, Factor.LEVELS, [1.0] * levels)]
    if variable.kind == "angle":
        harmonics = np.arange(1.0, min(count, distinct) // 2 + 1)
        return [*factors, (column, Factor.HARMONICS, harmonics.repeat(2).tolist())]
    cosines = np.arange(1.0, min(count, distinct) * (distinct > 2))
    value = (variable.value_column, Factor.VALUE, [1.0] * (distinct > 1))
    return [*factors, value, (column, Factor.COSINES, cosines.tolist())]


def make_intercept(intercepts: Floats) -> Term:
    constant = new_term("intercept", (), alone(np.zeros(1, int)), np.ones(1), _FLAT_PRIOR, 1)
    return constant._replace(weights=intercepts[None, None])


def make_curves(
    variables: list[Variable], basis: Basis, outputs: int, log_size: float
) -> list[Term]:
    """A curve for each variable that varies. Together they have the variance exp(`log_size`)."""
    terms, log_size = [], log_size - np.log(len(variables))
    for position, (variable, own) in enumerate(zip(variables, basis.members, strict=True)):
        if not len(own):
            continue
        frequencies, prior = basis.frequencies[own], Prior(log_size, _DECAY)
        terms.append(new_term("curve", (position,), alone(own), frequencies, prior, outputs))
        if variable.kind == "category" and variable.distinct > len(own) - variable.has_gaps:
            levels, prior = min(variable.distinct, MOST_LEVELS), Prior(log_size - 1, 0.0)
            lookup = variable.column, levels
            terms.append(new_term("levels", (position,), lookup, np.ones(levels), prior, outputs))
    return terms
