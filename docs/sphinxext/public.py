"""The classes, functions and methods that users are meant to call."""

import inspect
from functools import cache
from importlib import import_module
from typing import Any

_SUBPACKAGES = ("dask", "datasets", "effects", "metrics", "plot")
# Methods by which circlearn's packages drive an estimator.
_INTERNAL = {
    "fit_rows",
    "fitted_model",
    "make_policy",
    "make_trainer",
    "project",
    "read_cost",
    "read_loss",
    "read_solver",
    "read_table",
    "respond",
    "set_columns",
    "set_fit",
    "set_schema",
    "set_solution",
    "start_fit",
}


@cache
def definitions() -> dict[str, Any]:
    """By dotted name."""
    modules = map(import_module, ["circlearn", *(f"circlearn.{name}" for name in _SUBPACKAGES)])
    return {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in modules
        for name in module.__all__
    }


def methods(definition: Any, package: str = "circlearn") -> list[str]:
    """Those of a class that the package wrote: the ways of fitting, then the others by name."""
    members = inspect.getmembers(definition, inspect.isfunction)
    names = [
        name
        for name, method in (members if inspect.isclass(definition) else ())
        if name[0] != "_" and name not in _INTERNAL and method.__module__.startswith(package)
    ]
    return sorted(names, key=lambda name: (not name.startswith(("fit", "partial_fit")), name))
