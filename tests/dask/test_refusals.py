import dask.array as da
import dask.dataframe as dd
import numpy as np
import pytest

import circlearn.dask
from circlearn import DirectionalSVC, DirectionalSVCCV, PegasosSVC, _core
from circlearn.base import Job
from circlearn.dask.grid import Basis
from circlearn.kernels.landmarks import NO_LANDMARKS
from circlearn.kernels.specification import make_kernel
from dask_cases import COLUMNS, PERIODS, grow_with_each_read, make_frame, never_read


@pytest.fixture
def parts():
    return dd.from_pandas(make_frame(3000), npartitions=3)


@pytest.fixture
def unread(parts):
    return parts.map_partitions(never_read, meta=parts._meta)


def fit(parts, model=None, **options):
    model = DirectionalSVC(PERIODS) if model is None else model
    return circlearn.dask.fit(model, parts[COLUMNS], parts["label"], **options)


@pytest.mark.parametrize(
    ("model", "error", "advice"),
    [
        (PegasosSVC(), TypeError, "got PegasosSVC.*partial_fit"),
        (DirectionalSVCCV(), TypeError, "backend='dask'"),
        (DirectionalSVC, TypeError, "got the class DirectionalSVC"),
        (DirectionalSVC(kernel="laplace"), ValueError, "Set n_landmarks"),
        (DirectionalSVC(kernel="joint_von_mises"), ValueError, "Set n_landmarks"),
        (DirectionalSVC(kernel="triangle", degree=3), ValueError, "of degree 3"),
        (DirectionalSVC(kernel="joint_laplace", kappa="learn"), ValueError, "kappa='learn'"),
        (DirectionalSVC(solver="smo"), ValueError, "solver='auto'"),
        (DirectionalSVC(probability=True), ValueError, "CalibratedClassifierCV"),
        (DirectionalSVC(C=-1), ValueError, "C must"),
        (DirectionalSVC(kernel="rbf"), ValueError, "kernel must"),
        (DirectionalSVC(scale="robust"), ValueError, "scale must"),
    ],
)
def test_refused_before_any_partition_is_read(unread, model, error, advice):
    with pytest.raises(error, match=advice):
        fit(unread, model)


def test_a_plain_fit_reads_nothing(unread):
    with pytest.raises(TypeError, match=r"circlearn\.dask\.fit"):
        DirectionalSVC(PERIODS).fit(unread[COLUMNS], unread["label"])


def test_collections_that_do_not_fit_together(unread):
    model, X, y = DirectionalSVC(), da.ones((10, 2), chunks=5), da.ones(10)
    for arguments, error, message in [
        ((np.ones((10, 2)), y), TypeError, "estimator's own fit"),
        ((X, np.ones(10)), TypeError, "y must be a Dask series"),
        ((X, y, 2.0), TypeError, "sample_weight must be a Dask series"),
        ((y, y), ValueError, "two dimensions"),
        ((X, X), ValueError, "one dimension"),
        ((X, y[:9]), ValueError, "10 rows, and y has 9"),
        ((X, unread["label"]), ValueError, "2 partitions, and y has 3"),
    ]:
        with pytest.raises(error, match=message):
            circlearn.dask.fit(model, *arguments)
    with pytest.raises(ValueError, match="max_rows must"):
        fit(unread, max_rows=10)


def test_faults_in_the_data_leave_the_earlier_model(parts, tmp_path):
    model = fit(parts)
    before = model.objective_
    growing = parts.map_partitions(grow_with_each_read, tmp_path / "reads", meta=parts._meta)
    for faulty, message in [
        (parts.assign(label=1), "one class"),
        (parts[parts["wind"] < 0], "no rows"),
        (parts.assign(label=parts["label"].where(parts["wind"] > 9)), "NaN"),
        (parts.assign(speed=parts["speed"] / 0), "'speed'"),
        (parts.assign(wind=parts["wind"].where(parts["wind"] > 1, -9999)), "missing-value code"),
        (growing, "in one pass"),
    ]:
        with pytest.raises(ValueError, match=message):
            fit(faulty, model)
    with pytest.raises(ValueError, match="differ in length"):
        circlearn.dask.fit(model, parts[COLUMNS], parts[parts["wind"] > 99]["label"])
    assert model.objective_ is before


def test_values_too_large_to_train_on(parts):
    with pytest.raises(ValueError, match=r"too large|overflow"):
        fit(
            parts.assign(speed=parts["speed"] * 1e200),
            DirectionalSVC(PERIODS, scale=None),
            max_rows=1000,
        )


def test_too_many_curves(parts):
    with pytest.raises(ValueError, match=r"100 classes.*Raise max_rows"):
        fit(parts.assign(label=(parts["wind"] // 3.6).astype(int)), max_rows=1000)


def test_the_core_checks_shapes():
    basis = Basis(make_kernel("spline"), NO_LANDMARKS, 1, 0, np.empty(0, np.int32))
    weights = np.zeros((18, 1))
    assert _core.partitioned.penalties(basis, 4, weights, Job(1)) == 0
    for bits, message in [(5, "do not fit"), (40, "out of range")]:
        with pytest.raises(ValueError, match=message):
            _core.partitioned.penalties(basis, bits, weights, Job(1))
