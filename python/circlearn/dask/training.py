"""Training a DirectionalSVC in a few passes over a Dask collection."""

from typing import Any

import dask.dataframe as dd
import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from .. import _core
from ..base import (
    Job,
    Targets,
    all_or_nothing,
    check_choice,
    check_flag,
    check_integer,
    check_number,
    start_job,
)
from ..base.warn import warn
from ..columns import Table
from ..columns.learning import SCALES
from ..kernels.landmarks import check_landmark_count
from ..kernels.specification import fit_kernel, has_exact_features
from ..svm.directional import DirectionalSVC
from ..svm.exact import Machine
from ..svm.solver_choice import SOLVERS
from .budget import LEAST_ROWS, count_pilot_rows, plan_budget, usual_rows
from .descent import Descent, Record
from .grid import Problem
from .partitions import Partition, Passes, check_table
from .preparation import Request, prepare
from .sample import Sample, join
from .step import Accuracy
from .survey import Reader, survey

# Below this, rounding in the sums hides the gap.
_LEAST_GAP = 1e-9


def fit(
    estimator: DirectionalSVC,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    max_rows: int | None = None,
) -> DirectionalSVC:
    """Fit a `DirectionalSVC` to every row of a Dask data frame or array.

    Each pass over the partitions measures ½‖w‖² + C Σ weight · hinge and its gradient on all rows,
    and brings the rows near the margin to this process, where the Newton solver finds the next
    model. The passes end when the objective is within `tol`/100, relative, of its lower bound, or
    when they stop helping; a gap above `tol`/10 then brings a warning. They run on the current
    Dask client or scheduler.

    Parameters
    ----------
    estimator : DirectionalSVC
        With any kernel that the Newton solver takes, and `probability=False`.
    X : Dask data frame or array of shape (n_samples, n_features)
    y : Dask series or array of shape (n_samples,)
    sample_weight : Dask series or array of shape (n_samples,), optional
        Like `y`, it has the partitions of X, unless all are arrays with known chunk sizes.
    max_rows : int, optional
        The most rows that a pass brings to this process; by default 48 MB of them. A table no
        longer than this is fitted in memory. More rows need fewer passes.

    Returns
    -------
    DirectionalSVC
        `estimator` itself, fitted. It has no `support_`, `n_support_` or `dual_coef_`. It gains
        `n_passes_`, and `resolution_`: the fraction of a turn that training rounded the curves'
        angles to, or 0 if it rounded nothing.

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
    _refuse_other_models(estimator)
    if max_rows is not None:
        max_rows = check_integer("max_rows", max_rows, low=LEAST_ROWS)
    return _fit(estimator, check_table(X, "fit"), y, sample_weight, max_rows)


def _refuse_other_models(estimator: Any) -> None:
    if not isinstance(estimator, DirectionalSVC):
        name = (
            f"the class {estimator.__name__}"
            if isinstance(estimator, type)
            else type(estimator).__name__
        )
        raise TypeError(
            f"circlearn.dask.fit trains a DirectionalSVC instance; got {name}. Use "
            "DirectionalSVC(...), or fit this model to a sample in memory and apply it with "
            "circlearn.dask.predict. DirectionalSVCCV can search on a cluster under "
            "joblib.parallel_config(backend='dask'), and PegasosSVC has partial_fit."
        )
    if check_flag("probability", estimator.probability):
        raise ValueError(
            "circlearn.dask.fit cannot calibrate probability=True. Fit with probability=False, "
            "then fit sklearn's CalibratedClassifierCV(FrozenEstimator(model)) to held-out rows."
        )
    if check_choice("solver", estimator.solver, SOLVERS) == "smo":
        raise ValueError("solver='smo' needs the whole table in memory. Use solver='auto'.")


def _read_request(model: DirectionalSVC) -> Request:
    """Check the kernel's parameters before any partition is read."""
    one_row = Table(np.zeros((1, 1)), np.zeros((1, 0)))
    options: dict[str, Any] = {
        "kappa": model.kappa,
        "degree": model.degree,
        "linear_kernel": model.linear_kernel,
    }
    kernel = fit_kernel(model.kernel, one_row, np.ones(1), **options)[0]
    landmarks = 0
    if model.n_landmarks is not None:
        landmarks = check_landmark_count(model.n_landmarks)
    if has_exact_features(kernel):
        return Request(kernel, False, 0, None)
    if not landmarks:
        degree = f" of degree {model.degree}" if model.kernel == "triangle" else ""
        raise ValueError(
            f"kernel={model.kernel!r}{degree} compares rows in pairs, which needs the whole table "
            "in memory. Set n_landmarks (400, say) to approximate it, or use kernel='spline'."
        )
    learns_kappa = kernel["profile"] == "joint" and model.kappa == "scale"
    return Request(kernel, learns_kappa, landmarks, check_random_state(model.random_state))


@all_or_nothing
def _fit(
    model: DirectionalSVC, X: Any, y: Any, sample_weight: Any, max_rows: int | None
) -> DirectionalSVC:
    C, options, request = check_number("C", model.C), model._solver_options(), _read_request(model)
    check_choice("scale", model.scale, SCALES)
    passes = Passes(X, y, sample_weight)
    if isinstance(X, dd.DataFrame):
        validate_data(model, X._meta, skip_check_array=True)
    with start_job(model.n_jobs, model.verbose, type(model).__name__) as job:
        reader = survey(passes, model.periods, model.scale, model.class_weight)
        model.columns_, model.n_features_in_ = reader.columns, len(reader.columns["turns"])
        model.classes_, model.class_weight_ = reader.classes, reader.class_weight
        rows = max_rows or usual_rows(reader)
        passes.regroup(reader.lengths, min(rows, usual_rows(reader)))
        if sum(reader.sizes) <= rows:
            _fit_in_memory(model, passes, reader, job)
        else:
            basis, pilot = prepare(passes, reader, request, count_pilot_rows(rows), job)
            problem = Problem(basis, reader.class_totals, C)
            budget = plan_budget(problem, reader, pilot, rows)
            accuracy = Accuracy(max(options["tol"] / 100, _LEAST_GAP), options["max_iter"] or 0)
            record = Descent(problem, reader, pilot, budget, accuracy, job.threads).run(passes, job)
            _warn_if_short(record, accuracy, passes.count, rows)
            _adopt(model, problem, record, pilot.rows.table, job)
    del model.support_, model.n_support_, model.dual_coef_
    model.n_passes_ = passes.count
    return model


def _fit_in_memory(model: DirectionalSVC, passes: Passes, reader: Reader, job: Job) -> None:
    rows = passes.run(_read_group, join, reader).rows
    sample_weight = rows.weights / reader.class_weight.take(rows.labels)
    targets = Targets(reader.classes, rows.labels, sample_weight, reader.class_weight, rows.weights)
    model._fit_pairs(rows.table, targets, job)
    model.resolution_ = 0.0


def _read_group(reader: Reader, *partitions: Partition) -> Sample:
    whole = map(reader.read, partitions)
    return join(
        *(Sample(rows, rows.weights, rows.weights, 0.0, sum(reader.sizes)) for rows in whole)
    )


def _adopt(model: DirectionalSVC, problem: Problem, record: Record, table: Table, job: Job) -> None:
    basis = problem.basis
    collapsed, intercepts = _core.partitioned.collapse(
        basis, *record.model, record.bends, Job(job.threads)
    )
    machine = Machine(
        solver="newton",
        support=np.empty(0, dtype=np.int32),
        class_sizes=np.zeros(problem.classes, dtype=np.int32),
        coefficients=np.empty((0, problem.classes - 1)),
        intercepts=intercepts,
        objectives=record.objectives,
        relative_gaps=record.gaps(),
        iterations=record.iterations,
        stops=np.zeros(problem.pairs, dtype=np.int32),
        collapsed=collapsed,
    )
    model._adopt(machine, basis.kernel, table, basis.landmarks)
    model.resolution_ = 2.0**-record.model.bits if basis.shape()[0] else 0.0


def _warn_if_short(record: Record, accuracy: Accuracy, passes: int, rows: int) -> None:
    gap = record.gaps().max()
    if gap > accuracy.accepted_gap:
        limit = f", raise max_iter above {accuracy.max_steps}" if accuracy.max_steps else ""
        warn(
            f"Training stopped after {passes} passes, with a relative duality gap of {gap:.2g}. "
            f"More rows lie near the margin than a pass may collect. Raise max_rows above {rows:,}"
            f"{limit}, lower C or, if a class is rare, set class_weight='balanced'.",
            ConvergenceWarning,
        )
