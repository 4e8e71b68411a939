"""Fit and predict on Dask data frames and arrays that no process could hold whole."""

try:
    from .prediction import predict
    from .training import fit
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"circlearn.dask needs {error.name}. Run: pip install 'dask[dataframe,distributed]'"
    ) from error

__all__ = ["fit", "predict"]
