"""Successive halving: all candidates on a sample of each fold, then the best on more rows."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from scipy.stats import rankdata

from ..base import Floats, Job, job_part
from .directional import DirectionalSVC
from .search_folds import Data, Split, read_fold
from .search_grid import Grid
from .search_trials import Brake, Outcome, Scorer, run_trial

MAX_SEARCH_ROWS = 32_000

_GROWTH = 4  # of the rows, from one round to the next
_MOST_ROUNDS = 3
_FEWEST_ROWS = 400
_FEWEST_TEST_ROWS = 2000
_FINALISTS = 4
# Close enough to the optimum to tell which candidates deserve more rows.
_SCREENING_TOL = 0.05
# A sample says little unless it has this many rows outside its largest class.
_FEWEST_MINORITY_ROWS = 200


class Search(NamedTuple):
    data: Data
    splits: list[Split | None]
    grid: Grid
    shared: dict[str, Any]  # the parameters that all candidates have in common
    scorer: Scorer | None


class Standings(NamedTuple):
    """Each candidate's results in the last round that it reached."""

    outcomes: Floats  # the fields of Outcome, by candidates, by splits
    rounds: NDArray[np.int64]
    rows: NDArray[np.int64]


def plan_rounds(search: Search, exhaustive: bool) -> list[int | None]:
    """The most training rows of a fold in each round. None is all of them, and all test rows."""
    if exhaustive:
        return [None]
    rows = max(len(split.train) for split in search.splits if split)
    sizes = np.bincount(search.data.labels[search.data.used])
    minority_share = 1 - sizes.max() / sizes.sum()
    fewest = max(_FEWEST_ROWS, math.ceil(_FEWEST_MINORITY_ROWS / minority_share))
    last = min(rows, max(MAX_SEARCH_ROWS, min(fewest, _GROWTH * MAX_SEARCH_ROWS)))
    plan: list[int | None] = [None if last == rows else last]
    size = last
    while len(plan) < _MOST_ROUNDS and size >= 2 * fewest and search.grid.size > 2 * _FINALISTS:
        size = max(size // _GROWTH, fewest)
        plan.insert(0, size)
    return plan


def run_rounds(search: Search, plan: list[int | None], job: Job) -> Standings:
    count = search.grid.size
    standings = Standings(
        np.full((len(Outcome._fields), count, len(search.splits)), np.nan),
        np.zeros(count, dtype=np.int64),
        np.zeros(count, dtype=np.int64),
    )
    most_rows = max(len(split.train) for split in search.splits if split)
    candidates = list(range(count))
    for number, rows in enumerate(plan):
        if number:
            quota = round(count * (_FINALISTS / count) ** (number / (len(plan) - 1)))
            candidates = _survivors(search.grid, standings, quota)
        # On the earlier, small samples the exact kernel costs less than its landmarks would.
        screening = {"n_landmarks": None, "tol": max(search.shared["tol"], _SCREENING_TOL)}
        changes = screening if number + 1 < len(plan) else {}
        part = job_part(job, number / len(plan), (number + 1) / len(plan))
        _run_round(search, candidates, rows, changes, standings.outcomes, part)
        standings.rounds[candidates], standings.rows[candidates] = number, rows or most_rows
        if np.isnan(standings.outcomes[0, candidates]).all():
            raise ValueError(
                "scoring gave NaN for every candidate on every split. If it needs all classes "
                "among the held-out rows, use a stratified cv with larger folds."
            )
    return standings


def _run_round(
    search: Search,
    candidates: list[int],
    rows: int | None,
    changes: dict[str, Any],
    outcomes: Floats,
    job: Job,
) -> None:
    grid = search.grid
    paths = [list(path) for _, path in itertools.groupby(candidates, lambda at: at // len(grid.Cs))]
    splits = {number: split for number, split in enumerate(search.splits) if split}
    slots = list(itertools.product(splits, paths))
    workers, brake = min(job.threads, len(slots)), Brake()
    threads = job.threads // workers

    def tasks() -> Iterator[Any]:
        """Lazy, so that only a few folds are in memory at once."""
        for split in splits.values():
            if rows is not None:
                split = Split(split.train[:rows], split.test[: max(rows, _FEWEST_TEST_ROWS)])
            template = DirectionalSVC(**search.shared)
            fold = read_fold(search.data, split, template, search.scorer is not None)
            for path in paths:
                params = search.shared | grid.params(path[0]) | changes
                Cs = [grid.params(candidate)["C"] for candidate in path]
                yield delayed(run_trial)(fold, params, Cs, search.scorer, threads, brake)

    # The solvers release the GIL, so threads suffice unless the user has chosen a back end.
    parallel = Parallel(workers, prefer="threads", return_as="generator")
    try:
        for done, (results, (number, path)) in enumerate(
            zip(parallel(tasks()), slots, strict=True)
        ):
            outcomes[:, path, number] = np.transpose(results)
            if job.report:
                job.report((done + 1) / len(slots))
    finally:
        brake.pull()


def _survivors(grid: Grid, standings: Standings, quota: int) -> list[int]:
    order = np.argsort(rank(standings), kind="stable").tolist()
    kept = order[:quota]
    leader = order[0]
    # Good models lie along a ridge on which a wider kernel takes a larger C.
    kept.append(grid.neighbour(leader, kappa=-1, C=1))
    if "n_landmarks" in grid.params(leader):
        # Landmarks may yet lose more than the kernel gains, so an exact rival stays in.
        kept += [at for at in order if "n_landmarks" not in grid.params(at)][:1]
    else:
        # More rows favour a more flexible model.
        kept += [grid.neighbour(leader, kappa=1), grid.neighbour(leader, C=1)]
    return sorted(set(kept))


def _scored(standings: Standings) -> Floats:
    """The outcomes without the splits that no finalist could be scored on."""
    finalists = standings.outcomes[0, standings.rounds == standings.rounds.max()]
    return np.asarray(standings.outcomes[:, :, ~np.isnan(finalists).all(axis=0)])


def rank(standings: Standings) -> NDArray[np.int32]:
    """From 1: by the round reached, then by mean score. Ties share a rank."""
    means = np.nan_to_num(_scored(standings)[0].mean(axis=1), nan=-np.inf, neginf=-np.inf)
    merit = standings.rounds * len(means) + rankdata(means, method="dense")
    return np.asarray(rankdata(-merit, method="min"), dtype=np.int32)


def tabulate(grid: Grid, standings: Standings) -> dict[str, Any]:
    """`cv_results_`, with `GridSearchCV`'s keys."""
    params = [grid.params(candidate) for candidate in range(grid.size)]
    results: dict[str, Any] = {"params": params}
    for name in dict.fromkeys(itertools.chain.from_iterable(params)):
        results[f"param_{name}"] = np.array([each.get(name) for each in params], dtype=object)
    for number, scores in enumerate(standings.outcomes[0].T):
        results[f"split{number}_test_score"] = scores.copy()
    *measures, converged = _scored(standings)
    with np.errstate(invalid="ignore"):
        for name, values in zip(("test_score", "fit_time", "score_time"), measures, strict=True):
            results[f"mean_{name}"], results[f"std_{name}"] = values.mean(1), values.std(1)
    return results | {
        "rank_test_score": rank(standings),
        "iter": standings.rounds,
        "n_resources": standings.rows,
        "converged": converged.all(axis=1),
    }
