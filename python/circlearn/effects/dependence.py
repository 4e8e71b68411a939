"""Each column's effect over its whole range, beside where the data lies."""

from typing import Any

import numpy as np
from scipy.special import stdtrit

from ..base import Floats, check_integer, check_share
from ..base.pipelines import final_step
from ..columns import Table
from ..columns.table import unknown_row
from .axes import Axis, Data
from .curves import Curve, Curves
from .interactions import interaction_curves
from .probes import lone_scores, sample_rows, varied_tables
from .scores import Scores
from .terms import Term, select_terms

MAX_POINTS = 100_000

_MOST_AVERAGED_LEVELS, _AVERAGED_CELLS = 1000, 10_000
# A first look at a wide table takes this many points, levels and rows.
_ROUGH_POINTS, _ROUGH_LEVELS, _ROUGH_ROWS = 13, 15, 16


def effect_curves(
    model: Any,
    X: Any,
    columns: Any = None,
    *,
    coverage: float | None = 0.9,
    n_points: int | None = None,
    n_samples: int | None = None,
    random_state: Any = 0,
) -> Curves:
    """The effect of each column, round the full period or over the data's range.

    The effect of a value v is the mean of f(x with xⱼ = v) over rows x, less its own mean over X's
    values of xⱼ. Where columns interact that is partial dependence, which includes what surfaces
    and a joint term add on average. For a summed model it is the column's exact term fⱼ(v) less a
    constant.

    Parameters
    ----------
    model : fitted estimator
        Any that takes `periods`, or a pipeline or search that ends in one.
    X : array or data frame of shape (n_samples, n_features)
        Gives the densities, the linear columns' ranges, and the rows to average over.
    columns : name, position or list of those, optional
        A column of times gives all its cycles, and "time_day" one of them. By default all, and then
        a self-tuning model's surfaces and joint term.
    coverage : float between 0 and 1, or None, default=0.9
        Of a self-tuning model's bands. None leaves them out.
    n_points : int, optional
        For each curve. By default 361 for an exact one and 73 for partial dependence.
    n_samples : int, optional
        The most rows to average over. By default 200 for partial dependence, or as few as 50 in a
        wide table, and 5,000 for a summed model, where they only set the curve's level.
    random_state : int, RandomState or None, default=0
        For the choice of those rows.

    Returns
    -------
    Curves
        A list with one `Curve` for each entry.

    See Also
    --------
    circlearn.plot.effects : Draws the curves.
    contributions : The parts of each row's score.

    Examples
    --------
    >>> from circlearn import DirectionalLogisticRegression
    >>> from circlearn.effects import effect_curves
    >>> hours = [[23], [1], [11], [13]]
    >>> model = DirectionalLogisticRegression(24).fit(hours, ["night", "night", "day", "day"])
    >>> (curve,) = effect_curves(model, hours)
    >>> curve.classes, float(curve.values[curve.effect.argmin()])
    (['night'], 12.0)
    """
    model, X = final_step(model, X)
    scores, data = Scores(model), Data(model, X, random_state)
    terms = select_terms(scores.state, columns)
    curves = column_curves(scores, data, terms, coverage, n_points, n_samples, random_state)
    if columns is None:
        curves += interaction_curves(scores, data, random_state)
    return Curves(curves)


def column_curves(
    scores: Scores,
    data: Data,
    terms: list[Term],
    coverage: float | None = 0.9,
    n_points: int | None = None,
    n_samples: int | None = None,
    random_state: Any = 0,
    most_levels: int | None = None,
) -> list[Curve]:
    if coverage is not None:
        check_share("coverage", coverage)
    is_exact, unknown = scores.is_additive, unknown_row(scores.state)
    averaged = int(np.clip(_AVERAGED_CELLS // unknown.width, 50, 200))
    usual_points, usual_samples = (361, 5000) if is_exact else (73, averaged)
    points = usual_points if n_points is None else n_points
    points = check_integer("n_points", points, low=3, high=MAX_POINTS)
    sample = sample_rows(
        data.table, usual_samples if n_samples is None else n_samples, random_state
    )
    # In a sum the other columns cancel, so one row can stand for them all.
    rows = unknown if is_exact else sample
    count, levels = len(rows.phases), _levels(scores, terms, sample) if is_exact else None
    # The variance of a mean over `rows`, as a share of that between rows.
    sampling = 0.0 if is_exact else 1 / count - 1 / len(data.whole.phases)

    curves = []
    for position, term in enumerate(terms):
        axis = data.axis(term, points, most_levels or (None if is_exact else _MOST_AVERAGED_LEVELS))
        values = np.vstack([axis.encoded, term.of(unknown)])
        found = np.concatenate(list(map(scores.by_label, varied_tables(rows, term, values))))
        found = found.reshape(len(values), count, -1)
        found = _centred(found, axis) if levels is None else found - levels[position]
        effect, lower, upper = found[:-1].mean(axis=1), None, None
        if coverage and (errors := _errors(scores, rows, term, values)) is not None:
            variances = np.square(_centred(errors, axis)).mean(axis=1) + sampling * found.var(
                axis=1
            )
            margins = stdtrit(max(errors.shape[1] - 1, 1), (1 + coverage) / 2) * np.sqrt(
                variances[:-1]
            )
            lower, upper = effect - margins, effect + margins
        curves.append(
            Curve(
                term.name,
                term.kind,
                axis.period,
                axis.values,
                effect,
                missing=found[-1].mean(axis=0),
                classes=scores.labels,
                exact=is_exact,
                density=axis.density,
                strength=_strength(axis, effect),
                lower=lower,
                upper=upper,
                signed=data.is_signed(term),
            )
        )
    return curves


def strongest_terms(scores: Scores, data: Data, terms: list[Term], count: int) -> list[Term]:
    """By a rough look, which spares a wide table the partial dependence of every column."""
    if scores.is_additive or len(terms) <= count:
        return terms
    rough = column_curves(scores, data, terms, None, _ROUGH_POINTS, _ROUGH_ROWS, 0, _ROUGH_LEVELS)
    order = np.argsort([-curve.strength for curve in rough], kind="stable")
    return [terms[at] for at in order[:count]]


def _levels(scores: Scores, terms: list[Term], sample: Table) -> Floats:
    """Terms by classes: the mean score from which each curve of a sum is measured."""
    totals, unknown = np.zeros((len(terms), len(scores.labels))), unknown_row(scores.state)
    for position, _, found in lone_scores(scores.by_label, unknown, terms, sample, totals.shape[1]):
        totals[position] += found.sum(axis=0)
    return totals / len(sample.phases)


def _centred(found: Floats, axis: Axis) -> Floats:
    return np.asarray(found - np.einsum("v,v...->...", axis.shares(), found))


def _errors(scores: Scores, rows: Table, term: Term, values: Floats) -> Floats | None:
    """Values by draws by classes."""
    blocks = []
    for table in varied_tables(rows, term, values):
        if (errors := scores.mean_errors(table, len(rows.phases))) is None:
            return None
        blocks.append(errors)
    return np.concatenate(blocks)


def _strength(axis: Axis, effect: Floats) -> float:
    centres, shares, _ = axis.density
    if not shares.any():
        return 0.0
    effect = np.column_stack([np.interp(centres, axis.places, each) for each in effect.T])
    deviations = effect - np.average(effect, axis=0, weights=shares)
    return float(np.sqrt(np.average(deviations**2, axis=0, weights=shares).max()))
