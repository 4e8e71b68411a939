"""Run benchmark suites and print their pages and targets. The pages can go to docs/benchmarks."""

import argparse
import os
import pkgutil
import platform
import tempfile
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from circlearn import _core
from circlearn.base import count_threads

from .harness import Report, Settings, targets

BENCH = Path(__file__).parent
PAGES = BENCH.parent / "docs" / "benchmarks"
SUITES = [module.name for module in pkgutil.iter_modules([os.fspath(BENCH / "suites")])]


def method(suite: str, settings: Settings) -> str:
    command = f"python -m bench {suite}{' --data DATA' if settings.data else ''} --write"
    return (
        f"Made by `{command}` on {count_threads(None)} {platform.machine()} cores ({_core.LEVEL}), "
        f"with scikit-learn {version('scikit-learn')} and NumPy {version('numpy')}. "
        "See [the method](README.md)."
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; all by default")
    parser.add_argument("--data", type=Path, help="data folder; synthetic data without one")
    parser.add_argument("--quick", action="store_true", help="small sizes, as a smoke test")
    parser.add_argument("--write", action="store_true", help="replace the pages in the docs")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"no suite named {', '.join(sorted(unknown))}")
    figures = PAGES if arguments.write else Path(tempfile.mkdtemp(prefix="circlearn-bench-"))
    figures.mkdir(exist_ok=True)
    settings = Settings(arguments.data, figures, arguments.quick)
    for suite in arguments.suites or SUITES:
        report: Report = import_module(f"bench.suites.{suite}").run(settings)
        page = f"{report.page.strip()}\n\n{method(suite, settings)}\n"
        print(page, flush=True)
        if report.checks:
            print(f"{targets(report.checks)}\n", flush=True)
        if arguments.write:
            (PAGES / f"{suite}.md").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
