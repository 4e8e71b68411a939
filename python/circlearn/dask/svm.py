"""Training a DirectionalSVC in a few passes over a Dask collection."""

from typing import Any, cast

from sklearn.utils import check_random_state

from .. import _core
from ..base import Job, all_or_nothing, check_choice, check_flag, start_job
from ..columns.learning import SCALES
from ..kernels.landmarks import check_landmark_count
from ..kernels.model import KernelModel
from ..kernels.specification import check_kernel, has_exact_features
from ..svm.directional import DirectionalSVC, KernelTrainer
from ..svm.exact import Convergence, KernelSolution, collapse
from ..svm.problem import Problem
from ..svm.rare_classes import even_balance, fixed_class_weight
from ..svm.solver_choice import SOLVERS
from ..svm.training import Adjustment, plan_training, train
from .budget import count_pilot_rows, plan_budget, usual_rows
from .grid import PartitionedProblem
from .outer_loop import Incumbent, OuterLoop
from .partitions import Passes
from .preparation import Request, for_kernel, prepare
from .reader import Reader, learn_reader
from .step import Accuracy

# Below this, rounding in the sums hides the gap.
_LEAST_GAP = 1e-9


def _refuse_options(estimator: DirectionalSVC) -> None:
    if check_flag("probability", estimator.probability):
        raise ValueError(
            "circlearn.dask.fit cannot calibrate probability=True. Fit with probability=False, "
            "then fit sklearn's CalibratedClassifierCV(FrozenEstimator(model)) to held-out rows."
        )
    if check_choice("solver", estimator.solver, SOLVERS) == "smo":
        raise ValueError("solver='smo' needs the whole table in memory. Use solver='auto'.")


def _read_request(model: DirectionalSVC) -> Request:
    """Check the kernel's parameters before any partition is read."""
    kernel = check_kernel(
        model.kernel, kappa=model.kappa, degree=model.degree, linear_kernel=model.linear_kernel
    )
    if model.kappa == "learn":
        raise ValueError(
            "circlearn.dask.fit cannot learn a width for each column. Replace kappa='learn' with a "
            "number or 'scale', or fit a sample in memory."
        )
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
def fit_svm(
    model: DirectionalSVC, X: Any, y: Any, sample_weight: Any, max_rows: int | None
) -> DirectionalSVC:
    _refuse_options(model)
    request = _read_request(model)
    model.read_cost(), model.read_solver(), check_choice("scale", model.scale, SCALES)
    class_weight, passes = fixed_class_weight(model.class_weight), Passes(X, y, sample_weight)
    with start_job(model.n_jobs, model.verbose, type(model).__name__) as job:
        reader = learn_reader(passes, model.periods, model.scale, class_weight)
        rows = max_rows or usual_rows(reader)
        passes.regroup(reader.lengths, min(rows, usual_rows(reader)))
        if sum(reader.sizes) <= rows:
            solution, adjustment, resolution = *_fit_in_memory(model, passes, reader, job), 0.0
        else:
            solution, adjustment, resolution = _fit_in_passes(
                model, passes, reader, request, rows, job
            )
    model.set_schema(reader.columns, reader.classes, reader.class_weight)
    model.set_solution(solution, adjustment)
    model.n_passes_, model.resolution_ = passes.count, resolution
    return model


def _fit_in_memory(
    model: DirectionalSVC, passes: Passes, reader: Reader, job: Job
) -> tuple[KernelSolution, Adjustment]:
    rows = reader.collect(passes)
    problem = Problem(rows.table, rows.labels, rows.weights, len(reader.classes))
    trainer = model.make_trainer(problem, rows.weights / reader.class_weight.take(rows.labels), job)
    solution, adjustment = train(trainer, problem, model.make_policy(rows.dependence()), job)
    return solution._replace(support=None), adjustment


def _fit_in_passes(
    model: DirectionalSVC, passes: Passes, reader: Reader, request: Request, limit: int, job: Job
) -> tuple[KernelSolution, Adjustment, float]:
    """The pilot stands for the table in choosing C and the pairs to rebalance."""
    basis, pilot = prepare(passes, reader, request, count_pilot_rows(limit), job)
    rows, solver = pilot.rows, model.read_solver()
    weights = rows.weights * pilot.calibrated_inflations(reader.class_totals)
    sample = Problem(rows.table, rows.labels, weights, len(reader.classes))
    if not sample.class_totals().all():
        raise ValueError(
            f"A sample of {len(weights):,} rows misses some of the {sample.classes} classes. Raise "
            f"max_rows above {limit:,}."
        )
    trainer = KernelTrainer(basis.kernel, model.read_cost(), solver, basis.landmarks)
    plan = plan_training(trainer, sample, model.make_policy(rows.dependence()), Job(job.threads))
    balance = even_balance(reader.class_totals, plan.rebalanced)
    problem = PartitionedProblem(
        basis, reader.class_totals, cast(KernelTrainer, plan.trainer).C or 1.0, balance
    )
    pilot = pilot._replace(rows=for_kernel(basis.kernel, rows))
    budget = plan_budget(problem, reader, pilot, limit)
    accuracy = Accuracy(max(solver.tol / 100, _LEAST_GAP), solver.max_iter or 0)
    incumbent = OuterLoop(problem, reader, pilot, budget, accuracy, job.threads).run(passes, job)

    job = Job(job.threads)
    arrays, intercepts = _core.partitioned.collapse(
        basis, **incumbent.model._asdict(), bends=incumbent.bends, levels=basis.levels, job=job
    )
    fitted = KernelModel(collapse(arrays, basis.kernel, intercepts, basis.landmarks))
    convergence = Convergence(incumbent.objectives, incumbent.gaps(), incumbent.iterations)
    warning = _explain_stop(incumbent, accuracy, passes.count, limit)
    solution = KernelSolution(fitted, problem.C, "newton", convergence, None, warning)
    return (
        solution,
        plan.adjust(fitted, job),
        2.0**-incumbent.model.bits if basis.shape()[0] else 0.0,
    )


def _explain_stop(incumbent: Incumbent, accuracy: Accuracy, passes: int, rows: int) -> str | None:
    gap = incumbent.gaps().max()
    if gap <= accuracy.accepted_gap:
        return None
    limit = f", raise max_iter above {accuracy.max_steps}" if accuracy.max_steps else ""
    return (
        f"Training stopped after {passes} passes, with a relative duality gap of {gap:.2g}. "
        f"More rows lie near the margin than a pass may collect. Raise max_rows above {rows:,}"
        f"{limit}, lower C or, if a class is rare, set class_weight='auto'."
    )
