"""A table as real features: the cosine and sine of each angle, then the linear columns."""

from .._core import columns as core
from ..base import Floats, Job
from .table import State, Table


def embed(table: Table, harmonics: int = 1, threads: int = 1) -> Floats:
    """Fortran-ordered. An unknown angle gives zeros, the mean over the circle."""
    return core.embed(
        phases=table.phases, linear=table.linear, harmonics=harmonics, job=Job(threads)
    )


def name_features(state: State, harmonics: int = 1) -> list[str]:
    suffixes = ["", *range(2, harmonics + 1)]
    waves = [f"{wave}{suffix}" for suffix in suffixes for wave in ("cos", "sin")]
    periodic = [f"{name}_{wave}" for name in state["phase_name"] for wave in waves]
    return [*periodic, *state["linear_name"]]
