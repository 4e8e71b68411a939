"""A frame's column names against those seen in training."""

from typing import Any

from sklearn.utils.validation import validate_data

from .codes import as_builtin, library_of


def column_names(X: Any) -> list[Any] | None:
    """As builtins, and None for an array."""
    names = getattr(X, "column_names" if library_of(X) == "pyarrow" else "columns", None)
    if names is None:
        return None
    names = list(names.tolist() if hasattr(names, "tolist") else names)
    return names if set(map(type, names)) <= {str, int} else list(map(as_builtin, names))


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


def require_same_names(names: list[Any] | None, trained: list[Any] | None) -> None:
    if names is None or trained is None or names == trained:
        return
    # A frame whose columns are only numbered from 0 is as nameless as an array.
    is_numbered = list(range(len(names))) in (names, trained)
    if not (is_numbered and set(names).isdisjoint(trained)):
        raise ValueError(f"X has the columns {names}, but in training they were {trained}.")
