"""The core's includes run one way."""

import graphlib
import re
from pathlib import Path

ROOT = Path(__file__).parents[2] / "cpp"
# A folder may include only those on the lines above its own.
LAYERS = [
    {"support"},
    {"kernels", "dense"},
    {"columns", "series", "lvq", "additive", "features"},
    {"solvers"},
    {"multiclass"},
    {"primal", "partitioned"},
    {"bindings"},
]


def include_graph():
    """For each file, those that it includes."""
    return {
        path.relative_to(ROOT).as_posix(): set(
            re.findall(r'^#include ["<](.+)[">]', path.read_text(encoding="utf-8"), re.MULTILINE)
        )
        for path in ROOT.rglob("*.[ch]pp")
    }


def test_folders_include_only_those_below_them():
    level = {folder: height for height, layer in enumerate(LAYERS) for folder in layer}
    graph = include_graph()
    assert {file.partition("/")[0] for file in graph} == level.keys()
    crossings = {
        (file.partition("/")[0], other.partition("/")[0])
        for file, included in graph.items()
        for other in included & graph.keys()
    }
    assert ("solvers", "additive") in crossings
    assert not [(a, b) for a, b in crossings if a != b and level[b] >= level[a]]


def test_the_solvers_do_not_include_one_another():
    for file, included in include_graph().items():
        solvers = {
            name.split("/")[1] for name in (file, *included) if re.match("solvers/.+/", name)
        }
        assert len(solvers) <= 1 or not file.startswith("solvers/"), file


def test_no_headers_include_one_another():
    order = list(graphlib.TopologicalSorter(include_graph()).static_order())
    assert order.index("support/arrays.hpp") < order.index("solvers/problem.hpp")


def test_only_the_bindings_know_python():
    users = [file for file, included in include_graph().items() if "pybind11" in " ".join(included)]
    assert {file.partition("/")[0] for file in users} == {"bindings"}
