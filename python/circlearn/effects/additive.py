"""The exact share of each term in each row's score."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..base import Floats
from ..base.pipelines import final_step
from ..columns import Table
from ..columns.table import unknown_row
from .frames import to_frame
from .probes import lone_scores
from .scores import Scores
from .terms import by_position, interaction_name, list_terms

MAX_VALUES = 2**29  # 4 GB


class Contributions(NamedTuple):
    """Each row's score, as `values.sum(axis=1) + intercept`.

    Attributes
    ----------
    values : ndarray of shape (n_samples, n_columns), or (n_samples, n_columns, n_outputs)
        The last axis is there for more than two classes, and for an angle.
    intercept : float, or ndarray of shape (n_outputs,)
        The score of a row in which everything is missing, or a self-tuning model's constant.
    columns : list of str
        The table's columns, with one entry for each cycle of a time, such as "time_day". Then
        any surfaces, such as "wind × speed", and "joint".
    outputs : list
        Pairs of classes, whose score is positive for the second. Only the SVMs do not score more
        than two classes one by one. An angle has the two components of its mean vector.

    See Also
    --------
    contributions : Computes them.
    """

    values: Floats
    intercept: Floats | float
    columns: list[str]
    outputs: list[Any]

    def to_frame(self, backend: Any = "pandas") -> Any:
        """A frame with a column for each entry, and "intercept".

        Parameters
        ----------
        backend : {"pandas", "polars", "pyarrow"}, default="pandas"
            The library whose frame is returned.

        Returns
        -------
        data frame
            With several outputs there is a row for each row and output, named by "row" and
            "output".
        """
        rows, keys = len(self.values), []
        if self.values.ndim == 3:
            outputs = np.tile([str(output) for output in self.outputs], rows)
            keys = [("row", np.arange(rows).repeat(len(self.outputs))), ("output", outputs)]
        entries = [(name, self.values[:, at].ravel()) for at, name in enumerate(self.columns)]
        return to_frame([*keys, *entries, ("intercept", np.tile(self.intercept, rows))], backend)


def contributions(model: Any, X: Any) -> Contributions:
    """Split the scores of a model into its exact terms.

    A summed model's score is f(x) = b + Σ fⱼ(xⱼ), where fⱼ is 0 for a missing value. A self-tuning
    model adds its surfaces and its joint term, and learns what a gap is worth. For two classes f is
    `decision_function`. For a regressor it is the prediction, or its logarithm under the Poisson
    and gamma losses. For an angle θ it is the expected (cos θ, sin θ).

    Parameters
    ----------
    model : fitted estimator
        Any that takes `periods`, except the perceptron and an SVM with a joint kernel.
    X : array or data frame of shape (n_samples, n_features)
        The rows to explain.

    Returns
    -------
    Contributions
        Each term's value in each row, and the intercept.

    See Also
    --------
    effect_curves : Each column's effect over all its values.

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
    if not scores.is_additive and scores.terms is None:
        raise ValueError(
            f"The columns of this {type(model).__name__} interact, so its scores are no sum "
            "of one term for each. Use effect_curves for partial dependence, or fit a summed "
            "kernel such as 'spline'."
        )
    table, terms, outputs = model.read_table(X), list_terms(scores.state), scores.outputs.names()
    names, inputs = [term.name for term in terms], by_position(scores.state)
    interactions = [own for own in scores.terms or [] if len(own) != 1]
    names += [interaction_name([inputs[at] for at in own]) for own in interactions]
    shape = (len(table.phases), len(names), len(outputs))
    if math.prod(shape) > MAX_VALUES:
        raise ValueError(
            f"The contributions would have shape {shape}, over the limit of {MAX_VALUES:,} values. "
            "Pass fewer rows at a time."
        )
    values = np.zeros(shape[::-1]).T
    if scores.terms is None:
        intercept = _fill_by_probing(values, scores, table)
    else:
        entries = [(inputs.index(term),) for term in terms] + interactions
        found, intercept = scores.by_term(table)
        values[:, [entries.index(own) for own in scores.terms]] = found
    if len(outputs) == 1:
        return Contributions(values[:, :, 0], float(intercept[0]), names, outputs)
    return Contributions(values, intercept, names, outputs)


def _fill_by_probing(values: Floats, scores: Scores, table: Table) -> Floats:
    """A column's term is what it adds to a row in which all else is missing. Returns that row's."""
    unknown, terms = unknown_row(scores.state), list_terms(scores.state)
    intercept: Floats = scores.raw(unknown)[0]
    for position, rows, found in lone_scores(scores.raw, unknown, terms, table, values.shape[2]):
        np.subtract(found, intercept, out=values[rows, position])
    return intercept
