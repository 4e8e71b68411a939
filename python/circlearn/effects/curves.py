"""Each column's effect over its whole range, beside where the data lies."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base import Floats, check_integer
from ..base.pipelines import final_step
from ..columns import State, Table
from ..columns.table import scale_linear, unknown_row
from .probes import lone_scores, mean_scores, sample_rows
from .scores import Scores
from .terms import Term, select_terms, user_values

MAX_POINTS = 100_000

_MOST_AVERAGED_LEVELS = 1000
_TAIL = 0.005  # the share of a linear column that is left off at each end
_BINS = 36
_WEEKS = 52
# A column that takes no more values than this gets a bar for each.
_FEW_VALUES = 72


class Density(NamedTuple):
    centres: Floats
    shares: Floats
    width: float


class Curve(NamedTuple):
    """One column's effect on the scores.

    Attributes
    ----------
    name : str
    kind : str
        "angle", "compass", "day", "week", "year", "linear" or "category".
    period : float or None
        In the column's units: for the cycles of a time, 24 hours, 7 days from Monday, or 365.25.
    values : ndarray of shape (n_points,)
        From 0 to the period, both included; over a linear column's range; or the categories.
        Partial dependence takes the 1,000 that are commonest in X.
    effect : ndarray of shape (n_points, len(classes))
        What the value adds to each class's mean score against the other classes, beyond what the
        column adds in an average row.
    missing : ndarray of shape (len(classes),)
        The effect of a missing value.
    classes : list
        All classes, or of two only the second.
    exact : bool
        True for a summed model, whose effect is the same in every row. Otherwise it is an average.
    density : (centres, shares, width)
        A histogram of X's known values, as shares of all rows. For a category, the centres are
        positions in `values`.
    strength : float
        The effect's standard deviation over X's known values, for the class that it moves most.
    """

    name: str
    kind: str
    period: float | None
    values: NDArray[Any]
    effect: Floats
    missing: Floats
    classes: list[Any]
    exact: bool
    density: Density
    strength: float


class _Axis(NamedTuple):
    values: NDArray[Any]
    encoded: Floats
    density: Density
    period: float | None = None


def effect_curves(
    model: Any,
    X: Any,
    columns: Any = None,
    *,
    n_points: int | None = None,
    n_samples: int | None = None,
    random_state: Any = 0,
) -> list[Curve]:
    """The effect of each column, round the full period or over the data's range.

    The effect of a value v is the mean of f(x with xⱼ = v) − f(x) over rows x. For a joint kernel
    or the perceptron that is partial dependence. For a summed model it is the column's exact term
    fⱼ(v) less a constant: `effect - missing` is the term that `contributions` gives.

    Parameters
    ----------
    model : fitted classifier that takes `periods`
    X : array or data frame of shape (n_samples, n_features)
        Gives the densities, the linear columns' ranges, and the rows to average over.
    columns : name, position or list of those, optional
        All by default. A column of times gives all its cycles, and "time_day" one of them.
    n_points : int, optional
        For each curve. By default 361 for an exact one and 73 for partial dependence.
    n_samples : int, optional
        The most rows to average over. By default 200 for partial dependence, and 5,000 for a
        summed model, where they only set the curve's level.
    random_state : int, RandomState or None, default=0
        For the choice of those rows.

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
    scores = Scores(model)
    state, table = scores.state, model.read_table(X)
    terms, given = select_terms(state, columns), user_values(state, X)
    usual_points, usual_samples = (361, 5000) if scores.is_additive else (73, 200)
    points = usual_points if n_points is None else n_points
    points = check_integer("n_points", points, low=3, high=MAX_POINTS)
    sample = sample_rows(table, usual_samples if n_samples is None else n_samples, random_state)
    unknown = unknown_row(state)
    # In a sum the other columns cancel, so one row can stand for them all.
    rows = unknown if scores.is_additive else sample
    levels = _levels(scores, terms, unknown, sample)
    classes = scores.outputs.labels[-levels.shape[1] :]

    curves = []
    for term, level in zip(terms, levels, strict=True):
        if term.kind == "category":
            axis = _category_axis(state, term, given(term), scores.is_additive)
        elif term.kind == "linear":
            axis = _linear_axis(state, term, given(term), points)
        else:
            axis = _periodic_axis(state, term, table, points)
        settings = [(term, np.vstack([axis.encoded, term.of(unknown)]))]
        effects = mean_scores(scores.by_label, rows, settings) - level
        curves.append(
            Curve(
                term.name,
                term.kind,
                axis.period,
                axis.values,
                effect=effects[:-1],
                missing=effects[-1],
                classes=classes,
                exact=scores.is_additive,
                density=axis.density,
                strength=_strength(axis, effects[:-1], term.kind == "category"),
            )
        )
    return curves


def _levels(scores: Scores, terms: list[Term], unknown: Table, sample: Table) -> Floats:
    """Terms by classes: the mean score that each curve is measured from."""
    if not scores.is_additive:
        return np.tile(scores.by_label(sample).mean(axis=0), (len(terms), 1))
    totals = np.zeros((len(terms), scores.by_label(unknown).shape[1]))
    for position, _, found in lone_scores(scores.by_label, unknown, terms, sample, totals.shape[1]):
        totals[position] += found.sum(axis=0)
    return totals / len(sample.phases)


def _periodic_axis(state: State, term: Term, table: Table, points: int) -> _Axis:
    period = float(state["phase_period"][term.columns][0])
    turns, phases = np.linspace(0, 1, points), term.of(table)[:, 0]
    known = phases[~np.isnan(phases)]
    distinct, counts = np.unique(known.round(9) % 1, return_counts=True)
    if 0 < len(distinct) <= _FEW_VALUES:
        width = min(np.diff(distinct, append=distinct[0] + 1).min(), 1 / 12)
        width = max(width, 1 / _FEW_VALUES)
    else:
        # Bars hold whole days or hours, or the bars' own rhythm would pass for the data's.
        bins = {"day": 24, "week": 28, "year": _WEEKS}.get(term.kind, _BINS)
        bins = {24: 24, 365: 73}.get(round(period), bins) if term.kind == "angle" else bins
        counts = np.bincount((known * bins + 1e-9).astype(np.intp) % bins, minlength=bins)
        distinct, width = (np.arange(bins) + 0.5) / bins, 1 / bins
    density = Density(distinct * period, counts / len(phases), float(width * period))
    return _Axis(turns * period, (turns % 1)[:, None], density, period)


def _linear_axis(state: State, term: Term, column: NDArray[Any], points: int) -> _Axis:
    known = column[~np.isnan(column)].astype(np.float64)
    distinct, counts = np.unique(known, return_counts=True)
    if len(distinct) < 2:
        values = distinct if len(distinct) else np.nan_to_num(state["linear_mean"][term.columns])
        density = Density(distinct, counts / len(column), 1.0)
    elif len(distinct) <= _FEW_VALUES:
        values = np.linspace(distinct[0], distinct[-1], points)
        width = np.clip(np.diff(distinct).min() / np.ptp(distinct), 1 / _FEW_VALUES, 1 / 12)
        density = Density(distinct, counts / len(column), float(width * np.ptp(distinct)))
    else:
        low, high = np.quantile(known, [_TAIL, 1 - _TAIL])
        span = (low, high) if low < high else (distinct[0], distinct[-1])
        values, edges = np.linspace(*span, points), np.linspace(*span, _BINS + 1)
        shares = np.histogram(known, edges)[0] / len(column)
        density = Density((edges[:-1] + edges[1:]) / 2, shares, float(edges[1] - edges[0]))
    if len(distinct) > 1 and len(known) < len(column):
        values = _clear_of(float(state["linear_mean"][term.columns][0]), values, distinct)
    return _Axis(values, scale_linear(state, values[:, None], term.columns), density)


def _clear_of(fill: float, grid: Floats, known: Floats) -> Floats:
    """Moves the points around the value that fills gaps to the known values on either side of it.

    A piecewise curve learns the effect of a gap at that value, which no row really has.
    """
    above = int(np.searchsorted(known, fill))
    if not 0 < above < len(known) or known[above] == fill:
        return grid
    low, high = known[above - 1], known[above]
    return np.where((low < grid) & (grid < high), np.where(grid < fill, low, high), grid)


def _category_axis(state: State, term: Term, codes: NDArray[Any], is_exact: bool) -> _Axis:
    labels = np.array(state["categories"][term.source], dtype=object)
    shares = np.bincount(codes[codes >= 0], minlength=len(labels)) / len(codes)
    shown = np.arange(len(labels))
    if not is_exact:
        shown = np.sort(np.argsort(-shares, kind="stable")[:_MOST_AVERAGED_LEVELS])
    encoded: NDArray[Any] = shown[:, None]
    if term.part == "linear":
        encoded = scale_linear(state, np.eye(len(labels))[shown], term.columns)
    density = Density(np.arange(len(shown), dtype=np.float64), shares[shown], 1.0)
    return _Axis(labels[shown], encoded, density)


def _strength(axis: _Axis, effect: Floats, is_category: bool) -> float:
    centres, shares, _ = axis.density
    if not shares.any():
        return 0.0
    if not is_category:
        effect = np.column_stack([np.interp(centres, axis.values, each) for each in effect.T])
    deviations = effect - np.average(effect, axis=0, weights=shares)
    return float(np.sqrt(np.average(deviations**2, axis=0, weights=shares).max()))
