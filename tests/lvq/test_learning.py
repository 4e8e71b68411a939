"""What a fit chooses for itself: the blocks' weights, the subspace, the penalty and the start."""

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from circlearn import GLVQ, GMLVQ, LVQ1, FourierGMLVQ
from circlearn.base import Job
from circlearn.lvq.blas import one_blas_thread
from circlearn.lvq.blocks import weigh_blocks
from circlearn.lvq.records import Samples, unpack
from circlearn.lvq.subspace import Subspace
from lvq_cases import blobs, by_class, waves


def samples_of(rows, y):
    return Samples(rows - rows.mean(axis=0), y.astype(np.int32), np.full(len(y), 1 / len(y)))


def test_a_block_of_noise_loses_weight():
    X, y = blobs(150, (10,), gap=0.5)
    rows = np.hstack([X, blobs(150, (10,), gap=0, seed=1)[0]])
    telling, noisy = weigh_blocks(samples_of(rows, y), np.split(np.arange(20), 2), 150)
    assert telling > 2 * noisy


@pytest.mark.parametrize("is_complex", [False, True], ids=["real", "complex"])
@pytest.mark.parametrize("rows", [60, 400])
def test_the_subspace_keeps_the_shrunken_mahalanobis_distance_to_class_means(is_complex, rows):
    X, y = blobs(rows, (100,), is_complex=is_complex, gap=0.3)
    samples = samples_of((X * np.linspace(0.2, 3, 100)).view(float), y)
    subspace = Subspace(samples, 100 * is_complex, rows, None, Job(1))
    X, inside = unpack(samples.rows, 100 * is_complex), subspace.enter(samples.rows)
    means, images = (np.array([Z[y == c].mean(axis=0) for c in range(3)]) for Z in (X, inside))
    scatter = (X - means[y]).T @ (X - means[y]).conj() / rows
    scatter += 0.012 * X.var(axis=0).sum() / rows**0.5 * np.eye(100)
    expected = (X.conj() @ np.linalg.solve(scatter, means.T)).real
    found = inside @ images.T
    assert inside.shape[1] < 50
    np.testing.assert_allclose(found / found[0, 0], expected / expected[0, 0], atol=1e-7)
    np.testing.assert_allclose(subspace.leave(images), means.view(float), atol=1e-9)


@pytest.mark.parametrize("relevance", ["full", "diagonal", "local"])
def test_separations_are_the_blocks_parts_of_the_distances_between_classes(relevance):
    model = FourierGMLVQ(prototypes_per_class=2, relevance=relevance).fit(*waves(30, 16))
    scaled, labels = model.prototypes_ / model.scale_, model.prototype_labels_
    matrices = np.broadcast_to(model.relevance_matrix_, (6, *[len(model.scale_)] * 2))
    terms = sum(
        ((scaled[j] - scaled[i]).conj() * (matrices[i] @ (scaled[j] - scaled[i]))).real
        for i, j in np.argwhere(labels[:, None] != labels)
    )
    for name, features in model.block_features_.items():
        expected = terms[features].sum() / terms.sum()
        assert model.block_separations_[name] == pytest.approx([expected])


def test_planted_features_get_most_of_the_relevance():
    X, y = blobs(600, (30,), classes=2, gap=0)
    X[:, :3] += y[:, None]
    chosen, held = GMLVQ().fit(X, y), GMLVQ(regularization=1).fit(X, y)
    assert chosen.relevances_[:3].sum() > 0.7 > held.relevances_[:3].sum()
    same = GMLVQ(regularization=chosen.regularization_).fit(X, y)
    np.testing.assert_array_equal(same.omega_, chosen.omega_)


def test_the_penalty_stays_where_a_weak_one_would_overfit():
    X, y = blobs(4090, (60,), gap=0.3)
    chosen, weak = (GMLVQ(regularization=each).fit(X[:90], y[:90]) for each in ("auto", 0.01))
    assert chosen.regularization_ == 1
    assert chosen.score(X[90:], y[90:]) > weak.score(X[90:], y[90:])


@pytest.mark.parametrize("kind", [LVQ1, GLVQ, GMLVQ])
@pytest.mark.parametrize("is_complex", [False, True], ids=["real", "complex"])
def test_training_starts_at_the_given_prototypes(kind, is_complex):
    X, y = blobs(12, (40,), is_complex=is_complex)
    start = blobs(4, (40,), is_complex=is_complex, seed=1)[0]
    model = kind([1, 2, 1], init=start.copy(), max_iter=0).fit(X, y)
    np.testing.assert_allclose(model.prototypes_, start, atol=1e-12)
    np.testing.assert_array_equal(
        by_class(model, model.prototype_distances(X)), model.class_distances(X)
    )
    assert model.set_params(max_iter=30).fit(X, y).history_["error"][-1] < 0.5
    np.testing.assert_array_equal(model.init, start)


@pytest.mark.parametrize("shift_invariant", [False, True])
def test_series_start_at_the_given_series(shift_invariant):
    X, y = blobs(60, (2, 31))
    start = X[[0, 3, 1, 4, 2, 5]]
    model = FourierGMLVQ(init=start, max_iter=0, shift_invariant=shift_invariant).fit(X, y)
    np.testing.assert_allclose(model.time_prototypes_, model.align(start), atol=1e-9)
    np.testing.assert_allclose(model.prototype_distances(start).diagonal(), 0, atol=1e-9)


def test_a_bad_start_is_named():
    X, y = blobs()
    for start, message in [
        (X[:4], "init has 4 prototypes.*makes 3"),
        (X[:3, :5], "init must hold.*5 features"),
        (X[:3] * np.nan, "init must hold.*NaN"),
        (X[:3] * 1e200, "In init.*too large"),
    ]:
        with pytest.raises(ValueError, match=message):
            GMLVQ(init=start).fit(X, y)


def test_fits_that_overlap_give_blas_its_threads_back():
    def threads():
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    before, first, second = threads(), one_blas_thread(), one_blas_thread()
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert min(threads(), default=1) == 1
    assert threads() == before


def test_the_published_recipes_time_relevances_are_not_buried_by_the_constant_term():
    X, y = blobs(200, (60,), classes=2, gap=0)
    X += 3 * y[:, None] * np.exp(-(((np.arange(60) - 40) / 3) ** 2))
    X = (X - X.mean(axis=1, keepdims=True)).round(6)
    recipe = {"scale": "standard", "activation": "identity", "regularization": 0}
    model = FourierGMLVQ(11, magnitudes=False, prototypes_per_class=1, **recipe).fit(X, y)
    relevances = model.time_relevances_
    assert abs(relevances.argmax() - 40) <= 2
    assert relevances.max() > 3 * np.median(relevances)
