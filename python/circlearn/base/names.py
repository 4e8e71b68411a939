"""A frame's column names against those seen in training."""

from typing import Any

from sklearn.utils.validation import validate_data


def compare_columns(
    estimator: Any, X: Any, names: list[Any] | None, trained: list[Any] | None
) -> None:
    """scikit-learn's errors and warnings, which alone do not say what is out of order."""
    try:
        validate_data(estimator, X, skip_check_array=True, reset=False)
    except ValueError as error:
        if names is None or set(names) != set(trained or ()):
            raise
        raise ValueError(f"{error}X has {names}; training had {trained}.") from None
