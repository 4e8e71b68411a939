"""Peers that need their own Python environment, named by `<PACKAGE>_PYTHON`."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from . import series_worker
from .series import SeriesSplit

# A library's threads spin for a while after its work, and would slow whatever is timed next.
_SETTLING_SECONDS = 0.15


class Peer(NamedTuple):
    name: str
    requests: IO[str]
    answers: IO[str]
    arrays: Path

    def measure(self, split: SeriesSplit, options: dict[str, Any]) -> dict[str, float]:
        np.savez(self.arrays, **{part: getattr(split, part) for part in SeriesSplit._fields[1:]})
        request = {"arrays": os.fspath(self.arrays), "options": options}
        print(json.dumps(request), file=self.requests, flush=True)
        return dict(_read_answer(self.answers))

    def race(
        self, split: SeriesSplit, options: dict[str, Any], model: Any
    ) -> tuple[dict[str, float], dict[str, float]]:
        """The measurements of the peer with these options, and then those of our model."""
        theirs = self.measure(split, options)
        time.sleep(_SETTLING_SECONDS)
        return theirs, series_worker.measure(model, *split[1:])


def absent(package: str) -> str:
    return (
        f"{package} was not timed: set `{package.upper()}_PYTHON` to the interpreter of an "
        "environment that has it."
    )


@contextmanager
def start_peer(package: str) -> Iterator[Peer | None]:
    interpreter = os.environ.get(f"{package.upper()}_PYTHON")
    if not interpreter:
        yield None
        return
    command = [interpreter, "-I", series_worker.__file__, package]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as worker,
    ):
        assert worker.stdin is not None
        assert worker.stdout is not None
        name = f"{package} {_read_answer(worker.stdout)}"
        yield Peer(name, worker.stdin, worker.stdout, Path(folder) / "split.npz")


def _read_answer(answers: IO[str]) -> Any:
    if not (line := answers.readline()):
        raise RuntimeError("The peer stopped; its error is above.")
    return json.loads(line)
