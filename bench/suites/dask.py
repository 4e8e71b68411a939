"""Training from Parquet files on a Dask cluster whose processes cannot hold the table."""

import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import dask.dataframe as dd
import pandas as pd
from distributed import Client, LocalCluster

import circlearn.dask
import dask
from circlearn import DirectionalSVC

from ..harness import Check, Report, Settings, duration, race, ratio, table
from ..tables import synthetic

ANGLES = ["a", "b", "c", "d"]
COLUMNS = [*ANGLES, "u", "v"]
ROW_BYTES = 8 * (len(COLUMNS) + 1)
FILE_ROWS = 250_000

_Result = TypeVar("_Result")


class Capped(NamedTuple):
    seconds: float
    passes: int
    gap: float
    predict_seconds: float
    client_peak: int
    worker_peaks: list[int]
    restarts: int


class Compared(NamedTuple):
    dask_seconds: float
    memory_seconds: float
    passes: int
    objective_difference: float
    same_labels: float


def write_file(folder: Path, seed: int) -> Path:
    X, y, _ = synthetic(FILE_ROWS, seed=seed)
    file = folder / f"{seed:04}.parquet"
    pd.DataFrame(X, columns=COLUMNS).assign(label=y).to_parquet(file, use_dictionary=False)
    return file


def write_files(folder: Path, rows: int) -> list[Path]:
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(partial(write_file, folder), range(rows // FILE_ROWS)))


def start_cluster(memory_limit: int) -> Any:
    return LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit=memory_limit,
        host="127.0.0.1",
        dashboard_address=None,
    )


def peak_bytes() -> int:
    import resource  # not on Windows

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )


def new_model() -> DirectionalSVC:
    # A LocalCluster sets OMP_NUM_THREADS=1 here too, which would slow the fit in memory.
    return DirectionalSVC(dict.fromkeys(ANGLES, 360), C=1, class_weight=None, n_jobs=-1)


def fit_on_cluster(files: list[Path]) -> DirectionalSVC:
    frame = dd.read_parquet(files)
    return circlearn.dask.fit(new_model(), frame[COLUMNS], frame["label"])


def fit_in_memory(files: list[Path]) -> DirectionalSVC:
    frame = pd.read_parquet(files)
    return new_model().fit(frame[COLUMNS], frame["label"])


def run_capped(files: list[Path], cap: int) -> Capped:
    with start_cluster(cap) as cluster, Client(cluster) as client:
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "100 MB"})
        workers = set(client.nthreads())
        start = time.perf_counter()
        model = fit_on_cluster(files)
        fitted = time.perf_counter()
        peaks = peak_bytes(), list(client.run(peak_bytes).values())
        circlearn.dask.predict(
            model.set_params(n_jobs=None), dd.read_parquet(files)[COLUMNS]
        ).sum().compute()
        return Capped(
            fitted - start,
            model.n_passes_,
            float(model.duality_gap_.max()),
            time.perf_counter() - fitted,
            *peaks,
            len(workers - set(client.nthreads())),
        )


def run_compared(files: list[Path], cap: int) -> Compared:
    with start_cluster(cap) as cluster, Client(cluster):
        fits = {"dask": lambda: fit_on_cluster(files), "memory": lambda: fit_in_memory(files)}
        ours, whole = race(fits, repeats=3, patience=12).values()
    fresh = pd.DataFrame(synthetic(FILE_ROWS, seed=len(files))[0], columns=COLUMNS)
    return Compared(
        ours.seconds,
        whole.seconds,
        ours.result.n_passes_,
        float(abs(ours.result.objective_ / whole.result.objective_ - 1).max()),
        float((ours.result.predict(fresh) == whole.result.predict(fresh)).mean()),
    )


def in_new_process(work: Callable[..., _Result], *arguments: Any) -> _Result:
    """So that no other work counts towards its peak memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def megabytes(count: int) -> str:
    return f"{count / 1e6:,.0f} MB"


def run(settings: Settings) -> Report:
    large, medium = (1_500_000, 1_000_000) if settings.quick else (50_000_000, 5_000_000)
    cap = 50_000_000 * ROW_BYTES // 4
    with tempfile.TemporaryDirectory(prefix="circlearn-bench-") as folder:
        files = in_new_process(write_files, Path(folder), large)
        capped = in_new_process(run_capped, files, cap)
        compared = in_new_process(run_compared, files[: medium // FILE_ROWS], cap)
    return report(large, medium, cap, capped, compared)


def report(large: int, medium: int, cap: int, capped: Capped, compared: Compared) -> Report:
    slowdown, worker_peak = (
        compared.dask_seconds / compared.memory_seconds,
        max(capped.worker_peaks),
    )
    under_cap = f"under {megabytes(cap)}"
    large_rows = [
        ("Fit", duration(capped.seconds)),
        ("Passes over the files", capped.passes),
        ("Relative duality gap", f"{capped.gap:.1e}"),
        ("Client's peak, with the scheduler", megabytes(capped.client_peak)),
        ("Workers' peaks", " and ".join(map(megabytes, capped.worker_peaks))),
        ("Workers restarted", capped.restarts),
        ("Predicting every row", duration(capped.predict_seconds)),
    ]
    medium_rows = [
        ("`circlearn.dask.fit`", duration(compared.dask_seconds), compared.passes),
        ("`pandas.read_parquet`, then `fit`", duration(compared.memory_seconds), 1),
    ]
    difference = compared.objective_difference
    checks = [
        Check(
            f"Client's peak, {large:,} rows",
            under_cap,
            megabytes(capped.client_peak),
            capped.client_peak < cap,
        ),
        Check(
            f"Workers' peak, {large:,} rows",
            under_cap,
            megabytes(worker_peak),
            worker_peak < cap and not capped.restarts,
        ),
        Check(
            f"Time against memory, {medium:,} rows", "at most 3x", ratio(slowdown), slowdown <= 3
        ),
        Check(
            f"Objective against memory, {medium:,} rows",
            "within 1e-4",
            f"{difference:.1e}",
            difference <= 1e-4,
        ),
    ]
    page = f"""# Training on Dask

`DirectionalSVC` with `C=1` and `class_weight=None`, so that the cluster and one process solve the
same problem. The synthetic Parquet files have {FILE_ROWS:,} rows each: four
continuous angles, two linear columns and a noisy binary label. The cluster has two worker
processes of one thread, each limited to {megabytes(cap)}. Times include reading the files, and not
starting the cluster. Peaks are each process's largest resident size up to the end of the fit.

## {large:,} rows

The table takes {megabytes(large * ROW_BYTES)} in memory. One run.

{table(["Measure", "Value"], large_rows)}

## {medium:,} rows

{table(["Way", "Median time", "Passes"], medium_rows)}

The two models give the same label to {compared.same_labels:.3%} of {FILE_ROWS:,} new rows.
Their objectives differ by {difference:.1e} of their size.
"""
    return Report(page, checks)
