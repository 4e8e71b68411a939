"""Saved models open in another process, on any instruction set, and in later releases."""

import io
import pickle
import platform
from functools import cache, partial

import joblib
import numpy as np
import pytest
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import circlearn
from circlearn import _core
from circlearn.base import estimator
from estimators import ALL, SELF_TUNING, UNTRAINABLE, each
from make_saved_models import FOLDER, KINDS, all_outputs, example_rows, fit_example
from processes import in_fresh_process

PUBLIC = [f"circlearn.{name}" for name in circlearn.__all__]
TOOLS = {
    "pickle": (
        lambda model, path: path.write_bytes(pickle.dumps(model)),
        lambda path: pickle.loads(path.read_bytes()),
    ),
    "joblib": (joblib.dump, joblib.load),
    "mapped": (joblib.dump, lambda path: joblib.load(path, mmap_mode="r")),
    "skops": (skops.io.dump, lambda path: skops.io.load(path, trusted=PUBLIC)),
}
example = cache(fit_example)
# The kept models come from x86-64. Other processors round FourierGMLVQ's statistics differently.
SINGLE_PRECISION = SELF_TUNING + ["fourier_gmlvq"] * (platform.machine() not in ("x86_64", "AMD64"))


def assert_same_outputs(found, expected, case):
    assert found.keys() >= expected.keys()
    for method, values in expected.items():
        if case.partition(".")[0] in SINGLE_PRECISION:
            is_number = values.dtype.kind == "f"
            compare = partial(assert_allclose, atol=1e-4) if is_number else assert_array_equal
            compare(found[method], values, err_msg=case)
        elif method == "predict":
            assert_array_equal(found[method], values, err_msg=case)
        else:
            assert_allclose(found[method], values, rtol=1e-7, atol=1e-7, err_msg=case)


def open_and_predict(files):
    found = {path: all_outputs(TOOLS[tool][1](path), rows) for path, (tool, rows) in files.items()}
    return _core.LEVEL, found


@pytest.mark.parametrize("level", _core.LEVELS)
def test_round_trips_through_a_fresh_process(level, tmp_path):
    files, expected = {}, {}
    for name in set(KINDS) - set(UNTRAINABLE):
        model, rows = example(name)
        for tool, (save, _) in TOOLS.items():
            path = tmp_path / f"{name}.{tool}"
            save(model, path)
            files[path] = tool, rows
        expected[name] = all_outputs(model, rows)
    loaded, found = in_fresh_process(open_and_predict, files, CIRCLEARN_ISA=level)
    assert loaded == level
    for path in files:
        assert_same_outputs(found[path], expected[path.stem], path.name)


@each(ALL)
def test_a_pickle_names_only_public_classes_and_numpy(name):
    class Recorder(pickle.Unpickler):
        def find_class(self, module, name):
            named.add(f"{module}.{name}")
            return super().find_class(module, name)

    named, (model, rows) = set(), example(name)
    all_outputs(model, rows)  # so that anything cached on first use is there
    Recorder(io.BytesIO(pickle.dumps(model))).load()
    assert f"circlearn.{type(model).__name__}" in named
    assert {full.partition(".")[0] for full in named - set(PUBLIC)} <= {"numpy", "builtins"}


@each(ALL)
@pytest.mark.parametrize("tool", ["pickle", "joblib", "skops"])
def test_a_newer_format_is_refused(name, tool, tmp_path, monkeypatch):
    save, load = TOOLS[tool]
    model, newer = example(name)[0], estimator.FORMAT + 1
    with monkeypatch.context() as later_release:
        later_release.setattr(estimator, "FORMAT", newer)
        save(model, tmp_path / "model")
    with pytest.raises(ValueError, match=f"saved in format {newer}.*Upgrade circlearn"):
        load(tmp_path / "model")


def test_a_model_of_each_kind_is_kept_in_the_present_format():
    kept = {path.stem for path in FOLDER.glob(f"format_{estimator.FORMAT}/*.pkl")}
    assert kept == set(KINDS), "run tests/make_saved_models.py"


each_kept_model = pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*/*.pkl")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)


@each_kept_model
def test_kept_models_still_open_and_give_what_they_gave(path):
    model, rows, expected = pickle.loads(path.read_bytes())
    assert all(np.size(values) for values in expected.values())
    assert_same_outputs(all_outputs(model, rows), expected, path.name)


@each_kept_model
def test_kept_models_are_whole_and_can_be_saved_cloned_and_refitted(path):
    model, rows, expected = pickle.loads(path.read_bytes())
    assert_same_outputs(all_outputs(pickle.loads(pickle.dumps(model)), rows), expected, path.name)
    twin = clone(model)
    if path.stem in UNTRAINABLE:
        return
    X, y = example_rows(path.stem)
    assert vars(model).keys() == vars(twin.fit(X, y)).keys()
    assert_same_outputs(all_outputs(model.fit(X, y), rows), all_outputs(twin, rows), path.name)
