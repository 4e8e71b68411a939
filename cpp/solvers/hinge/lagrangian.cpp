#include "solvers/hinge/lagrangian.hpp"

#include "solvers/hinge/constants.hpp"
#include "solvers/hinge/newton.hpp"
#include "solvers/hinge/shrinking.hpp"

namespace circlearn::hinge {

Stop AugmentedLagrangian::iterate(Subproblem& problem, Goal goal) {
  const auto allowed_gap = [&] { return goal.absolute + goal.relative * objective_; };
  double best_gap = std::numeric_limits<double>::infinity();
  double last = (problem.costs() * violations(problem.residuals, problem.multipliers)).sum();
  for (int idle = 0; idle < kMaxIdleIterations; ++idle) {
    const bool shrunk = try_shrinking(problem, allowed_gap());
    if (!shrunk) {
      sigma_ = next_sigma();
      minimize(problem, allowed_gap(), problem.multipliers.cast<float>());
      if (problem.is_whole()) problem.refresh_residuals(team_);
    }
    measure(problem);
    if (shrunk && gap_.complementarity > last / 2)
      caution_ *= gap_.complementarity > 10 * last ? 8 : 2;
    last = gap_.complementarity;
    if (gap() <= allowed_gap()) return Stop::kOptimal;
    if (steps_ >= settings_.max_steps || !std::isfinite(gap())) break;
    if (goal.is_shrunk && last_steps_ > kQuickSteps) break;
    if (gap() < 0.9 * best_gap) best_gap = gap(), idle = -1;
    progress_.reach(std::log(gap_.complementarity / objective_) /
                    std::log(kGapPerTolerance * settings_.tolerance));
  }
  return steps_ >= settings_.max_steps ? Stop::kIterationLimit : Stop::kPrecisionLimit;
}

double AugmentedLagrangian::next_sigma() const {
  const double growth = last_steps_ > 8 ? kSigmaGrowth / 2 : kSigmaGrowth;
  return std::min(sigma_ * growth, max_sigma_);
}

// Iterates on the active rows alone, if they are under half of all.
bool AugmentedLagrangian::try_shrinking(Subproblem& problem, double allowed_gap) {
  if (problem.rows() <= kFewRows) return false;
  Rows rows = active_rows(problem, caution_ * kBand / next_sigma());
  if (rows.empty() || 2 * std::ssize(rows) >= problem.rows()) return false;
  const double old_sigma = sigma_;
  {
    Shrunk shrunk(problem, std::move(rows), team_);
    iterate(shrunk.problem, {.absolute = kShrunkGap * allowed_gap, .is_shrunk = true});
    shrunk.restore(team_);
  }
  problem.refresh_residuals(team_);
  // Held rows may have crossed the margin: resume as bluntly as their error asks.
  const double worst = violations(problem.residuals, problem.multipliers).maxCoeff();
  sigma_ = std::max(std::min(1 / (kSigmaGrowth * worst), sigma_), old_sigma);
  return true;
}

void AugmentedLagrangian::minimize(Subproblem& problem, double allowed_gap,
                                   Eigen::ArrayXf expected) {
  // P⁻¹Φᵀβ must also give the scores of the weights, to within the tolerance.
  const double stationarity = std::min(kFinalStationarity * allowed_gap,
                                       settings_.tolerance * settings_.tolerance / kernel_scale_);
  const InnerGoal goal{sigma_, allowed_gap, stationarity, kernel_scale_,
                       settings_.max_steps - steps_};
  last_steps_ = minimize_smoothed(problem, goal, std::move(expected), directions_, team_);
  steps_ += last_steps_;
}

void AugmentedLagrangian::measure(Subproblem& problem) {
  if (problem.is_whole()) objective_ = problem.objective(team_);
  gap_ = measure_gap(problem, kernel_scale_, team_);
}

void AugmentedLagrangian::measure_scale(const Subproblem& problem) {
  kernel_scale_ = problem.design.kernel_scale();
  max_sigma_ = std::clamp(kMaxCondition / (problem.costs().maxCoeff() * kernel_scale_), kFirstSigma,
                          kMaxSigma);
}

void AugmentedLagrangian::round_hinges(Subproblem& problem, double sigma) {
  sigma_ = sigma;
  problem.multipliers.setConstant(problem.rows(), 0.5);
  minimize(problem, 0.0,
           (0.5 + sigma / 2 * problem.residuals.array()).max(0.0).min(1.0).cast<float>());
}

void AugmentedLagrangian::warm_up(Subproblem& problem, bool cold) {
  measure_scale(problem);
  problem.refresh_residuals(team_);
  const auto round = [&](Subproblem& own) {
    if (std::exchange(cold, false)) round_hinges(own, kFirstSigma / kSigmaGrowth);
    round_hinges(own, kFirstSigma);
  };
  // Very stiff hinges let each step admit only a few rows, so the costs are raised gradually.
  const double stiffness = problem.costs().mean() * kernel_scale_;
  double ease = stiffness > 10 * kMildStiffness ? kMildStiffness / stiffness : 1.0;
  // NOLINTNEXTLINE(bugprone-float-loop-counter): rounding costs one more round at most.
  for (; ease < 1 && ease > 0; ease *= 10) {
    const Vector costs = ease * problem.signed_costs;
    Subproblem eased{
        problem.design, costs, std::move(problem.weights), {}, std::move(problem.residuals)};
    round(eased);
    problem.weights = std::move(eased.weights);
    problem.residuals = std::move(eased.residuals);
    problem.multipliers = ease * eased.multipliers;
    if (problem.residuals.maxCoeff() <= 0) return;  // higher costs would change nothing
  }
  round(problem);
}

Stop AugmentedLagrangian::solve(Subproblem& problem) {
  const double relative_gap = kGapPerTolerance * settings_.tolerance;
  problem.refresh_residuals(team_);
  objective_ = problem.objective(team_);
  if (problem.residuals.maxCoeff() <= 0 && 4 * objective_ < problem.costs().minCoeff()) {
    solve_hard_margin(problem);
    if (gap() <= relative_gap * objective_) return Stop::kOptimal;
  }
  // Where multipliers stay far below their bounds, hinges scaled to the bounds are needlessly
  // stiff.
  const auto support = static_cast<double>((problem.multipliers.array() > 0).count());
  if (support > 0) sigma_ = std::min(sigma_, 10 * problem.multipliers.sum() / support);
  caution_ = std::clamp(problem.costs().mean() * kernel_scale_ / (100 * kMildStiffness), 1.0, 30.0);
  const Stop stop = iterate(problem, {.relative = relative_gap});
  // A gap that only rounding keeps open is closed.
  const double rounding = std::clamp(1e-15 * problem.costs().sum() / objective_, 1e-10, 1e-6);
  return gap() <= rounding * objective_ ? Stop::kOptimal : stop;
}

// Weights that separate the classes bound every multiplier by ‖w‖²/2, so any cost above that has
// the same optimum. A far larger one only magnifies the rounding errors of rows on the margin.
void AugmentedLagrangian::solve_hard_margin(Subproblem& problem) {
  const Vector signed_costs = 2 * objective_ * problem.signed_costs.cwiseSign();
  Subproblem eased{problem.design, signed_costs, std::move(problem.weights)};
  const Settings exacting{settings_.tolerance / 1000, settings_.max_steps - steps_};
  AugmentedLagrangian inner(exacting, team_, progress_);
  inner.warm_up(eased, false);
  inner.solve(eased);
  steps_ += inner.steps();
  // Stretching a little puts every row beyond the margin, where the true costs do not matter.
  const double margin = 1 - std::clamp(eased.residuals.maxCoeff(), 0.0, 0.5);
  const double stretch = 1 + std::max(kGapPerTolerance * exacting.tolerance, 1e-13);
  problem.weights = eased.weights * (stretch / margin);
  problem.multipliers = eased.beta().cwiseQuotient(problem.signed_costs);
  problem.refresh_residuals(team_);
  measure(problem);
}

void AugmentedLagrangian::warm_up_part(Subproblem& problem, double sigma) {
  measure_scale(problem);
  round_hinges(problem, std::min(sigma, max_sigma_));
}

Stop AugmentedLagrangian::solve_part(Subproblem& problem, double objective, double allowed_gap) {
  objective_ = objective;
  return iterate(problem, {.absolute = allowed_gap});
}

}  // namespace circlearn::hinge
