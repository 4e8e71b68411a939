"""How a search scores a candidate on held-out rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.utils.metadata_routing import get_routing_for_object

from ..base import Floats, Ints, Job
from ..base.warn import warn
from ..columns import Table
from ..svm.one_vs_one import OneVsOneModel
from ..svm.problem import Problem
from ..svm.scored import score_rows

type Scoring = Callable[..., Any]


def has_rare_class(class_totals: NDArray[Any]) -> bool:
    """Whether accuracy may be the same for a good model as for a constant."""
    return bool(class_totals.min() < class_totals.max() / 2)


def default_score(
    model: OneVsOneModel, table: Table, labels: Ints, weights: Floats, by_rank: bool, job: Job
) -> float:
    """Accuracy or, `by_rank`, its mean with the AUC. A class that the model lacks has label -1."""
    accuracy = float(np.average(model.winners(table, job) == labels, weights=weights))
    if not by_rank:
        return accuracy
    known = Problem(table, labels, weights, len(model.classes)).take(np.flatnonzero(labels >= 0))
    areas = _areas_under_curves(model, known, job)
    return (accuracy + float(np.mean(areas or accuracy))) / 2


def _areas_under_curves(model: OneVsOneModel, rows: Problem, job: Job) -> list[float]:
    """The AUC of each pair of classes that is present, by its own scores."""
    scores = score_rows(model.pairs, rows, job).scores
    members = {label: np.flatnonzero(rows.labels == label) for label in np.unique(rows.labels)}
    areas = []
    for first, low in members.items():
        for second, high in members.items():
            if first < second:
                order = low[np.argsort(scores[low, second])]
                below = np.append(0, rows.weights[order].cumsum())
                sides = (
                    np.searchsorted(scores[order, second], scores[high, first], side)
                    for side in ("left", "right")
                )
                beaten = sum(below[side] for side in sides) / (2 * below[-1])
                areas.append(float(np.average(beaten, weights=rows.weights[high])))
    return areas


def call_scorer(scorer: Scoring, model: Any, X: Any, y: Any, sample_weight: Any) -> float:
    if sample_weight is not None and _declines_weights(scorer):
        sample_weight = None
    try:
        weighing = {} if sample_weight is None else {"sample_weight": sample_weight}
        score = scorer(model, X, y, **weighing)
    except AttributeError as error:
        if model.probability or "predict_proba" not in str(error):
            raise
        raise ValueError("This scoring needs probabilities. Set probability=True.") from None
    except ValueError as error:
        if "pos_label" not in str(error) and "labels" not in str(error):
            raise
        raise ValueError(
            f"The scorer failed: {error} Build it with sklearn.metrics.make_scorer, and give that "
            f"pos_label or labels from the classes {model.classes_.tolist()}."
        ) from error
    except TypeError as error:
        if sample_weight is None or "sample_weight" not in str(error):
            raise
        warn("The scorer takes no sample_weight, so every row counts equally in its scores.")
        score = scorer(model, X, y)
    if np.ndim(score) or np.asarray(score).dtype.kind not in "biuf":
        raise ValueError(f"scoring must return one number; got {score!r}.")
    return float(score)


def _declines_weights(scorer: Scoring) -> bool:
    if not get_config()["enable_metadata_routing"]:
        return False
    return get_routing_for_object(scorer).score.requests.get("sample_weight") is False
