"""A frame's column names against those seen in training."""

from typing import Any

from sklearn.utils.validation import validate_data

from .codes import as_builtin, library_of

_MOST_SHOWN = 8


def list_names(names: list[Any]) -> str:
    """A list short enough for a message."""
    more = len(names) - _MOST_SHOWN
    return f"{names[:_MOST_SHOWN]}" + (f" and {more} more" if more > 0 else "")


def describe_difference(names: list[Any], trained: list[Any]) -> str:
    given, known = set(names), set(trained)
    if given != known and given & known:
        absent = [name for name in trained if name not in given]
        spare = [name for name in names if name not in known]
        found = [f"lacks the columns {list_names(absent)}"] * bool(absent)
        found += [f"has the extra columns {list_names(spare)}"] * bool(spare)
        return f"X {' and '.join(found)}; in training they were {list_names(trained)}."
    pairs = enumerate(zip(names, trained, strict=False))
    first = next((at for at, (name, then) in pairs if name != then), 0)
    return (
        f"From position {first}, X has the columns {list_names(names[first:])}, but in training "
        f"they were {list_names(trained[first:])}."
    )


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
        raise ValueError(f"{error}{describe_difference(names, trained or [])}") from None


def require_same_names(names: list[Any] | None, trained: list[Any] | None) -> None:
    if names is None or trained is None or names == trained:
        return
    # A frame whose columns are only numbered from 0 is as nameless as an array.
    is_numbered = list(range(len(names))) in (names, trained)
    if not (is_numbered and set(names).isdisjoint(trained)):
        raise ValueError(describe_difference(names, trained))
