"""Training in a few passes over a Dask collection."""

from typing import Any, cast

from ..additive.estimator import SmoothEstimator
from ..base import check_integer
from ..svm.directional import DirectionalSVC
from .budget import LEAST_ROWS
from .partitions import check_table
from .smooth import fit_smooth
from .svm import fit_svm


def fit[Model: DirectionalSVC | SmoothEstimator](
    estimator: Model, X: Any, y: Any, sample_weight: Any = None, *, max_rows: int | None = None
) -> Model:
    """Fit a model to every row of a Dask data frame or array, on the current client or scheduler.

    The self-tuning models choose their terms on a sample. Each further pass measures the loss and
    its gradient on all rows, for a Newton step. They make at most seven passes.

    For `DirectionalSVC`, each pass measures ½‖w‖² + C Σ weight · hinge and its gradient on all
    rows, and brings the rows near the margin to this process, where the Newton solver finds the
    next model. The passes end when the objective is within `tol`/100, relative, of its lower bound,
    or when they stop helping; a gap above `tol`/10 then brings a warning. `C="auto"` and
    `class_weight="auto"` are settled on a sample.

    Parameters
    ----------
    estimator : DirectionalClassifier, DirectionalRegressor, AngleRegressor or DirectionalSVC
        The first three with `cv="auto"`. The last with any kernel that the Newton solver takes, and
        `probability=False`.
    X : Dask data frame or array of shape (n_samples, n_features)
        The table. Its partitions must come out the same each time that they are computed.
    y : Dask series or array of shape (n_samples,)
        The target.
    sample_weight : Dask series or array of shape (n_samples,), optional
        Like `y`, it has the partitions of X, unless all are arrays with known chunk sizes.
    max_rows : int, optional
        The most rows that a pass brings to this process; by default 48 MB of them, between 20,000
        and a million rows. A table no longer than this is fitted in memory. With more rows, an SVM
        needs fewer passes.

    Returns
    -------
    estimator
        The same object, fitted, with `n_passes_`. An SVM has no `support_`, `n_support_` or
        `dual_coef_`, and gains `resolution_`: the fraction of a turn that training rounded the
        curves' angles to, or 0 if it rounded nothing.

    See Also
    --------
    predict : Apply a fitted estimator to a Dask collection.

    Examples
    --------
    >>> import dask.array as da
    >>> import circlearn.dask
    >>> hours = da.random.default_rng(0).uniform(0, 24, (100_000, 1), chunks=(20_000, 1))
    >>> is_night = (hours[:, 0] > 22) | (hours[:, 0] < 6)
    >>> model = circlearn.dask.fit(circlearn.DirectionalSVC(periods=24), hours, is_night)
    >>> model.predict([[0], [12]]).tolist()
    [True, False]
    """
    if not isinstance(estimator, DirectionalSVC | SmoothEstimator):
        is_class = isinstance(estimator, type)
        name = f"the class {estimator.__name__}" if is_class else type(estimator).__name__
        raise TypeError(
            "circlearn.dask.fit trains an instance of DirectionalClassifier, DirectionalRegressor, "
            f"AngleRegressor or DirectionalSVC; got {name}. Use one of those, or fit this model to "
            "a sample in memory and apply it with circlearn.dask.predict. DirectionalSVCCV can "
            "search on a cluster under joblib.parallel_config(backend='dask'), and PegasosSVC has "
            "partial_fit."
        )
    if max_rows is not None:
        max_rows = check_integer("max_rows", max_rows, low=LEAST_ROWS)
    fit_model: Any = fit_svm if isinstance(estimator, DirectionalSVC) else fit_smooth
    return cast(Model, fit_model(estimator, check_table(X, "fit"), y, sample_weight, max_rows))
