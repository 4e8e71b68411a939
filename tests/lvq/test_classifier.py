"""What fitted prototype classifiers offer."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.estimator_checks import parametrize_with_checks

from circlearn import GLVQ, GMLVQ, LVQ1, ChebyshevTransformer, FourierGMLVQ, FourierTransformer
from lvq_cases import MODELS, blobs, by_class, quadratic_distances

VARIANTS = [
    LVQ1(2, random_state=0),
    GLVQ(2, scale="standard"),
    GMLVQ(2),
    GMLVQ(2, relevance="diagonal", scale="sqrt"),
    GMLVQ(2, n_components=2, scale="standard"),
    GMLVQ(2, relevance="local"),
    GMLVQ(2, relevance="local", n_components=3),
]
each_variant = pytest.mark.parametrize("model", VARIANTS, ids=repr)
each_field = pytest.mark.parametrize("is_complex", [False, True], ids=["real", "complex"])


def exemptions(estimator):
    if isinstance(estimator, FourierTransformer | ChebyshevTransformer):
        return {"check_complex_data": "Complex series are supported."}
    if isinstance(estimator, GLVQ):
        return {}
    reason = "Equally relevant axes of `transform` are arbitrary; test_reliability compares scores."
    reason = "The solver is stochastic." if isinstance(estimator, LVQ1) else reason
    return {"check_sample_weight_equivalence_on_dense_data": reason}


@parametrize_with_checks(
    [LVQ1(), GLVQ(), GMLVQ(), FourierGMLVQ(), FourierTransformer(), ChebyshevTransformer()],
    expected_failed_checks=exemptions,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@each_variant
@each_field
def test_attributes_reproduce_the_distances(model, is_complex):
    X, y = blobs(is_complex=is_complex, gap=0.6)
    model.fit(X, y)
    matrix = model.relevance_matrix_
    expected = quadratic_distances(X / model.scale_, model.prototypes_ / model.scale_, matrix)
    np.testing.assert_allclose(model.class_distances(X), by_class(model, expected), atol=1e-10)
    np.testing.assert_array_equal(matrix, matrix.conj().swapaxes(-1, -2))
    np.testing.assert_allclose(matrix.diagonal(axis1=-2, axis2=-1), model.relevances_)
    np.testing.assert_allclose(model.relevances_.sum(axis=-1), 1)


@each_variant
@pytest.mark.parametrize("classes", [2, 30])
def test_labels_scores_and_probabilities_agree(model, classes):
    X, y = blobs(300, classes=classes, gap=0.6)
    model.fit(X[:200], y[:200], X_val=X[200:], y_val=y[200:])
    labels, scores, shares = model.predict(X), model.decision_function(X), model.predict_proba(X)
    scores = np.column_stack([-scores, scores]) if classes == 2 else scores
    np.testing.assert_array_equal(scores.argmax(axis=1), labels)
    np.testing.assert_array_equal(shares.argmax(axis=1), labels)
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    first, second = np.sort(model.class_distances(X), axis=1).T[:2]
    np.testing.assert_allclose(scores.max(axis=1), (second - first) / (second + first))
    assert model.history_["error"][-1] == pytest.approx(np.mean(labels[:200] != y[:200]))
    assert model.history_["validation_error"][-1] == pytest.approx(np.mean(labels[200:] != y[200:]))
    assert {len(curve) for curve in model.history_.values()} == {model.n_iter_ + 1}


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize(
    ("kind", "rows", "width"), [(GMLVQ, 3000, 6), (GMLVQ, 300, 60), (FourierGMLVQ, 300, 60)]
)
def test_the_sharpness_suits_new_rows(kind, rows, width, classes):
    X, y = blobs(rows + 3000, (width,), classes=classes, gap=1.2 / width**0.5)
    model = kind().fit(X[:rows], y[:rows])
    losses = []
    for sharpness in model.sharpness_ * np.array([1, 0.5, 0.7, 1.4, 2]):
        model.sharpness_ = sharpness
        losses.append(log_loss(y[rows:], model.predict_proba(X[rows:])))
    assert losses[0] < 1.05 * min(losses)


@pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)
@pytest.mark.parametrize(("rows", "copies"), [(60, 1), (400, 1), (60, 4)])
def test_probabilities_on_noise_are_near_a_half(make, rows, copies):
    X, y = blobs(rows + 500, (100,), classes=2, gap=0)
    model = make().fit(np.tile(X[:rows], (copies, 1)), np.tile(y[:rows], copies))
    assert model.predict_proba(X[rows:]).max(axis=1).mean() < 0.6


@pytest.mark.parametrize("kind", [GMLVQ, GLVQ, LVQ1])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_features_in_different_units_need_no_scaler(kind, class_weight):
    X, y = load_wine(return_X_y=True)
    model = kind(class_weight=class_weight)
    expected = cross_val_predict(
        make_pipeline(StandardScaler(), kind(class_weight=class_weight, scale=None)), X, y
    )
    assert np.mean(expected == y) > 0.93
    for table in (X, scale(X) * np.logspace(-8, 8, 13)):
        np.testing.assert_array_equal(cross_val_predict(model, table, y), expected)


@pytest.mark.parametrize("model", [*VARIANTS, GLVQ(scale=None), FourierGMLVQ()], ids=repr)
@each_field
def test_a_feature_that_was_constant_has_no_weight(model, is_complex):
    X, y = blobs(shape=(2, 6), is_complex=is_complex, gap=0.6)
    X[:, 1] = 0.1
    moved = X + np.array([[0], [1]]) * np.arange(6)
    if not isinstance(model, FourierGMLVQ):
        X, moved = X.reshape(60, -1), moved.reshape(60, -1)
    model.fit(X, y)
    np.testing.assert_allclose(model.predict_proba(moved), model.predict_proba(X), atol=1e-12)
    np.testing.assert_allclose(model.transform(moved), model.transform(X), atol=1e-6)


@pytest.mark.parametrize(
    "model",
    [
        FourierGMLVQ(),
        FourierGMLVQ(representation="concatenated", magnitudes=False),
        FourierGMLVQ(relevance="local", prototypes_per_class=1),
        make_pipeline(FourierTransformer(9), GMLVQ()),
        make_pipeline(FourierTransformer(9), LVQ1()),
    ],
    ids=repr,
)
@pytest.mark.parametrize("decimals", [4, 8, 16])
def test_an_offset_does_not_move_a_model_of_normalised_series(model, decimals):
    X, y = blobs(90, (32,), gap=0.5)
    X = scale(X, axis=1).round(decimals)
    model.fit(X[:60], y[:60])
    np.testing.assert_allclose(
        model.predict_proba(X[60:] + 0.1), model.predict_proba(X[60:]), atol=1e-6
    )


@pytest.mark.parametrize("model", [*VARIANTS[:5], FourierGMLVQ()], ids=repr)
@each_field
def test_transform_keeps_what_decides_the_label(model, is_complex):
    X, y = blobs(is_complex=is_complex, gap=0.6)
    rows, prototypes = model.fit(X, y).transform(X), model.transform_prototypes()
    assert np.iscomplexobj(rows) == is_complex
    assert rows.shape[1] == len(model.get_feature_names_out())
    distances = by_class(model, (np.abs(rows[:, None] - prototypes) ** 2).sum(axis=2))
    left_out = model.class_distances(X) - distances
    expected = left_out[:, :1] if isinstance(model, GLVQ | LVQ1) else 0
    np.testing.assert_allclose(left_out - expected, 0, atol=1e-9)


@pytest.mark.parametrize("options", [{}, {"relevance": "diagonal"}, {"n_components": 2}])
def test_relevance_finds_the_informative_feature(options):
    X, y = blobs(600, (5,), classes=2, is_complex=True, gap=0)
    X *= [4, 4, 4, 1, 4]
    X[:, 3] += 4j * y
    model = GMLVQ(**options).fit(X, y)
    assert model.relevances_[3] > 0.6
    assert np.linalg.matrix_rank(model.relevance_matrix_) <= options.get("n_components", 5)
    leading = model.transform(X)[:, 0]
    assert abs(leading[y == 0].mean() - leading[y == 1].mean()) > 2 * leading[y == 0].std()


def test_local_matrices_find_each_classs_own_feature():
    X, y = blobs(400, (2,), classes=2, gap=0)
    X[np.arange(400), y] *= 0.05
    model = GMLVQ(relevance="local").fit(X, y)
    assert model.score(X, y) > 0.9
    assert (model.relevances_.diagonal() > 0.9).all()


@pytest.mark.parametrize("model", [LVQ1(2, random_state=0), GLVQ(2), GMLVQ(2)], ids=repr)
def test_two_prototypes_solve_exclusive_or(model):
    X, corner = blobs(200, (2,), classes=4, gap=0)
    X += 8 * np.column_stack([corner // 2, corner % 2])
    y = corner // 2 == corner % 2
    assert model.fit(X, y).score(X, y) > 0.99


def test_kmeans_starts_at_the_clusters_means():
    X, cluster = blobs(180, classes=6, gap=8)
    start = GLVQ([4, 2], max_iter=0).fit(X, cluster >= 4).prototypes_
    means = np.array([X[cluster == c].mean(axis=0) for c in range(6)])
    np.testing.assert_allclose(cdist(means, start).min(axis=1), 0, atol=1e-12)


def test_mean_starts_are_distinct_and_near_the_class_mean():
    X, y = blobs()
    start = GLVQ(3, init="mean", max_iter=0, random_state=0).fit(X, y).prototypes_
    assert len(np.unique(start, axis=0)) == 9
    np.testing.assert_allclose(start[3:6] - X[y == 1].mean(axis=0), 0, atol=0.05)


@pytest.mark.parametrize(
    ("wanted", "labels"),
    [(2, "aabbcc"), ([1, 3, 2], "abbbcc"), ({"c": 1, "a": 2, "b": 1}, "aabc"), ("auto", "aabbcc")],
)
def test_prototypes_per_class(wanted, labels):
    X, y = blobs()
    assert "".join(GLVQ(wanted).fit(X, np.array(list("cab"))[y]).prototype_labels_) == labels


@pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)
@pytest.mark.parametrize("unit", [1e-80, 1e80])
def test_units_and_offsets_do_not_matter(make, unit):
    X, y = blobs(gap=0.6)
    moved = (X + 100) * unit
    expected = make(max_iter=10).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(
        make(max_iter=10).fit(moved, y).predict_proba(moved), expected, atol=1e-6
    )


def test_verbose_draws_a_bar(capsys):
    GMLVQ(verbose=True).fit(*blobs())
    assert "GMLVQ: 100%" in capsys.readouterr().err
