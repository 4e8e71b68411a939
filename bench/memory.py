"""Peak memory of a fit, measured by Linux in a fresh process."""

import math
import multiprocessing
import re
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

PROCESS = Path("/proc/self")


def _megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", (PROCESS / "status").read_text())[0]) * 1024 / 1e6


def _measure(model: Any, X: Any, y: Any) -> tuple[float, float]:
    if is_linux := PROCESS.exists():
        (PROCESS / "clear_refs").write_text("5")  # resets the peak
    before, start = _megabytes("VmRSS") if is_linux else math.nan, time.perf_counter()
    model.fit(X, y)
    return time.perf_counter() - start, _megabytes("VmHWM") - before if is_linux else math.nan


def seconds_and_megabytes(model: Any, X: Any, y: Any) -> tuple[float, float]:
    """The time and the peak extra memory of one fit. The memory is NaN on other systems."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, model, X, y).result()


def peak_extra_megabytes(model: Any, X: Any, y: Any) -> float:
    return seconds_and_megabytes(model, X, y)[1]
