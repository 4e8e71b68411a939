"""Fit and predict on Dask data frames and arrays that no process could hold whole."""

try:
    from .prediction import predict
    from .training import fit
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"circlearn.dask needs {error.name}. Install it with: pip install 'circlearn[dask]'"
    ) from error

__all__ = ["fit", "predict"]
