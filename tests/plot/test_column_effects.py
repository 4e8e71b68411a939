import io
import math

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from circlearn import (
    AngleRegressor,
    DirectionalClassifier,
    DirectionalLogisticRegression,
    DirectionalRegressor,
    DirectionalSVC,
    VonMisesNB,
    plot,
)
from circlearn.effects import effect_curves
from mixed_table import PERIODS, TERMS, mixed_table


@pytest.fixture(autouse=True)
def _no_screen():
    matplotlib.use("agg")
    yield
    pyplot.close("all")


def marks(ax):
    return [label.get_text() for label in ax.get_xticklabels()]


def key(ax):
    return [text.get_text() for text in (ax.get_legend() or ax.figure.legends[0]).get_texts()]


def test_each_column_is_drawn_on_its_own_dial():
    X, y = mixed_table()
    model = DirectionalLogisticRegression(PERIODS).fit(X, y)
    axes = plot.effects(model, X, list(X))
    assert [ax.get_title() for ax in axes] == TERMS
    wind, day, year, level, site = axes
    assert [marks(ax)[2] for ax in (wind, day, year, site)] == ["E", "06:00", "Mar", "c"]
    curves = effect_curves(model, X)
    assert_allclose(level.lines[-1].get_xydata().T, [curves[3].values, curves[3].effect[:, 0]])
    assert_allclose([bar.get_height() for bar in site.patches], curves[4].effect[:, 0])
    assert key(wind) == ["towards c01", "towards c00", "share of rows"]

    # The wind favours c01 most from the east, so on screen its curve reaches furthest to the right.
    points = wind.lines[0].get_xydata()
    centre = wind.transAxes.transform([0.5, 0.5])
    right, up = wind.transData.transform(points[points[:, 1].argmax()]) - centre
    assert right > 4 * abs(up)
    right, up = wind.transData.transform(points[0]) - centre
    assert up > 100 * abs(right)


@pytest.mark.parametrize(
    ("period", "dials", "expected"),
    [
        (360, None, ["0°", "45°"]),
        (360, {"x0": "compass"}, ["N", "NE"]),
        (math.tau, None, ["0", "π/2"]),
        (180, None, ["0", "15"]),
        (7, None, ["0", "1"]),
        (365, None, ["Jan", "Feb"]),
        (24, {"x0": "numbers"}, ["0", "2"]),
    ],
)
def test_marks_are_in_the_user_s_units(period, dials, expected):
    X = np.linspace(0, period, 20)[:, None]
    (ax,) = plot.effects(VonMisesNB(period).fit(X, np.arange(20) // 10), X, dials=dials)
    assert marks(ax)[:2] == expected


def test_many_classes_columns_and_categories_are_thinned():
    X, y = mixed_table(12, rows=600)
    noise = np.random.default_rng(1).normal(size=(600, 10))
    X = X.join(pd.DataFrame(noise).add_prefix("n")).assign(site=pd.Categorical(np.arange(600) % 40))
    model = DirectionalLogisticRegression(PERIODS).fit(X, y)
    axes = {ax.get_title(): ax for ax in plot.effects(model, X)}
    assert (len(axes), len(key(axes["wind"])), len(marks(axes["site"]))) == (12, 8, 15)
    title = axes["level"].figure.get_suptitle()
    assert "12 strongest of 15 columns" in title
    assert "7 most affected of 12 classes" in title
    (ax,) = plot.effects(model, X, "level", classes=["c11", "c00"])
    assert key(ax)[:2] == ["c11", "c00"]
    rising, falling = (np.diff(line.get_ydata()) for line in ax.lines[1:])
    assert rising.min() > 0 > falling.max()


def test_names_are_drawn_as_typed():
    X, y = mixed_table(3)
    X = X[["wind", "site"]].assign(hour=np.arange(300) % 24, flat=1.0, blank=np.nan)
    X = X.rename(columns={"wind": "$x_1$"})
    X["site"] = X["site"].cat.rename_categories({"a": r"$\bad{$"})
    y = np.array(["50%", "_low", "$a$"])[np.unique(y, return_inverse=True)[1]]
    model = DirectionalSVC({"$x_1$": 360, "hour": 24}, kernel="joint_laplace").fit(X, y)
    figure = pyplot.figure()
    left, right = figure.subfigures(1, 2)
    plot.effects(model, X, figure=left, share_scale=False, n_samples=5)
    plot.decision_map(model, X, y, ax=right.add_subplot(), n_samples=2, n_points=9)
    picture = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(picture, format="svg")
    for text in ("$x_1$", "50%", "_low", "$a$"):
        assert picture.getvalue().count(f">{text}<") == 2
    assert r">$\bad{$<" in picture.getvalue()
    assert "Partial dependence" in picture.getvalue()


def test_the_map_s_boundary_is_where_the_score_is_zero():
    X = np.random.default_rng(0).uniform([-180, 0], [180, 24], (200, 2))
    y = np.cos(np.radians(X[:, 0])) + np.sin(X[:, 1] * np.pi / 12) > 0
    model = DirectionalSVC([360, 24], kernel="joint_von_mises").fit(X, y)
    ax = plot.decision_map(model, X, y)
    _, boundary, dots = ax.collections
    assert_allclose(model.decision_function(boundary.get_paths()[0].vertices), 0, atol=0.01)
    assert_allclose(np.sort(dots.get_offsets(), axis=0), np.sort(X, axis=0), atol=1e-6)
    assert (ax.get_xlim(), ax.get_ylim()) == ((-180, 180), (0, 24))
    assert ax.child_axes[0].get_ylabel().split() == ["False", "←", "score", "→", "True"]
    assert {"-180°", "0°", "180°"} < set(marks(ax))


def test_refusals():
    X, y = mixed_table(3, rows=40)
    model = VonMisesNB(PERIODS).fit(X, y)
    with pytest.raises(ValueError, match=r"classes must be among.*'c9'"):
        plot.effects(model, X, classes="c9")
    with pytest.raises(ValueError, match=r"dials\['wind'\].*'rose'"):
        plot.effects(model, X, dials={"wind": "rose"})
    with pytest.raises(ValueError, match="keys among"):
        plot.effects(model, X, dials={"level": "clock"})
    with pytest.raises(ValueError, match="y has 39 labels"):
        plot.decision_map(model, X, y[1:], "time", n_points=3)
    assert not pyplot.get_fignums()


def test_a_pipeline_is_drawn_on_the_columns_of_its_last_step():
    X, y = mixed_table()
    rename = FunctionTransformer(lambda X: X[["gust", "time"]].rename(columns={"gust": "wind"}))
    X = X.rename(columns={"wind": "gust"})
    model = make_pipeline(rename, VonMisesNB({"wind": 360, "time": "day"})).fit(X, y)
    assert [ax.get_title() for ax in plot.effects(model, X)] == ["wind", "time_day"]
    assert plot.decision_map(model, X, y, n_points=5).get_xlabel() == "wind"


def test_the_strongest_column_comes_first_and_flattens_no_other():
    X = np.random.default_rng(0).uniform(0, 360, (2000, 3))
    y = np.cos(np.radians(X)) @ [1, 10, 0]
    model = DirectionalRegressor(360, interactions=None).fit(X, y)
    axes = plot.effects(model, X)
    assert [ax.get_title() for ax in axes] == ["x1", "x0", "x2"]
    strong, weak, idle = (np.ptp(ax.lines[0].get_ydata()) / np.ptp(ax.get_ylim()) for ax in axes)
    assert min(strong, weak) > 0.7 > 0.1 > idle
    assert key(axes[0]) == ["higher", "lower", "90% band", "share of rows"]
    assert len({ax.get_ylim() for ax in plot.effects(model, X, share_scale=True)}) == 1


def test_a_wide_joint_model_shows_its_strong_columns():
    X = np.random.default_rng(0).normal(size=(300, 30))
    model = DirectionalSVC(kernel="joint_laplace").fit(X, 2 * X[:, 29] + X[:, 7] > 0)
    axes = plot.effects(model, X, n_samples=20)
    assert [ax.get_title() for ax in axes[:2]] == ["x29", "x7"]
    assert "12 strongest of 30 columns" in axes[0].figure.get_suptitle()


@pytest.mark.parametrize(("name", "start"), [("phi_prev", 0), ("chi1", 0), ("twist", -180)])
def test_dihedrals_are_signed(name, start):
    X = pd.DataFrame({name: np.linspace(0, 359, 40) + start, "graphite": np.linspace(0, 359, 40)})
    model = VonMisesNB(360).fit(X, np.arange(40) // 20)
    signed, plain = plot.effects(model, X, list(X))
    assert (marks(signed)[4:6], marks(plain)[4:6]) == (["±180°", "-135°"], ["180°", "225°"])
    ax = plot.surface(model, X)
    assert (ax.get_xlim(), ax.get_ylim()) == ((-180, 180), (0, 360))


@pytest.mark.parametrize("order", [1, -1])
def test_a_polar_map_peaks_at_the_source_and_is_blank_without_data(order):
    X = pd.DataFrame(
        np.random.default_rng(0).uniform(0, [270, 10], (1500, 2)), columns=["wind", "speed"]
    )
    model = DirectionalRegressor({"wind": 360}).fit(X, X["speed"] * np.sin(np.radians(X["wind"])))
    ax = plot.surface(model, X, list(X)[::order])
    assert (ax.name, marks(ax)[2], ax.child_axes[0].get_ylabel()) == ("polar", "E", "Prediction")
    paths = ax.collections[0].get_paths()
    assert_allclose(paths[-1].vertices.mean(axis=0), [np.pi / 2, 9.7], atol=0.3)
    angles = np.degrees(np.concatenate([path.vertices[:, 0] for path in paths]))
    assert not ((angles > 295) & (angles < 335)).any()
    with pytest.raises(TypeError, match=r"plot\.surface"):
        plot.decision_map(model, X)


@pytest.mark.parametrize("target", ["number", "angle", 2, 3])
def test_every_kind_of_model_and_column_is_drawn(target):
    X, y = mixed_table(3 if target == 3 else 2, rows=400)
    X = X.assign(flat=1.0, blank=np.nan)
    estimator = {"number": DirectionalRegressor, "angle": AngleRegressor}.get(target)
    y = X["wind"].fillna(0) if estimator else y
    pairs = [("wind", "site"), ("level", "time_day")]
    model = (estimator or DirectionalClassifier)(PERIODS, interactions=pairs).fit(X, y)
    axes = plot.effects(model, X, n_points=9)
    assert {ax.get_title() for ax in axes} == {
        *TERMS,
        "flat",
        "blank",
        "wind × site",
        "time_day × level",
    }
    assert "90% band" in key(axes[0])
    for columns in [*pairs, ("site", "flat"), ("blank", "level")]:
        ax = plot.surface(model, X, columns, n_points=7)
        assert (ax.get_xlabel(), ax.get_ylabel()) == columns
        assert len(ax.child_axes) == (target != 3)  # a colour bar, or else a legend
        ax.figure.canvas.draw()
    with pytest.raises(ValueError, match="Polar axes need"):
        plot.surface(model, X, pairs[0], ax=pyplot.figure().add_subplot(projection="polar"))


@pytest.mark.parametrize("pattern", ["Customer segment {}", "Customers in {} of the north"])
def test_long_categories_keep_labels_of_their_own(pattern):
    X = pd.DataFrame({"kind": [pattern.format(letter) for letter in "AB" * 20]})
    (ax,) = np.ravel(plot.effects(DirectionalSVC().fit(X, np.arange(40) % 2), X))
    texts = {label.get_text() for label in ax.get_xticklabels() + ax.get_yticklabels()}
    assert len([text for text in texts if text.startswith("Customer")]) == 2
