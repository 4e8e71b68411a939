"""A page for each public name, filled from its docstring."""

import inspect
from pathlib import Path

from .places import GENERATED
from .public import definitions, methods


def page_of(name: str) -> Path:
    # Apart, because some file systems take `Contributions` and `contributions` for one name.
    folder = "classes" if inspect.isclass(definitions()[name]) else "functions"
    return GENERATED / folder / f"{name}.rst"


def _text(name: str) -> str:
    definition, title = definitions()[name], name.removeprefix("circlearn.")
    module, _, short = name.rpartition(".")
    lines = [title, "=" * len(title), "", f".. currentmodule:: {module}", ""]
    if not inspect.isclass(definition):
        return "\n".join([*lines, f".. autofunction:: {short}", ""])
    lines += [f".. autoclass:: {short}", ""]
    lines += [f"   .. automethod:: {method}" for method in methods(definition)]
    inherited = [each for each in methods(definition, "sklearn") if not each.endswith("_request")]
    if inherited:
        lines += ["", f"From scikit-learn it also has ``{'``, ``'.join(inherited)}``."]
    return "\n".join([*lines, ""])


def pages() -> dict[Path, bytes]:
    return {page_of(name): _text(name).encode() for name in definitions()}
