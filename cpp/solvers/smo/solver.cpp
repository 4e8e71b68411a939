// Pair steps are serial and touch every row they can see, so they run on a shrunken working set
// that fits the processor's cache. The other rows learn of the changed multipliers afterwards, in
// one kernel product that vectorises and shares between threads.
#include "solvers/smo/solver.hpp"

#include <cmath>

#include "solvers/smo/pair_steps.hpp"
#include "solvers/smo/working_set.hpp"

namespace circlearn::smo {
namespace {

// Each working set is solved until its violation has fallen by this factor.
constexpr double kReduction = 0.3;
// The other rows hear of the changes at least this often, counted in steps for each working row.
constexpr Index kStepsPerRow = 10;

// About as many as the default row cache holds. Its true size must not change the model.
constexpr Index kMostFreeRows = 6500;

template <class Scalar>
class Descent {
 public:
  Descent(const Kernel<Scalar>& kernel, const Settings& settings, Index& steps, Team& team)
      : kernel_(kernel),
        settings_(settings),
        cache_(settings.cache_bytes),
        steps_(steps),
        team_(team) {}

  // Reduces the violation to `tolerance`, keeping `problem.slope` current.
  Stop run(Subproblem<Scalar>& problem, double tolerance, Progress* progress = nullptr) {
    for (;;) {
      const double violation = problem.violation();
      if (violation < tolerance) return Stop::kOptimal;
      if (!problem.slope.allFinite()) return Stop::kPrecisionLimit;
      if (steps_ >= settings_.max_steps) return Stop::kIterationLimit;

      if (progress != nullptr) progress->reach(std::log(violation / 2) / std::log(tolerance / 2));

      const WorkingSet chosen =
          choose_working_set(problem.beta, problem.lower, problem.upper, problem.slope,
                             problem.points.cols(), free_rows_to_keep(problem));
      if (std::ssize(chosen.rows) == problem.size()) {
        const Index taken = take_pair_steps(problem, kernel_, cache_, 0.7 * tolerance,
                                            settings_.max_steps - steps_, team_);
        steps_ += taken;
        if (taken == 0) return Stop::kPrecisionLimit;
        continue;
      }
      Subproblem<Scalar> part = problem.subset(chosen.rows);
      const double goal = std::max(0.7 * tolerance, violation * kReduction);
      if (chosen.for_pair_steps) {
        const Index budget =
            std::min<Index>(settings_.max_steps - steps_, kStepsPerRow * part.size() + 1000);
        steps_ += take_pair_steps(part, kernel_, cache_, goal, budget, team_);
      } else {
        run(part, goal);
      }
      if (!absorb(problem, chosen.rows, part)) return Stop::kPrecisionLimit;
    }
  }

 private:
  // A problem that has taken this many steps is ill-conditioned, and crawls if its free rows are
  // solved a few at a time. More of them then stay together.
  [[nodiscard]] Index free_rows_to_keep(const Subproblem<Scalar>& problem) const {
    if (steps_ < kStepsPerRow * problem.size()) return 0;
    return kMostFreeRows;
  }

  // Takes over the multipliers of `part`; false if none moved.
  bool absorb(Subproblem<Scalar>& problem, const Rows& rows, const Subproblem<Scalar>& part) {
    const Vector decrease = problem.beta(rows) - part.beta;
    const Rows moved = nonzero_rows(decrease);
    problem.beta(rows) = part.beta;
    const RowMatrixOf<Scalar> sources = part.points(moved, Eigen::placeholders::all);
    kernel_.add_products(problem.points, sources, decrease(moved).template cast<Scalar>(),
                         problem.slope, team_);
    return !moved.empty();
  }

  const Kernel<Scalar>& kernel_;
  const Settings& settings_;
  RowCache<Scalar> cache_;
  Index& steps_;
  Team& team_;
};

// y − Kβ on the given rows, from scratch.
Vector exact_slope(const Kernel<double>& kernel, const Matrix& points, const Vector& beta,
                   const MatrixView& rows, Vector signs, Team& team) {
  const Rows support = nonzero_rows(beta);
  const RowMatrix sources = points(support, Eigen::placeholders::all);
  kernel.add_products(rows, sources, -beta(support), signs, team);
  return signs;
}

// Measures, on a sample of rows, the rounding error that the slopes have gathered.
double slope_error(const Kernel<double>& kernel, const Subproblem<double>& problem,
                   const Vector& signs, Team& team) {
  const Index count = std::min<Index>(problem.size(), 64);
  const auto sample = Eigen::seqN(0, count, problem.size() / count);
  const Matrix rows = problem.points(sample, Eigen::placeholders::all);
  const Vector exact = exact_slope(kernel, problem.points, problem.beta, rows, signs(sample), team);
  return (exact - problem.slope(sample)).cwiseAbs().maxCoeff();
}

bool single_precision_helps(const Kernel<double>& kernel, const Subproblem<double>& problem,
                            Index categories) {
  const auto numbers = problem.points.leftCols(problem.points.cols() - categories).array();
  const double largest_term =
      (kernel.diagonal(problem.points).array() * (problem.upper - problem.lower).array())
          .maxCoeff();
  return problem.size() > 500 && largest_term < 2e4 && largest_term > 1e-12 &&
         !(numbers.abs() >= 1e6).any();
}

}  // namespace

DualSolution solve(const KernelSpec& spec, const Matrix& points, const Vector& signs,
                   const Vector& costs, const Vector& start, const Settings& settings, Team& team,
                   Progress& progress) {
  const bool gaps = points.hasNaN();
  const Kernel<double> kernel(spec, gaps);
  const Vector limits = signs.cwiseProduct(costs);
  Subproblem<double> problem{points.rowwise() - kernel_origin(spec, points).transpose(),
                             start.size() > 0 ? start : Vector::Zero(signs.size()),
                             limits.cwiseMin(0.0), limits.cwiseMax(0.0), signs};
  const auto refresh_slope = [&] {
    problem.slope = exact_slope(kernel, problem.points, problem.beta, problem.points, signs, team);
  };
  if (start.size() > 0) refresh_slope();

  DualSolution solution;
  if (problem.points.size() > 0 && single_precision_helps(kernel, problem, spec.categories)) {
    const Kernel<float> fast_kernel(spec, gaps);
    Subproblem<float> rough{problem.points.cast<float>(), problem.beta, problem.lower,
                            problem.upper, problem.slope};
    Descent(fast_kernel, settings, solution.iterations, team)
        .run(rough, std::max(settings.tolerance, 1e-4), &progress);
    problem.beta = rough.beta;
    problem.slope = rough.slope;
    if (!(slope_error(kernel, problem, signs, team) < settings.tolerance / 2)) refresh_slope();
  }
  solution.stop = Descent(kernel, settings, solution.iterations, team)
                      .run(problem, settings.tolerance, &progress);
  if (solution.stop == Stop::kOptimal &&
      !(slope_error(kernel, problem, signs, team) < std::max(settings.tolerance, 1e-6))) {
    solution.stop = Stop::kPrecisionLimit;
  }

  const Vector scores = signs - problem.slope;
  const double penalty = problem.beta.dot(scores) / 2;
  solution.intercept = best_intercept(signs, costs, scores);
  solution.objective = penalty + hinge_loss(signs, costs, scores, solution.intercept);
  solution.relative_gap = 1 - (problem.beta.dot(signs) - penalty) / solution.objective;
  solution.beta = std::move(problem.beta);
  return solution;
}

}  // namespace circlearn::smo
