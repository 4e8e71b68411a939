"""Imports run one way, and cost little."""

import ast
import graphlib
import inspect
from collections import defaultdict
from importlib.util import resolve_name
from pathlib import Path

import circlearn
from processes import run_python

ROOT = Path(circlearn.__file__).parent
# A package may import only those on the lines above its own.
LAYERS = [
    {"_core"},
    {"base"},
    {"columns", "series", "datasets"},
    {"folds", "kernels", "metrics", "lvq"},
    {"svm", "additive"},
    {"baselines", "search", "effects", "dask"},
    {"plot"},
    {"__main__"},
]
# Whatever circlearn takes from its dependencies is loaded before the clock starts.
TIMED_IMPORT = """
import sys, time
import sklearn.base, sklearn.metrics, sklearn.model_selection, narwhals.stable.v2
before, start = set(sys.modules), time.thread_time()
import circlearn
circlearn.DirectionalSVC
print(time.thread_time() - start)
from circlearn import *
import circlearn.datasets, circlearn.plot
print(*{name.partition(".")[0] for name in set(sys.modules) - before})
"""


def statements_that_run(node):
    yield node
    if not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from statements_that_run(child)


def import_graph():
    """For each module, those of circlearn that it imports."""
    files = {
        ".".join(path.relative_to(ROOT.parent).with_suffix("").parts): path
        for path in ROOT.rglob("*.py")
    }
    graph = {module.removesuffix(".__init__"): set() for module in files}
    for module, path in files.items():
        code = path.read_text(encoding="utf-8")
        for node in statements_that_run(ast.parse(code)):
            if isinstance(node, ast.ImportFrom):
                relative = "." * node.level + (node.module or "")
                source = resolve_name(relative, module.rpartition(".")[0])
                for alias in node.names:
                    inner = f"{source}.{alias.name}"
                    graph[module.removesuffix(".__init__")].add(inner if inner in graph else source)
    return {module: imported & graph.keys() for module, imported in graph.items()}


def test_packages_import_only_those_below_them():
    level = {package: height for height, layer in enumerate(LAYERS) for package in layer}
    graph = import_graph()
    del graph["circlearn"]  # the front door, which names everything
    crossings = {
        (module.split(".")[1], other.partition(".")[2].partition(".")[0])
        for module, imported in graph.items()
        for other in imported
    }
    assert ("svm", "columns") in crossings
    upwards = [
        (user, used)
        for user, used in crossings
        if user not in (used, "__main__") and level.get(used, len(LAYERS)) >= level[user]
    ]
    assert not upwards


def test_no_package_reaches_into_the_private_parts_of_another():
    """Subclasses may use their bases' private methods, and NamedTuple's only look private."""
    trees = {path: ast.parse(path.read_text(encoding="utf-8")) for path in ROOT.rglob("*.py")}
    owners, uses = defaultdict(set), set()
    for path, tree in trees.items():
        package = path.relative_to(ROOT).parts[0]
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef):
                owners[node.name].add(package)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                owners[node.id].add(package)
            elif isinstance(node, ast.Attribute):
                if isinstance(node.ctx, ast.Store):
                    owners[node.attr].add(package)
                if ast.unparse(node.value) not in ("self", "super()"):
                    uses.add((package, node.attr))
            elif isinstance(node, ast.ImportFrom) and node.level > 1:
                uses.update((package, alias.name) for alias in node.names)
    private = {name for name in owners if name.startswith("_") and not name.endswith("__")}
    assert {"_store", "_takes_codes"} <= private
    assert not [(user, name) for user, name in uses if name in private and user not in owners[name]]


def test_effects_and_plots_know_no_estimator_of_tables():
    graph = import_graph()
    users = [
        module for module in graph if module.startswith(("circlearn.effects", "circlearn.plot"))
    ]
    used = {other.split(".")[1] for module in users for other in graph[module]}
    assert used <= {"base", "columns", "effects", "plot", "lvq", "series"}


def test_no_modules_import_one_another():
    order = list(graphlib.TopologicalSorter(import_graph()).static_order())
    assert order.index("circlearn.base") < order.index("circlearn.svm.directional")


def test_importing_is_quick_and_loads_no_optional_library():
    seconds, loaded = run_python(TIMED_IMPORT).decode().splitlines()
    assert not {"torch", "matplotlib", "dask", "distributed", "polars", "tqdm"} & {*loaded.split()}
    # The target of 100 ms is measured in bench/. This allows for compiling the sources as well.
    assert float(seconds) < 0.5


def test_every_public_signature_can_be_inspected():
    """That evaluates annotations, which fails for a name that only type checkers import."""
    public = [getattr(circlearn, name) for name in dir(circlearn) if name[0] != "_"]
    for module in filter(inspect.ismodule, public.copy()):
        public += [getattr(module, name) for name in module.__all__]
    for owner in filter(inspect.isclass, public.copy()):
        members = inspect.getmembers(owner, inspect.isfunction)
        public += [method for name, method in members if name[0] != "_"]
    signatures = [inspect.signature(each) for each in public if callable(each)]
    assert inspect.signature(circlearn.plot.effects) in signatures


def test_help_works_without_the_extras():
    code = "import sys, pydoc, circlearn; sys.modules['dask'] = None; pydoc.render_doc(circlearn)"
    assert run_python(f"{code}; print(hasattr(circlearn, 'dask'))").split() == [b"False"]
