"""Training from Parquet files on a Dask cluster whose processes cannot hold the table."""

import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster
from sklearn.metrics import log_loss, mean_squared_error

import circlearn.dask
import dask
from circlearn import AngleRegressor, DirectionalClassifier, DirectionalRegressor, DirectionalSVC
from circlearn.metrics import angular_error

from ..harness import Check, Report, Settings, duration, race, ratio, table
from ..tables import synthetic

ANGLES = ["a", "b", "c", "d"]
COLUMNS = [*ANGLES, "u", "v"]
ROW_BYTES = 8 * (len(COLUMNS) + 1)
FILE_ROWS = 250_000
# Each target's model, the method that is scored, and its loss.
MODELS: dict[str, tuple[Any, str, Callable[..., float]]] = {
    "alarm": (DirectionalClassifier, "predict_proba", log_loss),
    "level": (DirectionalRegressor, "predict", mean_squared_error),
    "heading": (AngleRegressor, "predict", partial(angular_error, period=360)),
}


class Capped(NamedTuple):
    seconds: float
    passes: int
    gap: float | None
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


def make_frame(seed: int) -> pd.DataFrame:
    """The label is additive. The other targets need a surface and the joint term."""
    X, y, _ = synthetic(FILE_ROWS, seed=seed)
    (a, b, c, d), (u, v) = np.radians(X[:, :4]).T, X[:, 4:].T
    level = np.cos(2 * b) + u / 2 + np.sin(a - c) + np.cos(c + d) * np.tanh(v)
    level += np.random.default_rng([seed, 1]).normal(0, 0.7, FILE_ROWS)
    return pd.DataFrame(X, columns=COLUMNS).assign(
        label=y, alarm=level > 1, level=level, heading=(X[:, 0] + 30 * level) % 360
    )


def write_file(folder: Path, seed: int) -> Path:
    file = folder / f"{seed:04}.parquet"
    make_frame(seed).to_parquet(file, use_dictionary=False)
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


def new_model(target: str) -> Any:
    # A LocalCluster sets OMP_NUM_THREADS=1 here too, which would slow the fit in memory.
    kind = (
        MODELS[target][0] if target in MODELS else partial(DirectionalSVC, C=1, class_weight=None)
    )
    return kind(dict.fromkeys(ANGLES, 360), n_jobs=-1)


def fit_on_cluster(files: list[Path], target: str = "label") -> Any:
    frame = dd.read_parquet(files)
    return circlearn.dask.fit(new_model(target), frame[COLUMNS], frame[target])


def fit_in_memory(files: list[Path], target: str = "label") -> Any:
    frame = pd.read_parquet(files, columns=[*COLUMNS, target])
    return new_model(target).fit(frame[COLUMNS], frame[target])


def run_capped(files: list[Path], cap: int, target: str) -> Capped:
    with start_cluster(cap) as cluster, Client(cluster) as client:
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "100 MB"})
        workers = set(client.nthreads())
        start = time.perf_counter()
        model = fit_on_cluster(files, target)
        fitted = time.perf_counter()
        peaks = peak_bytes(), list(client.run(peak_bytes).values())
        circlearn.dask.predict(
            model.set_params(n_jobs=None), dd.read_parquet(files)[COLUMNS]
        ).sum().compute()
        return Capped(
            fitted - start,
            model.n_passes_,
            None if target in MODELS else float(model.duality_gap_.max()),
            time.perf_counter() - fitted,
            *peaks,
            len(workers - set(client.nthreads())),
        )


def run_compared(files: list[Path], cap: int) -> Compared:
    with start_cluster(cap) as cluster, Client(cluster):
        fits = {"dask": lambda: fit_on_cluster(files), "memory": lambda: fit_in_memory(files)}
        ours, whole = race(fits, repeats=3, patience=12).values()
    fresh = make_frame(len(files))[COLUMNS]
    return Compared(
        ours.seconds,
        whole.seconds,
        ours.result.n_passes_,
        float(abs(ours.result.objective_ / whole.result.objective_ - 1).max()),
        float((ours.result.predict(fresh) == whole.result.predict(fresh)).mean()),
    )


def compare_losses(files: list[Path], cap: int) -> dict[str, tuple[float, float]]:
    """Each target's loss on new rows, from the cluster and from memory."""
    fresh, losses = make_frame(len(files)), {}
    with start_cluster(cap) as cluster, Client(cluster):
        for target, (_, method, loss) in MODELS.items():
            ours, whole = (
                loss(fresh[target], getattr(fit(files, target), method)(fresh[COLUMNS]))
                for fit in (fit_on_cluster, fit_in_memory)
            )
            losses[target] = ours, whole
    return losses


def in_new_process[Result](work: Callable[..., Result], *arguments: Any) -> Result:
    """So that no other work counts towards its peak memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def megabytes(count: int) -> str:
    return f"{count / 1e6:,.0f} MB"


def run(settings: Settings) -> Report:
    large, medium = (1_500_000, 1_000_000) if settings.quick else (50_000_000, 5_000_000)
    small = 750_000 if settings.quick else 2_000_000
    cap = 50_000_000 * ROW_BYTES // 4
    with tempfile.TemporaryDirectory(prefix="circlearn-bench-") as folder:
        files = in_new_process(write_files, Path(folder), large)
        capped = in_new_process(run_capped, files, cap, "label")
        compared = in_new_process(run_compared, files[: medium // FILE_ROWS], cap)
        tuned = {target: in_new_process(run_capped, files, cap, target) for target in MODELS}
        losses = in_new_process(compare_losses, files[: small // FILE_ROWS], cap)
    svm, models = (
        report(large, medium, cap, capped, compared),
        report_models(large, small, cap, tuned, losses),
    )
    return Report(svm.page + models.page, [*svm.checks, *models.checks])


def report_models(
    large: int,
    small: int,
    cap: int,
    runs: dict[str, Capped],
    losses: dict[str, tuple[float, float]],
) -> Report:
    large_rows, small_rows, checks = [], [], []
    for target, own in runs.items():
        name, (ours, whole) = f"`{MODELS[target][0].__name__}`", losses[target]
        peak, excess = max(own.client_peak, *own.worker_peaks), ours / whole - 1
        peaks = map(megabytes, (own.client_peak, max(own.worker_peaks)))
        large_rows.append(
            (name, duration(own.seconds), own.passes, *peaks, duration(own.predict_seconds))
        )
        small_rows.append((name, f"{ours:.5g}", f"{whole:.5g}", f"{excess:+.2%}"))
        checks += [
            Check(
                f"{name}'s passes, {large:,} rows", "at most 8", str(own.passes), own.passes <= 8
            ),
            Check(
                f"{name}'s peak, {large:,} rows",
                f"under {megabytes(cap)}",
                megabytes(peak),
                peak < cap and not own.restarts,
            ),
            Check(
                f"{name}'s loss against memory, {small:,} rows",
                "within 0.5%",
                f"{excess:+.2%}",
                excess <= 0.005,
            ),
        ]
    header = ["Model", "Fit", "Passes", "Client's peak", "Workers' peak", "Predicting every row"]
    page = f"""
## The self-tuning models

With their defaults, on the same cluster and columns. The targets are a class, a number and an
angle, which depend on two curves, a pair of columns and a triple. One run on {large:,} rows:

{table(header, large_rows)}

Log loss, squared error and mean arc on {FILE_ROWS:,} new rows, after training on {small:,}:

{table(["Model", "On the cluster", "In memory", "Difference"], small_rows)}
"""
    return Report(page, checks)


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
