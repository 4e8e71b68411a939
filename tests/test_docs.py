"""The examples in the manual and in the docstrings run."""

import doctest
import re
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import matplotlib
import pytest
import sklearn
from matplotlib import pyplot

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
TEXTS = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
PAGES = sorted(path for path, text in TEXTS.items() if BLOCK.search(text))
PACKAGES = ["circlearn", *(f"circlearn.{name}" for name in ("dask", "datasets", "effects", "plot"))]
PUBLIC = {
    f"{package}.{name}": getattr(import_module(package), name)
    for package in PACKAGES
    for name in import_module(package).__all__
}


def lacks_torch_for(code):
    return "DirectionalMLPClassifier(" in code and not find_spec("torch")


@pytest.fixture(autouse=True)
def _leave_no_trace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    with sklearn.config_context():
        yield
    pyplot.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_runs_from_top_to_bottom(page):
    text, names = TEXTS[page], {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        if not lacks_torch_for(block[1]):
            # Padded, so that a traceback gives the line of the page.
            code = "\n" * text.count("\n", 0, block.start(1)) + block[1]
            exec(compile(code, page, "exec"), names)


@pytest.mark.parametrize("name", PUBLIC)
def test_a_docstring_s_examples_give_what_they_show(name):
    # Left to itself the finder skips whatever a class inherits, or claims another module for.
    definition, finder = PUBLIC[name], doctest.DocTestFinder()
    owners = [each for each in getattr(definition, "__mro__", [definition]) if is_ours(each)]
    tests = [test for owner in owners for test in finder.find(owner, module=False, globs={})]
    sources = [example.source for test in tests for example in test.examples]
    assert sources or issubclass(definition, tuple), "only plain records may go without an example"
    if lacks_torch_for("".join(sources)):
        pytest.skip("needs PyTorch")
    report, runner = [], doctest.DocTestRunner(verbose=False)
    failures = sum(runner.run(test, out=report.append).failed for test in tests)
    assert not failures, "".join(report)


def is_ours(definition):
    return definition.__module__.startswith("circlearn")
