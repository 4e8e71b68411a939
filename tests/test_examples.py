"""The scripts in examples/ and `python -m circlearn` run, and show what they are meant to."""

import re
import runpy
from pathlib import Path

import matplotlib
import pytest
from matplotlib import pyplot

from processes import run_python

FOLDER = Path(__file__).parents[1] / "examples"
# What must hold among each script's variables.
CLAIMS = {
    "dihedral_angles": lambda v: v["accuracy"] > 0.9 and set(v["across_the_edge"]) == {"sheet"},
    "fog_alarm": lambda v: v["recall"] > 0.5 and v["precision"] > 0.4,
    "power_demand": lambda v: v["error"] < 0.5 * v["last_week_error"],
    "wind_forecast": lambda v: v["error"] < v["no_change_error"] and 0.7 < v["coverage"] < 0.9,
}
WITHOUT_EXTRAS = """
import runpy, sys
sys.modules["matplotlib"] = None
runpy.run_module("circlearn", run_name="__main__")
"""


@pytest.mark.parametrize("script", sorted(FOLDER.glob("*.py")), ids=lambda script: script.stem)
def test_a_script_bears_out_its_claim_and_draws_a_picture(script, monkeypatch):
    matplotlib.use("agg")
    pyplot.close("all")
    monkeypatch.setattr(pyplot, "show", lambda: pyplot.gcf().canvas.draw())
    assert CLAIMS[script.stem](runpy.run_path(str(script)))
    assert len(pyplot.get_fignums()) == 1
    pyplot.close("all")


def test_the_packages_own_example_needs_no_matplotlib_and_shows_that_the_models_help():
    printed = run_python(WITHOUT_EXTRAS).decode()
    scores = [float(score) for score in re.findall(r"  ([\d.]+)%?\r?$", printed, re.MULTILINE)]
    plain, periodic, tuned, usual_speed, speed, usual_direction, direction = scores
    assert plain + 2 < periodic < tuned
    assert speed < usual_speed
    assert direction < usual_direction
