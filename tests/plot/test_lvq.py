import io
import subprocess
import sys

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from scipy.spatial.distance import pdist
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

from circlearn import GLVQ, GMLVQ, ChebyshevTransformer, FourierGMLVQ, VonMisesNB, plot
from lvq_cases import blobs, waves


@pytest.fixture(autouse=True)
def figures_without_a_screen():
    matplotlib.use("agg")
    yield
    pyplot.close("all")


def as_svg(ax):
    picture = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(picture, format="svg")
    return picture.getvalue()


def test_prototypes_lie_over_their_own_classs_series():
    X, y = waves(30)
    model = FourierGMLVQ().fit(X, y)
    for label, ax in enumerate(plot.prototypes(model, X, y)):
        drawn = [line.get_ydata() for line in ax.lines]
        np.testing.assert_array_equal(drawn, [*X[y == label], model.time_prototypes_[label]])


def test_a_chosen_class_and_channel_of_complex_series():
    X, y = blobs(18, (2, 16), is_complex=True)
    model = FourierGMLVQ(relevance="local").fit(X, y)
    _, given = pyplot.subplots()
    assert plot.prototypes(model, classes=[2], channel=1, axes=given) == [given]
    shape = model.time_prototypes_[2, 1]
    np.testing.assert_array_equal(
        [line.get_ydata() for line in given.lines], [shape.real, shape.imag]
    )
    line = plot.relevances(model, "time", channel=1).lines[0]
    np.testing.assert_allclose(line.get_ydata(), model.time_relevances_[:, 1].mean(axis=0))


def test_relevances_in_each_domain():
    model = FourierGMLVQ().fit(*waves(30, 256))
    coefficients, magnitudes = plot.relevances(model).lines
    np.testing.assert_array_equal(coefficients.get_ydata(), model.frequency_relevances_)
    np.testing.assert_array_equal(magnitudes.get_ydata(), model.magnitude_relevances_)
    assert "Coefficients only" in plot.relevances(model, "time").get_title()
    image = plot.relevances(model, "envelopes").images[0]
    np.testing.assert_array_equal(image.get_array(), model.envelope_relevances_)
    steps = plot.relevances(model, "features").patches[0]
    np.testing.assert_array_equal(steps.get_data().values, model.relevances_)


@pytest.mark.parametrize("model", [GLVQ(), GMLVQ(), FourierGMLVQ(prototypes_per_class=1)], ids=repr)
@pytest.mark.parametrize(("classes", "is_complex"), [(2, True), (3, False)])
def test_the_projection_keeps_the_distances_between_few_prototypes(model, classes, is_complex):
    X, y = blobs(classes=classes, is_complex=is_complex)
    drawn = [dots.get_offsets() for dots in plot.projection(model.fit(X, y), X).collections]
    assert [len(rows) for rows in drawn[::2]] == np.bincount(model.predict(X)).tolist()
    centers = model.transform_prototypes()
    expected = pdist(np.hstack([centers.real, centers.imag]))
    np.testing.assert_allclose(pdist(np.vstack(drawn[1::2])), expected, rtol=1e-5)


def test_learning_curves():
    X, y = blobs(gap=0.5)
    model = GMLVQ().fit(X[:30], y[:30], X_val=X[30:], y_val=y[30:])
    drawn = [line.get_ydata() for ax in plot.learning_curves(model) for line in ax.lines]
    names = ["cost", "validation_cost", "error", "validation_error"]
    np.testing.assert_array_equal(drawn, [model.history_[name] for name in names])


def test_names_are_drawn_as_typed():
    names = ["$x_1$", "50%", r"_$\bad{$"]
    X, y = blobs(shape=(3,))
    X, y = pd.DataFrame(X, columns=names), np.array(names)[y]
    model = GMLVQ().fit(X, y)
    for ax in (
        plot.prototypes(model, X, y)[0],
        plot.relevances(model),
        plot.projection(model, X, y),
    ):
        picture = as_svg(ax)
        assert all(f">{name}</text>" in picture for name in names)


def test_errors_name_the_fault():
    X, y = blobs()
    model = GMLVQ().fit(X, y)
    for call, message in [
        (lambda: plot.relevances(model, "time"), "domain must be one of 'features'"),
        (
            lambda: plot.relevances(FourierGMLVQ(magnitudes=False).fit(X, y), "envelopes"),
            "no envel",
        ),
        (lambda: plot.prototypes(model, X), "one label for each"),
        (lambda: plot.prototypes(model, classes=[7]), r"got \[7\]"),
        (lambda: plot.prototypes(model, channel=1), "channel"),
        (lambda: plot.learning_curves(model, axes=[pyplot.gca()]), "2 panels"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(NotFittedError):
        plot.learning_curves(GMLVQ())


def test_without_matplotlib_a_plot_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match=r"pip install matplotlib"):
        plot.learning_curves(GMLVQ().fit(*blobs()))


def test_importing_does_not_load_matplotlib():
    code = "import sys, circlearn.plot; print('matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_a_pipeline_draws_as_its_last_step_does():
    def marks(model, X):
        axes = [*plot.prototypes(model, X, y), *plot.learning_curves(model)]
        axes += [plot.relevances(model), plot.projection(model, X)]
        parts = [line.get_ydata() for ax in axes for line in ax.lines]
        parts += [path.vertices for path in axes[-2].collections[0].get_paths()]
        parts += [dots.get_offsets() for dots in axes[-1].collections]
        return np.concatenate(parts, axis=None)

    X, y = blobs(30, (20,))
    pipeline = make_pipeline(ChebyshevTransformer(4), GMLVQ()).fit(X, y)
    np.testing.assert_array_equal(marks(pipeline, X), marks(pipeline[1], pipeline[0].transform(X)))


def test_another_kind_of_model_is_told_what_to_pass():
    with pytest.raises(TypeError, match=r"got VonMisesNB.*plot\.effects"):
        plot.relevances(make_pipeline(VonMisesNB()).fit(*blobs()))


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_the_projection_of_many_rows_after_set_output(library):
    X, y = blobs(20_001)
    model = GMLVQ(max_iter=2).fit(X, y)
    expected = plot.projection(model, X, y).collections[0].get_offsets()
    found = plot.projection(model.set_output(transform=library), X, y).collections[0].get_offsets()
    np.testing.assert_array_equal(found, expected)
