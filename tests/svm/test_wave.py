import numpy as np
import pytest
from sklearn.svm import SVC

from circlearn import WaveSVC, _core
from circlearn.base import Job
from primal_cases import PERIODS, central_differences, hinge, make_rows, turns

WAVES = ["triangle", "asymmetric", "cosine"]


def wave_values(wave, offsets, asymmetry):
    """Eq. 14 as the paper writes it, in radians; 0 for an unknown angle."""
    x = 2 * np.pi * (offsets % 1)
    falling, rising = 1 - x / (np.pi * (1 - asymmetry)), 1 + (x - 2 * np.pi) / (np.pi * asymmetry)
    sawtooth = np.where(x <= 2 * np.pi * (1 - asymmetry), falling, rising)
    return np.nan_to_num(np.cos(x) if wave == "cosine" else sawtooth)


@pytest.mark.parametrize("wave", WAVES)
def test_sub_gradient_matches_finite_differences(wave):
    X, y = make_rows(150, gaps=0.1)
    weights = np.random.default_rng(1).uniform(0, 2, len(y))
    asymmetries = [0.3, 0.8] if wave == "asymmetric" else [0.5, 0.5]
    point = np.r_[1.3, -0.7, 0.2, -0.1, 0.913, -1.31, asymmetries, 0.4]

    def objective(p):
        scores = wave_values(wave, turns(X) - p[4:6], p[6:8]) @ p[:2] + X[:, 2:] @ p[2:4] + p[8]
        return p[:4] @ p[:4] / 2 + 0.7 * weights @ hinge(y, scores)

    gradient = _core.primal.wave_gradients(
        turns(X), X[:, 2:], y.astype(np.int32), weights, 2, point[None], wave, 0.7, Job(1)
    )[0]
    free = np.arange(9) if wave == "asymmetric" else np.r_[:6, 8]
    expected = central_differences(objective, point)
    np.testing.assert_allclose(gradient[free], expected[free], rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("init", ["cosine", "random"])
@pytest.mark.parametrize("wave", WAVES)
def test_scores_and_objective_follow_the_attributes(wave, init):
    X, y = make_rows(gaps=0.1)
    model = WaveSVC(PERIODS, wave=wave, C=2, init=init, scale=None, random_state=3).fit(X, y)
    waves = wave_values(wave, turns(X) - turns(model.peaks_), model.asymmetries_)
    scores = waves @ model.amplitudes_[0] + X[:, 2:] @ model.coef_[0] + model.intercept_
    np.testing.assert_allclose(model.decision_function(X), scores, atol=1e-10)
    penalty = ((model.amplitudes_**2).sum() + (model.coef_**2).sum()) / 2
    assert model.objective_[0] == pytest.approx(penalty + 2 * hinge(y, scores).sum(), rel=1e-5)
    assert (model.amplitudes_ > 0).all()
    middle_of_crest = model.peaks_[0, 0] + 90 * (1 - 2 * model.asymmetries_[0, 0])
    assert middle_of_crest % 360 == pytest.approx(40, abs=10)


@pytest.mark.parametrize("C", [100, 1e4])
@pytest.mark.parametrize(("arc", "m1", "m2"), [(100, 10, 20), (60, 30, 5), (200, 40, 20)])
def test_asymmetric_margins_match_the_closed_form(arc, m1, m2, C):
    angles = np.r_[np.linspace(0, arc, 40), np.linspace(arc + 2 * m1, 360 - 2 * m2, 40)]
    y = np.repeat([1, 0], 40)
    amplitude = np.pi / np.radians(m1 + m2)
    model = WaveSVC(360, wave="asymmetric", C=C).fit(angles[:, None], y)
    assert model.amplitudes_[0, 0] == pytest.approx(amplitude, rel=0.05)
    model.set_params(max_iter=5000).fit(angles[:, None], y)
    assert model.amplitudes_[0, 0] == pytest.approx(amplitude, rel=0.002)
    assert model.asymmetries_[0, 0] == pytest.approx(m2 / (m1 + m2), abs=0.002)
    np.testing.assert_allclose(model.decision_function([[arc + m1], [-m2]]), 0, atol=0.01)


def test_the_symmetric_margin_is_set_by_the_narrower_gap():
    angles = np.r_[np.linspace(0, 100, 40), np.linspace(120, 300, 40)]
    model = WaveSVC(360, C=100).fit(angles[:, None], np.repeat([1, 0], 40))
    assert model.amplitudes_[0, 0] == pytest.approx(90 / 10, rel=0.02)


@pytest.mark.parametrize("init", ["cosine", "random"])
def test_the_cosine_wave_reaches_the_exact_solution(init):
    X, y = make_rows(gaps=0.1)
    Z = np.nan_to_num(np.c_[np.cos(2 * np.pi * turns(X)), np.sin(2 * np.pi * turns(X)), X[:, 2:]])
    exact = SVC(kernel="linear", tol=1e-8).fit(Z, y)
    model = WaveSVC(PERIODS, wave="cosine", init=init, scale=None).fit(X, y)
    np.testing.assert_allclose(model.decision_function(X), exact.decision_function(Z), atol=0.03)


def test_each_stage_lowers_the_objective():
    X, y = make_rows(classes=3)
    start, triangle, asymmetric = (
        WaveSVC(PERIODS, **options).fit(X, y).objective_
        for options in [{"max_iter": 0}, {}, {"wave": "asymmetric"}]
    )
    assert (triangle < start).all()
    assert (asymmetric < triangle).all()


def test_the_default_step_suits_columns_of_any_size():
    X, y = make_rows()
    fits = [
        WaveSVC(PERIODS, C=10, scale=None, init="random").fit(X * [1, 1, size, size], y)
        for size in (1, 1e5)
    ]
    assert fits[1].objective_[0] == pytest.approx(fits[0].objective_[0], rel=0.02)
