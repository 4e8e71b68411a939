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
        drawn, own = [line.get_ydata() for line in ax.lines], X[y == label]
        nearest = own[model.class_distances(own)[:, label].argmin()]
        np.testing.assert_array_equal(drawn, [*own, nearest, model.time_prototypes_[label]])


@pytest.mark.parametrize("domain", ["spectrum", "coefficients"])
def test_spectra_are_drawn_in_hertz(domain):
    X, y = waves(30)
    model = FourierGMLVQ(sampling_rate=640, shift_invariant=True).fit(X, y)
    for label, ax in enumerate(plot.prototypes(model, X, y, domain=domain)):
        assert (ax.get_xlabel(), ax.get_ylim()[0]) == ("Frequency (Hz)", 0)
        hertz, first = ax.lines[0].get_data()
        np.testing.assert_allclose(first, np.abs(np.fft.fft(X[label]))[(hertz / 10).astype(int)])
        assert hertz[ax.lines[-1].get_ydata().argmax()] == (30, 50, 80)[label]
    assert plot.prototypes(model)[0].lines[0].get_xdata()[32] == 0.05


def test_series_of_unequal_length_are_drawn_as_the_model_sees_them():
    X, y = waves(30)
    X = [series[: 64 - row] for row, series in enumerate(X)]
    model = FourierGMLVQ(sampling_rate=640).fit(X, y)
    ax = plot.prototypes(model, X, y)[1]
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), model.align(X)[1])
    assert ax.get_xlabel() == "Time step"


def test_the_shares_of_blocks_and_channels_add_up():
    X, y = waves(60)
    model = FourierGMLVQ().fit(np.stack([waves(60, seed=1)[0][y.argsort()], X], axis=1), y)
    ax = plot.relevances(model)
    noise, signal = ([bar.get_width() for bar in bars] for bars in ax.containers)
    assert sum(noise) + sum(signal) == pytest.approx(1)
    assert sum(signal) > 0.8
    assert [text.get_text() for text in ax.get_yticklabels()] == list(model.block_features_)
    assert sum(ax.lines[0].get_xdata()) == pytest.approx(1)


@pytest.mark.parametrize("relevance", ["full", "diagonal", "local"])
def test_the_matrix_and_its_eigenvalues(relevance):
    model = GMLVQ(relevance=relevance).fit(*blobs())
    matrix = model.relevance_matrix_.reshape(-1, 6, 6).mean(axis=0)
    np.testing.assert_allclose(plot.relevances(model, "matrix").images[0].get_array(), matrix)
    heights = [bar.get_height() for bar in plot.relevances(model, "eigenvalues").patches]
    np.testing.assert_allclose(heights, np.linalg.eigvalsh(matrix)[::-1], atol=1e-12)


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
    coefficients, magnitudes = plot.relevances(model, "frequency").lines
    np.testing.assert_array_equal(coefficients.get_ydata(), model.frequency_relevances_)
    np.testing.assert_array_equal(magnitudes.get_ydata(), model.magnitude_relevances_)
    share = model.frequency_relevances_.sum()
    assert f"Coefficients only: {share:.0%}" in plot.relevances(model, "time").get_title()
    for domain in ("time", "frequency", "features", "eigenvalues"):
        assert plot.relevances(model, domain).get_ylim()[0] == 0
    assert plot.relevances(model, "matrix").images[0].get_array().shape == (len(model.scale_),) * 2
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


def test_rows_labelled_by_bins_are_drawn():
    X = np.random.default_rng(0).normal(size=(60, 3))
    y = pd.cut(X[:, 0], [-9, 0, 9])
    model, counts = GMLVQ(max_iter=5).fit(X, y), []
    for labels in (y, y.astype(str)):
        counts.append(as_svg(plot.projection(model, X, labels)).count("<use"))
    assert counts[0] == counts[1] > 60
