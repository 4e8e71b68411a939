#include "solvers/hinge/lagrangian.hpp"

#include "solvers/hinge/constants.hpp"
#include "solvers/hinge/newton.hpp"
#include "solvers/hinge/proximal.hpp"
#include "solvers/hinge/shrinking.hpp"

namespace circlearn::hinge {

Stop AugmentedLagrangian::iterate(Subproblem& problem, Goal goal) {
  const auto allowed_gap = [&] { return goal.absolute + goal.relative * objective_; };
  double best_gap = std::numeric_limits<double>::infinity();
  for (int idle = 0; idle < kMaxIdleIterations; ++idle) {
    if (!try_shrinking(problem, allowed_gap())) {
      update_multipliers(problem, allowed_gap());
      measure(problem);
    }
    // An iteration can close the gap without having known that it was the last, and so unbalanced.
    if (problem.is_whole() && gap() <= allowed_gap() && balance(problem, problem.beta().sum())) {
      measure(problem);
    }
    if (gap() <= allowed_gap()) return Stop::kOptimal;
    if (steps_ >= settings_.max_steps || !std::isfinite(gap())) break;
    if (goal.is_shrunk && last_steps_ > kQuickSteps) break;
    if (gap() < 0.9 * best_gap) best_gap = gap(), idle = -1;
    progress_.reach(std::log(gap_.complementarity / objective_) / std::log(relative_gap()));
  }
  return steps_ >= settings_.max_steps ? Stop::kIterationLimit : Stop::kPrecisionLimit;
}

// One outer iteration.
void AugmentedLagrangian::update_multipliers(Subproblem& problem, double allowed_gap) {
  sigma_ = next_sigma();
  minimize(problem, allowed_gap, problem.multipliers.cast<float>());
  if (problem.is_whole()) problem.refresh_residuals(team_);
}

// Iterates on the rows near the margin alone, and then checks the others.
bool AugmentedLagrangian::try_shrinking(Subproblem& problem, double allowed_gap) {
  const Rows rows = rows_to_keep(problem);
  if (rows.empty()) return false;
  const double old_sigma = sigma_, old_complementarity = problem.complementarity();
  with_shrunk(problem, rows, team_, [&](Subproblem& shrunk) {
    iterate(shrunk, {.absolute = kShrunkGap * allowed_gap, .is_shrunk = true});
  });
  measure(problem);
  // Held rows may have crossed the margin: resume as bluntly as their error asks, on more rows.
  const double worst = violations(problem.residuals, problem.multipliers).maxCoeff();
  sigma_ = std::max(std::min(1 / (kSigmaGrowth * worst), sigma_), old_sigma);
  if (gap_.complementarity > old_complementarity / 2) {
    band_ *= gap_.complementarity > 10 * old_complementarity ? 8 : 2;
  }
  return true;
}

// None if shrinking would not halve the rows, or if those left could not make Σβ = 0, which would
// leave their intercept unbounded.
Rows AugmentedLagrangian::rows_to_keep(const Subproblem& problem) const {
  if (problem.rows() <= kFewRows) return {};
  Rows rows = active_rows(problem, band_ / next_sigma());
  if (2 * std::ssize(rows) >= problem.rows()) return {};
  const double held = problem.is_whole() ? 0.0 : Basis::intercept(problem.linear_term);
  const double excess = problem.beta().sum() - held;
  double room = 0.0;
  for (const Index row : rows) {
    const double cost = problem.signed_costs[row], multiplier = problem.multipliers[row];
    room += std::abs(cost) * (cost * excess > 0 ? multiplier : 1 - multiplier);
  }
  return room >= std::abs(excess) ? std::move(rows) : Rows();
}

double AugmentedLagrangian::next_sigma() const {
  // Conjugate gradients slow down as σ grows, so then it grows no more than the goal asks.
  const double excess = gap_.complementarity / (relative_gap() * objective_);
  const bool sparing = directions_.has_struggled() && excess > 1;
  const double growth =
      sparing ? std::clamp(0.8 * excess, kLeastSigmaGrowth, kSigmaGrowth) : kSigmaGrowth;
  return std::min(sigma_ * growth, max_sigma_);
}

double AugmentedLagrangian::relative_gap() const { return kGapPerTolerance * settings_.tolerance; }

void AugmentedLagrangian::minimize(Subproblem& problem, double allowed_gap,
                                   Eigen::ArrayXf expected) {
  const Agreement agreement{kFinalStationarity * allowed_gap, settings_.tolerance, kernel_scale_};
  const InnerGoal goal{sigma_, allowed_gap, agreement, settings_.max_steps - steps_};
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
  band_ = kBand;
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
  // Very stiff hinges let each step admit only a few rows, so the costs are raised gradually. The
  // proximal method takes over from low ones.
  const double cost = problem.costs().mean();
  const double last_ease =
      has_many_curves(problem.design)
          ? std::min(kWarmCost / (cost * kernel_floor(problem.design, problem.rows())), 1.0)
          : 1.0;
  const double mild = kMildStiffness / (cost * kernel_scale_);
  // NOLINTNEXTLINE(bugprone-float-loop-counter): rounding costs one more round at most.
  for (double ease = mild > 0 && 10 * mild < last_ease ? mild : last_ease;;
       ease = std::min(10 * ease, last_ease)) {
    const Vector costs = ease < 1 ? Vector(ease * problem.signed_costs) : Vector();
    Subproblem eased{problem.design,
                     ease < 1 ? costs : problem.signed_costs,
                     std::move(problem.weights),
                     {},
                     std::move(problem.residuals)};
    if (std::exchange(cold, false)) round_hinges(eased, kFirstSigma / kSigmaGrowth);
    round_hinges(eased, kFirstSigma);
    problem.weights = std::move(eased.weights);
    problem.residuals = std::move(eased.residuals);
    problem.multipliers = std::move(eased.multipliers *= ease);
    // Once every row is beyond the margin, higher costs would change nothing.
    if (!(ease < last_ease) || problem.residuals.maxCoeff() <= 0) break;
  }
  // Where multipliers stay far below their bounds, hinges scaled to the bounds are needlessly
  // stiff.
  const auto support = static_cast<double>((problem.multipliers.array() > 0).count());
  if (support > 0) sigma_ = std::min(sigma_, 10 * problem.multipliers.sum() / support);
}

bool AugmentedLagrangian::is_crowded(const Subproblem& problem) const {
  return !has_many_curves(problem.design) && rows_to_keep(problem).empty();
}

void AugmentedLagrangian::sharpen(Subproblem& problem, double max_sigma) {
  problem.refresh_residuals(team_);
  while (next_sigma() <= max_sigma && sigma_ < max_sigma_) {
    if (const Rows rows = rows_to_keep(problem); !rows.empty()) {
      return with_shrunk(problem, rows, team_,
                         [&](Subproblem& shrunk) { update_multipliers(shrunk, 0.0); });
    }
    update_multipliers(problem, 0.0);
    measure(problem);
    // The exact problem gets the last iteration.
    if (!(gap_.complementarity > 3 * relative_gap() * objective_)) return;
  }
}

Stop AugmentedLagrangian::solve(Subproblem& problem) {
  problem.refresh_residuals(team_);
  objective_ = problem.objective(team_);
  if (has_many_curves(problem.design) && try_proximal(problem)) return Stop::kOptimal;
  if (problem.residuals.maxCoeff() <= 0 && 4 * objective_ < problem.costs().minCoeff()) {
    solve_hard_margin(problem);
    if (gap() <= relative_gap() * objective_) return Stop::kOptimal;
  }
  const Stop stop = iterate(problem, {.relative = relative_gap()});
  // A gap that only rounding keeps open is closed.
  const double rounding = std::clamp(1e-15 * problem.costs().sum() / objective_, 1e-10, 1e-6);
  return gap() <= rounding * objective_ ? Stop::kOptimal : stop;
}

// Gives up once the gap has stopped falling fast, as it does where curves imitate one another.
bool AugmentedLagrangian::try_proximal(Subproblem& problem) {
  ProximalMethod method;
  double best = std::numeric_limits<double>::infinity();
  for (int idle = 0; idle < kMaxIdleProximalSteps && steps_ < settings_.max_steps; ++idle) {
    method.step(problem, relative_gap(), team_);
    ++steps_;
    measure(problem);
    const Agreement agreement{relative_gap() * objective_, settings_.tolerance, kernel_scale_};
    const bool closed = gap() <= agreement.stationarity;
    if (closed && agreement.holds(problem.design, problem.gradient(-problem.beta(), team_),
                                  gap_.stationarity, team_))
      return true;
    const double left = closed ? gap_.stationarity : gap();
    if (left < best / 2) best = left, idle = -1;
    progress_.reach(std::log(gap() / objective_) / std::log(relative_gap()));
  }
  return false;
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
