"""Successive halving: all candidates on a sample of each fold, then the best on more rows."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.parallel import Parallel, delayed

from ..base import Floats, Job, job_part
from ..base.tasks import CancelFlag
from ..svm.directional import DirectionalSVC
from .folds import Data, Split, read_fold
from .grid import Grid, Parameters
from .results import Standings, rank
from .scoring import Scoring
from .trials import Outcome, Trial, run_trial

MAX_SEARCH_ROWS = 32_000

_GROWTH = 4  # of the rows, from one round to the next
_MOST_ROUNDS = 3
_FEWEST_ROWS = 400
# joblib looks for results every 10 ms, so a round with fewer cells than this is quicker without it.
_BRIEF_ROUND = 100_000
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
    shared: Parameters  # the parameters that all candidates have in common
    scorer: Scoring | None
    by_rank: bool  # as in `default_score`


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
        screening: Parameters = {
            "n_landmarks": None,
            "tol": max(search.shared["tol"], _SCREENING_TOL),
        }
        changes = screening if number + 1 < len(plan) else Parameters()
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
    changes: Parameters,
    outcomes: Floats,
    job: Job,
) -> None:
    grid = search.grid
    paths = [list(path) for _, path in itertools.groupby(candidates, lambda at: at // len(grid.Cs))]
    splits = {number: split for number, split in enumerate(search.splits) if split}
    slots = list(itertools.product(splits, paths))
    cells = (rows or search.data.cells.rows) * (search.data.cells.width + 10)
    is_brief = cells * len(candidates) * len(splits) < _BRIEF_ROUND
    workers, flag = 1 if is_brief else min(job.threads, len(slots)), CancelFlag()
    threads = job.threads // workers

    def tasks() -> Iterator[Any]:
        """Lazy, so that only a few folds are in memory at once."""
        template, started = DirectionalSVC(**search.shared), itertools.count()
        for whole in splits.values():
            split = whole
            if rows is not None:
                split = Split(whole.train[:rows], whole.test[: max(rows, _FEWEST_TEST_ROWS)])
            inflation = len(whole.train) / len(split.train)
            fold = read_fold(search.data, split, template, inflation, search.scorer is not None)
            for path in paths:
                params = search.shared | grid.paths[path[0] // len(grid.Cs)] | changes
                Cs = [grid.params(candidate)["C"] for candidate in path]
                trial = Trial(params, Cs, search.scorer, search.by_rank)
                # Not every back end gives results as they come, but all take tasks as they go.
                if job.report:
                    job.report(next(started) / len(slots))
                yield delayed(run_trial)(fold, trial, threads, flag)

    try:
        # The solvers release the GIL, so threads suffice unless the user has chosen a back end.
        results = Parallel(workers, prefer="threads")(tasks())
    finally:
        flag.cancel()
    for found, (number, path) in zip(results, slots, strict=True):
        outcomes[:, path, number] = np.transpose(found)


def _survivors(grid: Grid, standings: Standings, quota: int) -> list[int]:
    order = np.argsort(rank(standings), kind="stable").tolist()
    kept = order[:quota]
    leader = order[0]
    # Learned widths gain the most from more rows, so the best of them takes the last place.
    learned = [at for at in order if grid.params(at).get("kappa") == "learn"][:1]
    if learned and learned[0] not in kept:
        kept[-1:] = learned
    # Good models lie along a ridge on which a wider kernel takes a larger C.
    kept.append(grid.neighbour(leader, kappa=-1, C=1))
    if "n_landmarks" in grid.params(leader):
        # Landmarks may yet lose more than the kernel gains, so an exact rival stays in.
        kept += [at for at in order if "n_landmarks" not in grid.params(at)][:1]
    else:
        # More rows favour a more flexible model.
        kept += [grid.neighbour(leader, kappa=1), grid.neighbour(leader, C=1)]
    return sorted(set(kept))
