"""Peak memory of a fit, measured by Linux in a fresh process."""

import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

PROCESS = Path("/proc/self")


def _megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", (PROCESS / "status").read_text())[0]) * 1024 / 1e6


def _measure(model: Any, X: Any, y: Any) -> float:
    (PROCESS / "clear_refs").write_text("5")  # resets the peak
    before = _megabytes("VmRSS")
    model.fit(X, y)
    return _megabytes("VmHWM") - before


def peak_extra_megabytes(model: Any, X: Any, y: Any) -> float:
    """NaN on other systems."""
    if not PROCESS.exists():
        return float("nan")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, model, X, y).result()
