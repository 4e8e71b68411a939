"""Timing side by side, and the tables that report it."""

import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

# In seconds. The threads of BLAS and OpenMP spin for a while after their work, in the way of
# whatever runs next.
PAUSE, _BRIEF_RUN = 0.1, 0.005


@dataclass(frozen=True)
class Settings:
    data: (
        Path | None
    )  # holds tables/, regression/, angles/, series/ and raw/; None is synthetic data
    figures: Path  # where pictures go
    quick: bool = False  # small sizes, to check that a benchmark runs


class Check(NamedTuple):
    measure: str
    target: str
    measured: str
    met: bool


class Report(NamedTuple):
    page: str  # for the docs, which hold measurements and no targets
    checks: Sequence[Check]  # only printed


class Timing(NamedTuple):
    seconds: float
    result: Any


def race(
    contestants: Mapping[str, Callable[[], Any]], repeats: int = 5, patience: float = 3.0
) -> dict[str, Timing]:
    """Median times over alternating runs. A contestant retires after `patience` seconds in all."""
    times: dict[str, list[float]] = {name: [] for name in contestants}
    results, last = {}, 0.0
    for _ in range(repeats):
        for name, run in contestants.items():
            if sum(times[name]) < patience:
                if last > _BRIEF_RUN:
                    time.sleep(PAUSE)
                start = time.perf_counter()
                results[name] = run()
                times[name].append(last := time.perf_counter() - start)
    return {name: Timing(statistics.median(times[name]), results[name]) for name in contestants}


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{float(f'{seconds / size:.3g}'):g} {unit}"
    return f"{float(f'{seconds / 1e-6:.3g}'):g} µs"


def ratio(value: float) -> str:
    return f"{value:.1f}x" if value < 20 else f"{value:.0f}x"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def targets(checks: Iterable[Check]) -> str:
    return table(
        ["Measure", "Target", "Measured", "Met"],
        [(*cells, "yes" if met else "**no**") for *cells, met in checks],
    )
