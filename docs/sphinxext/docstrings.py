"""Warns of a public docstring that fails numpydoc's validation, or gives a wrong default."""

import ast
import inspect
from collections.abc import Iterator
from typing import Any

from numpydoc.docscrape import NumpyDocString
from numpydoc.validate import validate
from sphinx.util.logging import getLogger

from .public import definitions, methods

# An extended summary, See Also and Examples, which a method leaves to its class.
_OF_THE_CLASS = {"ES01", "SA01", "EX01"}
# A record comes from a function that has the example, and lists its fields as attributes.
_NOT_OF_RECORDS = {"ES01", "EX01", "PR01"}


def _faults(name: str, definition: Any, waived: set[str]) -> Iterator[str]:
    yield from (f"{code} {text}" for code, text in validate(name)["errors"] if code not in waived)
    sections = NumpyDocString(inspect.getdoc(definition) or "")
    for entry in sections["Parameters"]:
        parameter = inspect.signature(definition).parameters.get(entry.name)
        if parameter is None or parameter.default is parameter.empty:
            continue
        stated = entry.type.partition("default=")[2] or "None"
        if ast.literal_eval(stated) != parameter.default:
            yield f"the default of {entry.name} is {parameter.default!r}, not {stated}"
    listed = {field for entry in sections["Attributes"] for field in entry.name.split(", ")}
    for field in sorted(set(getattr(definition, "_fields", ())) - listed):
        yield f"{field} is not among the attributes"


def check_all() -> None:
    for name, definition in definitions().items():
        is_record = inspect.isclass(definition) and issubclass(definition, tuple | list)
        checks = [(name, definition, _NOT_OF_RECORDS if is_record else set[str]())]
        for method in methods(definition):
            checks.append((f"{name}.{method}", getattr(definition, method), _OF_THE_CLASS))
        for check in checks:
            for fault in _faults(*check):
                getLogger(__name__).warning("Docstring of %s: %s", check[0], fault)
