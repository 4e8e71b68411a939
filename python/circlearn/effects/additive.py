"""The exact share of each column in each row's score."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..base import Floats
from ..base.pipelines import final_step
from ..columns.table import unknown_row
from .probes import lone_scores
from .scores import Scores
from .terms import list_terms

MAX_VALUES = 2**29  # 4 GB


class Contributions(NamedTuple):
    """`values.sum(axis=1) + intercept` is each row's score.

    Attributes
    ----------
    values : ndarray of shape (n_samples, n_columns), or (n_samples, n_columns, n_outputs)
        The last axis is there for more than two classes.
    intercept : float, or ndarray of shape (n_outputs,)
        The score of a row in which everything is missing.
    columns : list of str
        The table's columns, with one entry for each cycle of a time, such as "time_day".
    outputs : list
        Pairs of classes, whose score is positive for the second. `VonMisesNB` and
        `DirectionalLogisticRegression` score more than two classes one by one.
    """

    values: Floats
    intercept: Floats | float
    columns: list[str]
    outputs: list[Any]


def contributions(model: Any, X: Any) -> Contributions:
    """Split the scores of a summed model into one exact term for each column.

    The score is f(x) = b + Σ fⱼ(xⱼ), where fⱼ is 0 for a missing value. For two classes, f is
    `decision_function`; with `probability=True` it is in log-odds.

    Parameters
    ----------
    model : fitted classifier
        Any that takes `periods`, except the perceptron and an SVM with a joint kernel.
    X : array or data frame of shape (n_samples, n_features)

    Examples
    --------
    >>> from circlearn import DirectionalSVC
    >>> from circlearn.effects import contributions
    >>> X = [[23, 1.0], [1, 2.0], [11, 1.0], [13, 2.0]]
    >>> model = DirectionalSVC({0: 24}).fit(X, ["night", "night", "day", "day"])
    >>> parts = contributions(model, [[23, 1.0]])
    >>> parts.columns, abs(parts.values).round(2).tolist()
    (['x0', 'x1'], [[1.0, 0.0]])
    """
    model, X = final_step(model, X)
    scores = Scores(model)
    if not scores.is_additive:
        raise ValueError(
            f"The columns of this {type(model).__name__} interact, so its scores are no sum "
            "of one term for each. Use effect_curves for partial dependence, or fit a summed "
            "kernel such as 'spline'."
        )
    table, terms, outputs = model.read_table(X), list_terms(scores.state), scores.outputs.names()
    shape = (len(table.phases), len(terms), len(outputs))
    if math.prod(shape) > MAX_VALUES:
        raise ValueError(
            f"The contributions would have shape {shape}, over the limit of {MAX_VALUES:,} values. "
            "Pass fewer rows at a time."
        )
    unknown = unknown_row(scores.state)
    intercept, values = scores.raw(unknown)[0], np.empty(shape[::-1]).T
    for position, rows, found in lone_scores(scores.raw, unknown, terms, table, len(outputs)):
        np.subtract(found, intercept, out=values[rows, position])
    names = [term.name for term in terms]
    if len(outputs) == 1:
        return Contributions(values[:, :, 0], float(intercept[0]), names, outputs)
    return Contributions(values, intercept, names, outputs)
