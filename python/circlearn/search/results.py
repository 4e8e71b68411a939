"""What a search has found so far, ranked and as `cv_results_`."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from ..base import Floats
from .grid import Grid


class Standings(NamedTuple):
    """Each candidate's results in the last round that it reached."""

    outcomes: Floats  # the fields of Outcome, by candidates, by splits
    rounds: NDArray[np.int64]
    rows: NDArray[np.int64]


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
