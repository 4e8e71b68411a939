// Pair steps are serial and touch every row they can see, so they run on a shrunken working set
// that fits the processor's cache. The other rows learn of the changed multipliers afterwards, in
// one kernel product that vectorises and shares between threads. See docs/internals/smo.md.
#include "solvers/smo/solver.hpp"

#include <cmath>

#include "solvers/smo/exact_gradient.hpp"
#include "solvers/smo/pair_steps.hpp"
#include "solvers/smo/working_set.hpp"

namespace circlearn::smo {
namespace {

// Each working set is solved until its violation has fallen by this factor.
constexpr double kReduction = 0.4;
// Or by this one, once the rows left out are too far from violating to need frequent news.
constexpr double kSettledReduction = 0.01;
// The last working set stops at this share of the tolerance, so that the other rows seldom undo it.
constexpr double kFinalShare = 0.7;
// The other rows hear of the changes at least this often, counted in steps for each working row.
constexpr Index kStepsPerRow = 10;

// About as many as the default row cache holds. Its true size must not change the model.
constexpr Index kMostFreeRows = 6500;
// Smaller violations are lost in the rounding of single precision.
constexpr double kFinestInSingle = 1e-4;

template <class Scalar>
class Decomposition {
 public:
  Decomposition(Dual<Scalar>& dual, const Kernel<Scalar>& kernel, const Settings& settings,
                Index& steps, Team& team)
      : dual_(dual),
        kernel_(kernel),
        settings_(settings),
        cache_(settings.cache_bytes),
        steps_(steps),
        team_(team) {}

  // Reduces the violation among the first `size` rows to `tolerance`, and keeps their gradient.
  Stop run(Index size, double tolerance, Progress* progress = nullptr) {
    Vector before(dual_.rows());  // indexed by `order`, because inner working sets move rows
    for (;;) {
      Candidates candidates = dual_.candidates(size);
      const double violation = candidates.violation();
      if (violation < tolerance) return Stop::kOptimal;
      if (!std::isfinite(dual_.gradient.head(size).sum())) return Stop::kPrecisionLimit;
      if (steps_ >= settings_.max_steps) return Stop::kIterationLimit;
      if (progress != nullptr) progress->reach(std::log(violation / 2) / std::log(tolerance / 2));

      const WorkingSet set =
          select_working_set(dual_, std::move(candidates), free_rows_to_keep(size));
      const auto members = dual_.order.head(set.size);
      const auto beta = dual_.beta.head(set.size);
      for (Index row = 0; row < set.size; ++row) before[members[row]] = beta[row];
      optimise(set, set.size == size, violation, tolerance);
      const Vector decrease = before(members) - beta;
      if (decrease.isZero(0)) return Stop::kPrecisionLimit;
      update_gradient(decrease, size);
    }
  }

 private:
  void optimise(const WorkingSet& set, bool whole, double violation, double tolerance) {
    const double reduction = set.slack > violation / 2 ? kSettledReduction : kReduction;
    const double goal = std::max(kFinalShare * tolerance, whole ? 0 : reduction * violation);
    if (set.innermost) {
      Index budget = settings_.max_steps - steps_;
      if (!whole) budget = std::min(budget, kStepsPerRow * set.size + 1000);
      steps_ += take_pair_steps(dual_, set.size, kernel_, cache_, goal, budget, team_);
    } else {
      run(set.size, goal);
    }
  }

  // A problem that has taken this many steps is ill-conditioned, and crawls if its free rows are
  // solved a few at a time. More of them then stay together.
  [[nodiscard]] Index free_rows_to_keep(Index size) const {
    return steps_ < kStepsPerRow * size ? 0 : kMostFreeRows;
  }

  // Tells the rest of the first `size` rows how far the working set's multipliers fell.
  void update_gradient(const Vector& decrease, Index size) {
    const Rows moved = nonzero_rows(decrease);
    const Index rest = size - decrease.size();
    const RowMatrixOf<Scalar> sources = dual_.points(moved, Eigen::placeholders::all);
    kernel_.add_products(dual_.points.middleRows(decrease.size(), rest), sources,
                         decrease(moved).template cast<Scalar>(),
                         dual_.gradient.segment(decrease.size(), rest), team_);
  }

  Dual<Scalar>& dual_;
  const Kernel<Scalar>& kernel_;
  const Settings& settings_;
  RowCache<Scalar> cache_;
  Index& steps_;
  Team& team_;
};

bool single_precision_helps(const Kernel<double>& kernel, const Dual<double>& dual,
                            Index categories) {
  const auto numbers = dual.points.leftCols(dual.points.cols() - categories).array();
  const double largest_term =
      (kernel.diagonal(dual.points).array() * (dual.upper - dual.lower).array()).maxCoeff();
  return dual.rows() > 500 && largest_term < 2e4 && largest_term > 1e-12 &&
         !(numbers.abs() >= 1e6).any();
}

}  // namespace

DualSolution solve(const KernelSpec& spec, const Matrix& points, const Vector& signs,
                   const Vector& costs, const Vector& start, const Settings& settings, Team& team,
                   Progress& progress) {
  const Index rows = signs.size();
  const double tolerance = settings.tolerance;
  const bool gaps = points.hasNaN();
  const Kernel<double> kernel(spec, gaps);
  const Vector limits = signs.cwiseProduct(costs);
  const Vector origin = kernel_origin(spec, points);
  Dual<double> dual{points.rowwise() - origin.transpose(),
                    start.size() > 0 ? start : Vector::Zero(rows),
                    limits.cwiseMin(0.0),
                    limits.cwiseMax(0.0),
                    signs,
                    IntVector::LinSpaced(rows, 0, static_cast<std::int32_t>(rows - 1))};
  const ExactGradient exact(kernel, points, origin, signs, team);
  double margin = kEveryRow;  // rows further than this from violating may have rough gradients
  if (start.size() > 0) exact.refresh(dual, margin);

  DualSolution solution;
  if (points.size() > 0 && single_precision_helps(kernel, dual, spec.categories)) {
    const Kernel<float> fast_kernel(spec, gaps);
    Dual<float> rough = dual.with_points<float>(dual.points.cast<float>());
    Decomposition decomposition(rough, fast_kernel, settings, solution.iterations, team);
    for (bool again = true; again;) {
      decomposition.run(rows, std::max(tolerance, kFinestInSingle), &progress);
      const double error = exact.error(rough, margin);
      if (error < tolerance / 2) break;
      // Iterative refinement, once: a slight error matters only near the margin, and correcting it
      // moves β too little to bring it back.
      again = margin == kEveryRow && error < 10 * tolerance && tolerance >= kFinestInSingle;
      if (again) margin = 100 * error;
      exact.refresh(rough, 2 * margin);
    }
    dual = rough.with_points<double>(dual.points(rough.order, Eigen::placeholders::all));
  }
  solution.stop = Decomposition(dual, kernel, settings, solution.iterations, team)
                      .run(rows, tolerance, &progress);
  if (solution.stop == Stop::kOptimal && !(exact.error(dual, margin) < std::max(tolerance, 1e-6))) {
    solution.stop = Stop::kPrecisionLimit;
  }

  Vector scores = signs;
  scores(dual.order) -= dual.gradient;
  solution.beta.resize(rows);
  solution.beta(dual.order) = dual.beta;
  const double penalty = solution.beta.dot(scores) / 2;
  solution.intercept = best_intercept(signs, costs, scores);
  solution.objective = penalty + hinge_loss(signs, costs, scores, solution.intercept);
  solution.relative_gap = 1 - (solution.beta.dot(signs) - penalty) / solution.objective;
  return solution;
}

}  // namespace circlearn::smo
