"""Lazy predictions, one partition at a time."""

import copy
import math
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from ..base import Estimator, check_choice
from .partitions import check_table, share

_METHODS = (
    "predict",
    "decision_function",
    "predict_proba",
    "predict_log_proba",
    "predict_interval",
)
_ENDS = pd.Index(["start", "end"])


def predict(estimator: Any, X: Any, *, method: str = "predict", **options: Any) -> Any:
    """Apply any fitted estimator to each partition of X.

    Nothing is computed yet. The model travels in the task graph.

    Parameters
    ----------
    estimator : fitted estimator
        From circlearn or not, and however it was fitted. Refitting it later changes nothing here.
    X : Dask data frame or array of shape (n_samples, n_features)
        Rows with the columns of training.
    method : str, default="predict"
        Or "decision_function", "predict_proba", "predict_log_proba" or "predict_interval".
    **options
        Passed on to the method, such as the `coverage` of `predict_interval`.

    Returns
    -------
    Dask array, series or data frame
        An array for an array. For a data frame, a series with its index, or a data frame with a
        column for each class where the method returns one, or with an arc's "start" and "end".

    See Also
    --------
    fit : Fit a model to a Dask collection.

    Examples
    --------
    >>> import dask.array as da
    >>> import circlearn.dask
    >>> model = circlearn.VonMisesNB(periods=24).fit([[23], [1], [11], [13]], [0, 0, 1, 1])
    >>> hours = da.from_array([[0.5], [12.5], [22.0]], chunks=2)
    >>> circlearn.dask.predict(model, hours).compute().tolist()
    [0, 1, 0]
    """
    check_choice("method", method, _METHODS)
    check_is_fitted(estimator)
    getattr(estimator, method)  # its own error says why a method is not offered
    X = check_table(X, method, channels=True)
    _check_columns(estimator, X)
    empty, labels = _empty_result(estimator, method), getattr(estimator, "classes_", _ENDS)
    shared = share(partial(getattr(copy.deepcopy(estimator), method), **options))
    if isinstance(X, da.Array):
        chunks = (X.chunks[0], *((length,) for length in empty.shape[1:]))
        dropped = list(range(empty.ndim, X.ndim))
        return da.map_blocks(
            _on_array, X, shared, method, empty, chunks=chunks, drop_axis=dropped, meta=empty
        )
    meta = _label(empty, X._meta.index, labels, method)
    return X.map_partitions(_on_frame, shared, method, empty, share(labels), meta=meta)


def _check_columns(estimator: Any, X: Any) -> None:
    """A frame may lack columns that a pipeline drops, so its names are left to the estimator."""
    width = math.prod(X.shape[1:])
    trained = getattr(estimator, "n_features_in_", width)
    if width != trained and (isinstance(X, da.Array) or isinstance(estimator, Estimator)):
        raise ValueError(f"X has {width} columns, but {trained} in training.")


def _empty_result(estimator: Any, method: str) -> NDArray[Any]:
    """The result for no rows, which estimators refuse to give."""
    classes = getattr(estimator, "classes_", None)
    if classes is None:
        return np.empty((0, len(_ENDS)) if method == "predict_interval" else 0)
    if method == "predict":
        return np.asarray(classes)[:0]
    is_one_score = method == "decision_function" and len(classes) == 2
    return np.empty(0 if is_one_score else (0, len(classes)))


def _on_array(X: Any, call: Any, method: str, empty: NDArray[Any]) -> NDArray[Any]:
    if not len(X):
        return empty
    result = np.asarray(call(X), dtype=empty.dtype)
    if result.shape[1:] != empty.shape[1:]:
        raise ValueError(
            f"{method} returned shape {result.shape}, which is not one value a row or class. "
            "Call it through map_partitions or map_blocks."
        )
    return result


def _on_frame(X: Any, call: Any, method: str, empty: NDArray[Any], labels: Any) -> Any:
    return _label(_on_array(X, call, method, empty), X.index, labels, method)


def _label(result: NDArray[Any], index: Any, labels: Any, method: str) -> Any:
    if result.ndim == 2:
        return pd.DataFrame(result, index, labels)
    is_text = result.dtype.kind in "OU"
    return pd.Series(result, index, "string" if is_text else None, name=method)
