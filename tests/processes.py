"""Runs a test's code in a fresh interpreter."""

import inspect
import os
import pickle
import subprocess
import sys
from pathlib import Path

_MAIN = """
import pickle, runpy, sys
path, name, arguments = pickle.load(sys.stdin.buffer)
answer, sys.stdout = sys.stdout.buffer, sys.stderr
pickle.dump(runpy.run_path(path)[name](*arguments), answer)
"""


def run_python(code, given=b"", **variables):
    """What the code prints. The time limit only keeps a hang from stalling the whole run."""
    paths = [str(Path(__file__).parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    done = subprocess.run(
        [sys.executable, "-c", code],
        input=given,
        capture_output=True,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(paths), **variables},
        timeout=600,
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout


def in_fresh_process(function, *arguments, **variables):
    """The result of a module-level function, under these environment variables."""
    task = pickle.dumps((inspect.getfile(function), function.__name__, arguments))
    return pickle.loads(run_python(_MAIN, task, **variables))
