"""Users' vectors and series as arrays of real or complex numbers."""

from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted, validate_data

from ..base.codes import library_of
from ..base.containers import has_units, refuse_other_tables, without_units
from ..base.names import column_names, compare_columns, require_same_names
from ..base.parameters import check_row_count
from .arrays import Numbers, as_doubles
from .cases import Cases, regular_cases

MAX_VALUES_PER_ROW = 1_000_000
# Sums of squares must neither overflow nor vanish.
_SMALLEST_PEAK, _LARGEST_PEAK = 1e-100, 1e100
# Channels for each step at which the axes must be swapped. Few sensors have over 16 channels, while
# some published sets have nine times as many channels as steps.
_SHORT_LENGTH, _SHORT_RATIO, _LONG_RATIO = 16, 4, 10
_SWAP = "Swap them with X.transpose(0, 2, 1)."


class _UnequalLengthsError(ValueError):
    def __init__(self, message: str, cases: Any = ()) -> None:
        super().__init__(message)
        self.cases = cases


def read_training(estimator: Any, X: Any, *, series: bool = False) -> Cases:
    """Finite input, whose shape, type and column names are recorded on the estimator."""
    try:
        given = read_array(X, series=series)
    except _UnequalLengthsError as error:
        if not series:
            raise
        cases = _read_unequal(error.cases)
        given = cases.values
    else:
        check_row_count(len(given))
        cases = Cases(given)
        if given.ndim == 3:
            _require_time_last(*given.shape[1:])
        if series and _has_gaps(given):
            cases = _regular(given, given.ndim == 3)
    array = cases.values
    estimator.column_names_ = column_names(X)
    if estimator.column_names_ is not None:
        validate_data(estimator, X, skip_check_array=True)
    estimator.n_features_in_ = given[0].size
    estimator.input_shape_ = array.shape[1:]
    if series:
        estimator.unequal_lengths_ = cases.originals is not None
    estimator.complex_input_ = array.dtype.kind == "c"
    parts = (array.real, array.imag) if estimator.complex_input_ else (array,)
    peak = float(np.max([(part.max(), -float(part.min())) for part in parts]))
    if not peak <= _LARGEST_PEAK:
        raise unusable_values(array)
    if 0 < peak < _SMALLEST_PEAK:
        raise ValueError(f"The largest value in X is {peak:g}, too small to square. Rescale X.")
    return cases


def _require_time_last(channels: int, length: int) -> None:
    if channels >= (_SHORT_RATIO if length <= _SHORT_LENGTH else _LONG_RATIO) * length:
        raise ValueError(
            f"X has {channels} channels of only {length} steps, so its axes look swapped: series "
            f"are (cases, channels, length). {_SWAP} If the channels are meant, give "
            "X.reshape(len(X), -1) to GMLVQ."
        )


def read_like_training(
    estimator: Any, X: Any, *, series: bool = False, seek_gaps: bool = True
) -> Cases:
    """Input of the shape seen at fit. Values are checked by the caller, through its results."""
    check_is_fitted(estimator, "input_shape_")
    shape, name = tuple(estimator.input_shape_), type(estimator).__name__
    try:
        array = read_array(X, series=series)
    except _UnequalLengthsError as error:
        if not series:
            raise
        cases = _read_unequal(error.cases, shape[-1])
        array = cases.values
    else:
        cases = Cases(array)
    if (names := column_names(X)) != estimator.column_names_:
        _compare_names(estimator, X, array, names)
    if series and cases.originals is None and array[0].size // array.shape[-1] == (1, *shape)[-2]:
        if array.shape[-1] == shape[-1]:
            is_irregular = seek_gaps and _has_gaps(array)
        else:
            # A full table of another width is more likely a mistake than series to be stretched.
            is_irregular = (
                estimator.unequal_lengths_
                or array[0].size == estimator.n_features_in_
                or _holds_series(X)
                or _has_gaps(array[..., [0, -1]])
            )
        if is_irregular:
            cases = _regular(array, array.ndim == 3, shape[-1])
    if (found := cases.values.shape[1:]) != shape:
        if [size for size in found if size > 1] != [size for size in shape if size > 1]:
            raise _wrong_shape(name, found, shape, series)
        cases.values = cases.values.reshape(-1, *shape)
    if array.dtype.kind == "c" and not estimator.complex_input_:
        raise ValueError(f"X is complex, but {name} was fitted on real values.")
    return cases


def _has_gaps(array: Numbers) -> bool:
    return array.dtype.kind in "fc" and bool(np.isnan(array.min()))


def _holds_series(X: Any) -> bool:
    """Whether X is a collection of series, and not one table of numbers."""
    if isinstance(X, list | tuple):
        return True
    return np.ndim(X) == 1 or bool(np.ndim(np.asarray(X).flat[0]))


def _regular(series: Any, has_channels: bool, length: int | None = None) -> Cases:
    cases = regular_cases(series if has_channels else [[case] for case in series], length)
    return cases if has_channels else Cases(cases.values[:, 0], cases.originals)


def _read_unequal(given: Any, length: int | None = None) -> Cases:
    """Cases that are each one series, or one series for each channel."""
    series, has_channels = [], False
    for row, case in enumerate(given):
        case = case.to_numpy() if library_of(case) in ("pandas", "polars") else case
        if np.ndim(case[:1] if isinstance(case, list | tuple) else case) == 0 or not len(case):
            raise ValueError(f"Row {row} of X is {case!r}, and not a series. Drop the row.")
        is_nested = np.ndim(case[0]) > 0 and max(map(np.size, case)) > 1
        has_channels |= is_nested
        try:
            channels = [read_array([each], series=True) for each in (case if is_nested else [case])]
        except ValueError as error:
            raise ValueError(f"Row {row} of X is not a series of numbers. {error}") from None
        series.append([channel.reshape(-1) for channel in channels])
        if len(channels) != len(series[0]):
            raise ValueError(
                f"Row {row} of X has {len(channels)} channels, and row 0 has {len(series[0])}. "
                "Each case is (channels, length): if yours are (length, channels), transpose each."
            )
    return _regular(series if has_channels else [case[0] for case in series], has_channels, length)


def _compare_names(estimator: Any, X: Any, array: Numbers, names: list[Any] | None) -> None:
    trained = estimator.column_names_
    # scikit-learn would count a cell that holds a whole series as one value.
    if array.ndim == 2 and (names is None or len(names) == array.shape[1]):
        compare_columns(estimator, X, names, trained)
    # Names that are numbers or times may shift from one window of a series to the next.
    if hasattr(estimator, "feature_names_in_") or set(names or ()) == set(trained or ()):
        require_same_names(names, trained)


def read_array(X: Any, *, series: bool = False) -> Numbers:
    """A numeric array of (cases, values) or, for `series`, (cases, channels, values)."""
    array = X if type(X) is np.ndarray and X.dtype.kind in "fciub" else _convert(X, series)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    if array.ndim != 2 and not (series and array.ndim == 3):
        wanted = "(cases, length) or (cases, channels, length)" if series else "(rows, features)"
        raise ValueError(
            f"X must have shape {wanted}; got {array.shape}. Reshape your data, with "
            "X.reshape(1, -1) if it is a single case."
        )
    if not array.size:
        missing = "feature" if len(array) else "sample"
        raise ValueError(
            f"Found array with 0 {missing}(s) (shape={array.shape}) while a minimum of 1 is "
            "required."
        )
    if array.size > MAX_VALUES_PER_ROW * len(array):
        raise ValueError(
            f"Each row of X has {array[0].size:,} values; the limit is {MAX_VALUES_PER_ROW:,}. "
            "Resample the series, or cut them into windows."
        )
    return array


def require_finite(numbers: Numbers) -> Numbers:
    """Raises as the core does; `unusable_values` explains it."""
    if not np.isfinite(as_doubles(numbers)).all():
        raise OverflowError
    return numbers


def unusable_values(array: Numbers) -> ValueError:
    """The error for input that is, or that gave a result that is, not finite."""
    finite = np.isfinite(array)
    if finite.all():
        row = int(np.abs(array).reshape(len(array), -1).max(axis=1).argmax())
        return ValueError(
            f"Row {row} of X reaches {np.abs(array[row]).max():g}, too large to square. Rescale X."
        )
    place = tuple(int(index) for index in np.unravel_index(finite.argmin(), array.shape))
    return ValueError(
        f"Row {place[0]} of X contains {'NaN' if np.isnan(array[place]) else 'infinity'}, at "
        f"X{list(place)}. Fill it in, or drop the row."
    )


def _wrong_shape(
    name: str, found: tuple[int, ...], expected: tuple[int, ...], series: bool
) -> ValueError:
    if len(found) == len(expected) == 1:
        return ValueError(
            f"X has {found[0]} features, but {name} is expecting {expected[0]} features as input."
            + (" To stretch series of another length, pass list(X)." if series else "")
        )
    advice = f" The axes are channels and then length. {_SWAP}" if found == expected[::-1] else ""
    return ValueError(
        f"Each case of X has shape {found}, but {name} was fitted on {expected}.{advice}"
    )


def _convert(X: Any, has_gaps: bool) -> Numbers:
    refuse_other_tables(X)
    X = _without_units(X)
    if isinstance(X, np.ma.MaskedArray):
        X = np.where(X.mask, np.nan, X.data)
    try:
        array = np.asarray(X.to_numpy() if library_of(X) in ("pandas", "polars") else X)
    except ValueError:
        _require_equal_lengths(X)
        raise
    if array.dtype.kind in "fciub" or not array.ndim:
        return array
    if array.dtype == object and array.size and np.ndim(_without_units(array.flat[0])):
        # Cells that hold whole series: a list column, or one column for each channel.
        cases = array.tolist()
        return _convert(cases, has_gaps)
    if array.dtype == object:
        types = set(map(type, array.flat))
        if any(map(has_units, types)):
            return _convert(array.tolist(), has_gaps)
        if has_gaps and any(each.__name__ == "NAType" for each in types):
            is_missing = np.vectorize(lambda cell: type(cell).__name__ == "NAType")(array)
            array = np.where(is_missing, np.nan, array)
        is_complex = any(issubclass(each, complex | np.complexfloating) for each in types)
        with suppress(TypeError, ValueError):
            return array.astype(np.complex128 if is_complex else np.float64)
    raise _not_numbers(array, column_names(X))


def _without_units(X: Any) -> Any:
    """The numbers of pint's and astropy's quantities, also within lists."""
    if isinstance(X, list | tuple):
        kinds = set(map(type, X))
        nested = any(has_units(kind) or issubclass(kind, list | tuple) for kind in kinds)
        return list(map(_without_units, X)) if nested else X
    return without_units(X)


def _require_equal_lengths(cases: Any) -> None:
    def lengths(case: Any) -> list[int]:
        nested = np.iterable(case) and np.iterable(next(iter(case), None))
        return [np.size(channel) for channel in case] if nested else [np.size(case)]

    def spelled(counts: list[int]) -> str:
        return " and ".join(map(str, counts))

    first = lengths(next(iter(cases)))
    for row, case in enumerate(cases):
        if (found := lengths(case)) != first or len(set(found)) > 1:
            raise _UnequalLengthsError(
                f"Rows must be of equal length, but row {row} has {spelled(found)} values and "
                f"row 0 has {spelled(first)}. FourierGMLVQ and the transformers take such series.",
                cases,
            )


def _not_numbers(array: Numbers, names: Any) -> Exception:
    for place, value in np.ndenumerate(array):
        where = f"Column {place[-1] if names is None else names[place[-1]]!r}"
        advice = "Every value must be a number: encode, fill or drop it."
        try:
            float(value if array.dtype == object else "")
        except (TypeError, ValueError) as error:
            if isinstance(value, dict):
                return TypeError(f"{where} holds {value!r} in row {place[0]}: {error}")
            if value is not None and not isinstance(value, complex):
                return ValueError(f"{where} holds {value!r} in row {place[0]}. {advice}")
    return ValueError(f"X must hold numbers; got dtype {array.dtype}.")
