import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from circlearn import (
    AsymmetricKernelSVC,
    DirectionalLogisticRegression,
    DirectionalMLPClassifier,
    DirectionalSVC,
    DirectionalSVCCV,
    PegasosSVC,
    VonMisesNB,
    WaveSVC,
    kernel_matrix,
)
from circlearn.columns import Outputs, TabularEstimator
from circlearn.effects import additive, axes, contributions, decision_surface, effect_curves, probes
from mixed_table import PERIODS, TERMS, mixed_table

SUMMED = [
    *(
        DirectionalSVC(PERIODS, kernel=kernel, linear_kernel=linear)
        for kernel in ("spline", "triangle", "cosine", "von_mises", "laplace")
        for linear in ("dot", "piecewise")
    ),
    DirectionalSVC(PERIODS, kernel="triangle", degree=3, scale="minmax"),
    DirectionalSVC(PERIODS, solver="newton", scale=None, probability=True),
    DirectionalSVCCV(PERIODS, kernels="spline", Cs=1),
    PegasosSVC(PERIODS, n_harmonics=2),
    WaveSVC(PERIODS),
    WaveSVC(PERIODS, wave="asymmetric"),
    AsymmetricKernelSVC(PERIODS),
    DirectionalLogisticRegression(PERIODS),
    VonMisesNB(PERIODS),
]


@pytest.mark.parametrize("model", SUMMED)
def test_contributions_add_up_to_the_decision_function(model):
    X, y = mixed_table()
    model = clone(model).fit(X[:200], y[:200])
    parts = contributions(model, X)
    assert (parts.columns, parts.outputs) == (TERMS, [("c00", "c01")])
    assert_allclose(parts.values.sum(1) + parts.intercept, model.decision_function(X), atol=1e-6)
    gaps = X.isna().to_numpy()[:, [0, 1, 1, 2, 3]]
    assert_allclose(parts.values[gaps], 0, atol=1e-6)


@pytest.mark.parametrize("model", [model for model in SUMMED[-9:] if "CV" not in str(model)])
def test_contributions_for_many_classes_give_the_same_votes(model):
    X, y = mixed_table(4)
    model = clone(model)
    if hasattr(model, "probability"):
        model.set_params(probability=False)
    parts = contributions(model.fit(X, y), X)
    scores = parts.values.sum(axis=1) + parts.intercept
    if parts.outputs != model.classes_.tolist():
        signs = np.array(
            [1.0 * (model.classes_ == b) - (model.classes_ == a) for a, b in parts.outputs]
        )
        votes, confidence = (scores[:, :, None] * signs > 0).sum(axis=1), scores @ signs
        scores = votes + confidence / (3 * (np.abs(confidence) + 1))
    assert_allclose(scores, model.decision_function(X), atol=1e-6)


def test_contributions_add_up_to_libsvm_s_pair_scores():
    X, y = mixed_table(3)
    parts = contributions(DirectionalSVC(PERIODS, C=1, tol=1e-9).fit(X, y), X)
    gram = kernel_matrix(X, periods=PERIODS)
    peer = SVC(kernel="precomputed", tol=1e-9, decision_function_shape="ovo").fit(gram, y)
    assert_allclose(parts.values.sum(1) + parts.intercept, -peer.decision_function(gram), atol=1e-3)


def test_a_curve_is_the_fitted_wave():
    X, y = mixed_table()
    model = DirectionalLogisticRegression(PERIODS).fit(X, y)
    wind, day, year, level, site = effect_curves(model, X)
    cosine, sine = model.coef_[0, :2]
    angles = np.radians(np.arange(361))
    assert_allclose(wind.values, np.arange(361))
    assert_allclose(
        (wind.effect - wind.missing)[:, 0], cosine * np.cos(angles) + sine * np.sin(angles)
    )
    assert (day.kind, day.period, year.kind, year.period) == ("day", 24, "year", 365.25)
    slope = model.coef_[0, 6] / model.columns_["linear_scale"][0]
    assert_allclose(level.effect[:, 0], slope * (level.values - X["level"].mean()), atol=1e-9)
    assert site.values.tolist() == ["a", "b", "c"]
    assert_allclose((site.effect - site.missing)[:, 0], model.coef_[0, 7:])
    assert wind.strength == pytest.approx(np.hypot(cosine, sine) / np.sqrt(2), rel=0.1)


@pytest.mark.parametrize(
    "model",
    [
        DirectionalSVC(PERIODS, linear_kernel="piecewise"),
        DirectionalSVC(PERIODS, kernel="joint_laplace", probability=True),
        DirectionalSVC(PERIODS, kernel="joint_von_mises"),
        DirectionalMLPClassifier(PERIODS, hidden_layer_sizes=8, tol=1, n_iter_no_change=2),
    ],
)
def test_curves_are_the_mean_change_in_the_decision_function(model, monkeypatch):
    if isinstance(model, DirectionalMLPClassifier):
        pytest.importorskip("torch")
    monkeypatch.setattr(probes, "_BLOCK_CELLS", 5000)
    X, y = mixed_table(rows=60)
    model = clone(model).fit(X, y)
    for curve in effect_curves(model, X, ["wind", 2, "site"], n_points=5):
        changed = [X.assign(**{curve.name: value}) for value in [*curve.values, np.nan]]
        expected = [model.decision_function(each) - model.decision_function(X) for each in changed]
        expected = np.mean(expected, axis=1)
        if not curve.exact:  # it is measured from its own mean over the column's values
            column = X[curve.name].dropna()
            if curve.kind == "category":
                own = expected[column.cat.codes]
            else:
                own = np.interp(
                    column % 360 if curve.period else column, curve.values, expected[:-1]
                )
            expected -= (own.sum() + (len(X) - len(own)) * expected[-1]) / len(X)
        assert_allclose([*curve.effect[:, 0], *curve.missing], expected, atol=1e-5)
        assert curve.exact == ("piecewise" in str(model))


@pytest.mark.parametrize("model", [DirectionalSVC(PERIODS), VonMisesNB(PERIODS)])
def test_a_class_s_curve_is_its_mean_lead_over_the_others(model):
    X, y = mixed_table(3)
    model = clone(model).fit(X, y)
    (curve,) = effect_curves(model, X, "wind", n_points=5)
    parts = contributions(model, X[:5].assign(wind=curve.values))
    a, b, c = parts.values[:, 0].T
    first_lead = -(a + b) / 2 if isinstance(model, DirectionalSVC) else a - (b + c) / 2
    assert_allclose(curve.effect[:, 0] - curve.missing[0], first_lead, atol=1e-9)
    assert_allclose(curve.effect.sum(axis=1), 0, atol=1e-9)


def test_densities_count_known_values_only():
    X = pd.DataFrame(
        {
            "wind": ["N", "N", "E", "calm"],
            "level": [0, 1, 2, np.nan],
            "site": pd.Categorical(["a", None, "b", "b"]),
            "blank": np.nan,
        }
    )
    model = DirectionalSVC({"wind": 360}).fit(X, [0, 0, 1, 1])
    for frame in (X, pl.from_pandas(X)):
        wind, level, site, blank = (curve.density for curve in effect_curves(model, frame))
        assert_allclose(wind[:2], [[0, 90], [0.5, 0.25]])
        assert_allclose(level[:2], [[0, 1, 2], [0.25] * 3])
        assert_allclose(site.shares, [0.25, 0.5])
        assert not len(blank.shares)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_surface_of_two_angles_is_the_model_s_prediction(classes):
    X = np.random.default_rng(0).uniform([-180, 0], [180, 24], (200, 2))
    y = ((X[:, 0] / 360 + X[:, 1] / 24) % 1 * classes).astype(int)
    model = DirectionalSVC([360, 24], kernel="joint_von_mises", probability=True).fit(X, y)
    surface = decision_surface(model, X, n_points=9)
    assert_allclose(surface.x.values, np.linspace(-180, 180, 9))
    assert_allclose(np.column_stack([surface.x.rows, surface.y.rows]), X, atol=1e-6)
    grid = np.stack(np.meshgrid(surface.x.values, surface.y.values), axis=-1).reshape(-1, 2)
    assert_allclose(surface.scores.ravel(), model.decision_function(grid).ravel(), atol=1e-6)
    assert_array_equal(surface.predicted.ravel(), model.predict(grid))


def test_the_surface_takes_other_columns_from_the_rows_near_each_point():
    rng = np.random.default_rng(0)
    hours, level = rng.uniform(0, 24, (2, 20_000))
    X = np.column_stack([hours, np.cos(hours * np.pi / 12) + rng.normal(0, 0.3, 20_000), level])
    model = DirectionalLogisticRegression({0: 24}).fit(
        X, X[:, 1] + rng.logistic(0, 0.3, 20_000) > 0
    )
    surface = decision_surface(model, X, [2, 0])
    level, hours = surface.points()
    expected = model.decision_function(np.column_stack([hours, np.cos(hours * np.pi / 12), level]))
    assert np.ptp(expected) > 6
    assert_allclose(surface.scores.ravel(), expected, atol=0.4)


def test_a_narrow_well_keeps_its_class_when_other_angles_follow_it():
    rng = np.random.default_rng(0)
    is_helix = rng.random(4000) < 0.3
    X = np.where(
        is_helix[:, None], rng.normal(-60, 10, (4000, 6)), rng.uniform(-180, 180, (4000, 6))
    )
    surface = decision_surface(VonMisesNB(360).fit(X, is_helix), X, [0, 1])
    well = np.abs(surface.x.values + 60).argmin()
    assert surface.predicted[well, well]
    assert surface.predicted.mean() < 0.05


def test_a_surface_knows_where_the_data_is():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"day": rng.integers(0, 7, 3000), "level": rng.random(3000)})
    X["site"] = np.where(X["level"] < 0.5, "low", "high")
    X = X[X["day"] != 3]
    model = VonMisesNB({"day": 7}).fit(X, X["level"] > 0.3)
    days = decision_surface(model, X, ["day", "level"]).to_frame()
    assert not days["supported"][(days["day"] - 3).abs() < 0.4].any()
    assert days["supported"][(days["day"] - 3).abs() > 0.6].all()
    sites = decision_surface(model, X, ["site", "level"]).to_frame()
    sites = sites[(sites["level"] - 0.5).abs() > 0.06]
    assert_array_equal(sites["supported"], (sites["site"] == "low") == (sites["level"] < 0.5))


@pytest.mark.parametrize("distinct", [10, 1000])
def test_one_outlier_does_not_set_a_curve_s_range(distinct):
    x = np.random.default_rng(0).integers(0, distinct, (120, 1)) / distinct
    x[0] = 750.3
    (curve,) = effect_curves(VonMisesNB().fit(x, np.arange(120) % 2), x)
    assert 0.8 < np.ptp(curve.values) < 1


def test_a_long_table_is_sampled_but_a_side_keeps_every_row(monkeypatch):
    X, y = mixed_table(rows=3000)
    model = VonMisesNB(PERIODS).fit(X, y)
    pairs = ["wind", "site"], ["level", "time_day"]
    before, curves = [decision_surface(model, X, pair) for pair in pairs], effect_curves(model, X)
    monkeypatch.setattr(axes, "_MOST_ROWS", 1500)
    for pair, expected in zip(pairs, before, strict=True):
        found = decision_surface(model, X, pair)
        assert_allclose([found.x.rows, found.y.rows], [expected.x.rows, expected.y.rows])
    strengths = [[curve.strength for curve in each] for each in (curves, effect_curves(model, X))]
    assert_allclose(*strengths, rtol=0.1)


def test_refusals(monkeypatch):
    X, y = mixed_table(rows=40)
    model = DirectionalSVC(PERIODS).fit(X, y)
    with pytest.raises(ValueError, match=r"interact.*effect_curves"):
        contributions(DirectionalSVC(PERIODS, kernel="joint_laplace").fit(X, y), X)
    with pytest.raises(TypeError, match="got SVC"):
        contributions(make_pipeline(SVC()).fit([[0], [1]], [0, 1]), [[0]])
    for unfitted in (DirectionalSVC(), DirectionalSVCCV(), make_pipeline(DirectionalSVC())):
        with pytest.raises(NotFittedError):
            effect_curves(unfitted, X)
    with pytest.raises(ValueError, match=r"'gust'.*time_day"):
        effect_curves(model, X, "gust")
    with pytest.raises(ValueError, match="feature names"):
        effect_curves(model, X.rename(columns={"wind": "gust"}))
    with pytest.raises(ValueError, match="n_points"):
        effect_curves(model, X, n_points=1)
    for columns in (None, ["wind"], ["wind", "wind"]):
        with pytest.raises(ValueError, match="two of the columns"):
            decision_surface(model, X, columns)
    monkeypatch.setattr(additive, "MAX_VALUES", 100)
    with pytest.raises(ValueError, match="fewer rows"):
        contributions(model, X)


@pytest.mark.parametrize(
    "wrap", [lambda model: model, make_pipeline, lambda model: GridSearchCV(model, {}, cv=2)]
)
def test_a_pipeline_is_explained_on_what_its_last_step_is_given(wrap):
    X, y = mixed_table()
    turn = FunctionTransformer(lambda X: X.assign(wind=(X["wind"] + 90) % 360))
    model = wrap(make_pipeline(turn, "passthrough", DirectionalLogisticRegression(PERIODS)))
    model.fit(X, y)
    given = turn.transform(X)
    alone = DirectionalLogisticRegression(PERIODS).fit(given, y)
    assert_allclose(contributions(model, X).values, contributions(alone, given).values)
    (found,), (expected,) = effect_curves(model, X, "wind"), effect_curves(alone, given, "wind")
    assert_allclose(found.effect, expected.effect)
    sides = ["wind", "time_day"]
    found, expected = (
        decision_surface(*pair, sides, n_points=4) for pair in [(model, X), (alone, given)]
    )
    assert_allclose(found.scores, expected.scores)
    assert_allclose(found.x.rows, expected.x.rows)


def test_telling_gaps_put_no_spike_in_a_piecewise_curve():
    rng = np.random.default_rng(0)
    x, is_gap = rng.integers(0, 10, 3000).astype(float), rng.random(3000) < 0.3
    y = is_gap | (rng.random(3000) < 0.1)
    X = np.where(is_gap, np.nan, x)[:, None]
    model = DirectionalSVC(C=1, linear_kernel="piecewise").fit(X, y)
    (curve,) = effect_curves(model, X)
    assert np.ptp(curve.effect) < 0.1
    assert curve.missing[0] - curve.effect.max() > 1.5
    scores = model.decision_function(np.append(curve.values, np.nan)[:, None])
    assert_allclose(curve.effect[:, 0] - curve.missing, scores[:-1] - scores[-1], atol=1e-9)


class Tide(TabularEstimator):
    """A regressor that offers nothing but the public interface: cos(hour) + its site's code."""

    _takes_codes = is_additive = True
    periods, outputs = (24, 360, None), Outputs("values", ["height"], "height")

    def fit(self, X):
        self._read_unlabelled(X)
        return self

    def fitted_model(self):
        return self

    def raw_scores(self, table, job):
        return np.nan_to_num(np.cos(2 * np.pi * table.phases[:, :1])) + table.codes + 1

    def decisions(self, table, job):
        return self.raw_scores(table, job)[:, 0]


def test_any_fitted_model_has_effects():
    X = pd.DataFrame({"hour": [0, 12, 6], "wind": [0, 90, 200], "site": ["b", "a", None]})
    model = Tide().fit(X)
    parts = contributions(model, X)
    np.testing.assert_allclose(parts.values, [[1, 0, 2], [-1, 0, 1], [0, 0, 0]], atol=1e-12)
    (site,) = effect_curves(model, X, "site")
    assert (site.values.tolist(), site.classes) == (["a", "b"], ["height"])
    np.testing.assert_allclose(site.effect - site.missing, [[1], [2]])
    surface = decision_surface(model, X, n_points=3)
    np.testing.assert_allclose(surface.predicted[0], [2, 0, 2], atol=1e-12)
