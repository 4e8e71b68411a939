#include "solvers/hinge/lagrangian.hpp"

#include "solvers/hinge/stage.hpp"

namespace circlearn::newton {
namespace {

constexpr double kFirstSharpness = 2.0;
constexpr double kGrowth = 4.0;
// Rows within this many of the next stage's smoothing widths from the margin stay in play.
constexpr double kBand = 3.0;
// Cost times the kernel's size, at which Newton's method needs no help.
constexpr double kMildStiffness = 300.0;
constexpr Index kFewRows = 500;
// After a longer stage, checking the fixed rows is cheap beside going on with the wrong ones.
constexpr Index kQuickStage = 4;
// After a longer stage the hinges sharpen only half as fast.
constexpr Index kSlowStage = 8;
constexpr int kMaxIdleStages = 15;

Rows rows_in_play(const Level& level, double band) {
  if (level.rows() <= kFewRows) return {};
  return rows_where(0, level.rows(), [&](Index row) {
    const double dual = level.duals[row];
    const double shortfall = level.shortfalls[row];
    return std::min(std::max(dual, band + shortfall), std::max(1 - dual, band - shortfall)) > 0;
  });
}

double slack(const Level& level) {
  return slack_of(level.signed_costs, level.shortfalls, level.duals);
}

// How far the worst row lies on the wrong side of the margin for its multiplier.
double worst_crossing(const Level& level) {
  return (level.shortfalls.array().max(0.0) - level.duals.array() * level.shortfalls.array())
      .maxCoeff();
}

void refresh_shortfalls(Level& level, Team& team) {
  level.shortfalls = Vector();
  level.shortfalls = level.signed_scores(level.weights, team);
  level.shortfalls = 1 - level.shortfalls.array();
}

}  // namespace

void Lagrangian::measure_objective(const Level& level) {
  objective_ = level.design.space().square_norm(level.weights, team_) / 2 +
               (level.signed_costs.array().abs() * level.shortfalls.array().max(0.0)).sum();
}

void Lagrangian::measure_scale(const Level& level) {
  kernel_scale_ = level.design.kernel_scale();
  // Beyond this the Hessian's identity is lost to rounding.
  max_sharpness_ = std::clamp(1e12 / (level.signed_costs.cwiseAbs().maxCoeff() * kernel_scale_),
                              kFirstSharpness, 1e8);
}

void Lagrangian::run(Level& level, double allowed_gap, Eigen::ArrayXf expected) {
  // Φᵀβ must also give the scores of the weights, to within the tolerance.
  const double small_residual =
      std::min(allowed_gap / 10, settings_.tolerance * settings_.tolerance / kernel_scale_);
  const StageGoal goal{sharpness_, allowed_gap, small_residual, kernel_scale_,
                       settings_.max_steps - steps_};
  last_stage_steps_ = run_stage(level, goal, std::move(expected), team_);
  steps_ += last_stage_steps_;
}

void Lagrangian::round_hinges(Level& level) {
  level.duals.setConstant(level.rows(), 0.5);
  run(level, 0.0,
      (0.5 + sharpness_ / 2 * level.shortfalls.array()).max(0.0).min(1.0).cast<float>());
}

void Lagrangian::approach(Level& level, bool cold) {
  measure_scale(level);
  refresh_shortfalls(level, team_);
  // Very stiff hinges let each step admit only a few rows, so the costs are raised gradually.
  const double stiffness = level.signed_costs.cwiseAbs().mean() * kernel_scale_;
  double ease = stiffness > 10 * kMildStiffness ? kMildStiffness / stiffness : 1.0;
  // NOLINTNEXTLINE(bugprone-float-loop-counter): rounding costs one more stage at most.
  for (; ease < 1 && ease > 0; ease *= 10) {
    const Vector eased_costs = ease * level.signed_costs;
    Level eased{
        level.design, eased_costs, {}, std::move(level.weights), std::move(level.shortfalls), {}};
    warm_up(eased, std::exchange(cold, false));
    level.weights = std::move(eased.weights);
    level.shortfalls = std::move(eased.shortfalls);
    level.duals = ease * eased.duals;
    if (level.shortfalls.maxCoeff() <= 0) return;  // higher costs would change nothing
  }
  warm_up(level, cold);
}

void Lagrangian::warm_up(Level& level, bool cold) {
  if (cold) {
    sharpness_ = kFirstSharpness / kGrowth;
    round_hinges(level);
  }
  sharpness_ = kFirstSharpness;
  round_hinges(level);
}

Stop Lagrangian::converge(Level& level) {
  refresh_shortfalls(level, team_);
  measure_objective(level);
  const auto costs = level.signed_costs.array().abs();
  if (level.shortfalls.maxCoeff() <= 0 && 4 * objective_ < costs.minCoeff()) {
    solve_hard_margin(level);
    if (gap_ <= settings_.tolerance / 100 * objective_) return Stop::kOptimal;
  }
  // Where multipliers stay far below their bounds, hinges scaled to the bounds are needlessly
  // stiff.
  const auto support = static_cast<double>((level.duals.array() > 0).count());
  if (support > 0) sharpness_ = std::min(sharpness_, 10 * level.duals.sum() / support);
  // A stiff model swings wildly wherever its rows are taken away.
  caution_ = std::clamp(costs.mean() * kernel_scale_ / (100 * kMildStiffness), 1.0, 30.0);
  const Stop stop = solve(level, Role::kWhole, 0.0);
  // A gap that only rounding keeps open is closed.
  const double rounding = std::clamp(1e-15 * costs.sum() / objective_, 1e-10, 1e-6);
  return gap_ <= std::max(settings_.tolerance / 100, rounding) * objective_ ? Stop::kOptimal : stop;
}

// Weights that separate the classes bound every multiplier by ‖w‖²/2, so any cost above that has
// the same optimum. A far larger one only magnifies the rounding errors of rows on the margin.
void Lagrangian::solve_hard_margin(Level& level) {
  const Vector signed_costs = 2 * objective_ * level.signed_costs.cwiseSign();
  Level eased{level.design, signed_costs, {}, std::move(level.weights), {}, {}};
  const Settings exacting{settings_.tolerance / 1000, settings_.max_steps - steps_};
  Lagrangian inner(exacting, team_, progress_);
  inner.approach(eased, false);
  inner.converge(eased);
  steps_ += inner.steps();
  // Stretching a little puts every row beyond the margin, where the true costs do not matter.
  const double margin = 1 - std::clamp(eased.shortfalls.maxCoeff(), 0.0, 0.5);
  level.weights = eased.weights * ((1 + std::max(exacting.tolerance / 100, 1e-13)) / margin);
  level.duals = eased.duals.cwiseProduct(signed_costs).cwiseQuotient(level.signed_costs);
  refresh_shortfalls(level, team_);
  measure_objective(level);
  gap_ = slack(level) + residual_of(level, level.gradient(team_), kernel_scale_, team_);
}

void Lagrangian::approach_part(Level& level, double sharpness) {
  measure_scale(level);
  sharpness_ = std::min(sharpness, max_sharpness_);
  round_hinges(level);
}

Stop Lagrangian::converge_part(Level& level, double objective, double allowed_gap) {
  objective_ = objective;
  return solve(level, Role::kDetached, allowed_gap);
}

Stop Lagrangian::solve(Level& level, Role role, double allowed_gap) {
  const double relative_gap = settings_.tolerance / 100;
  const auto goal = [&] { return role == Role::kWhole ? relative_gap * objective_ : allowed_gap; };
  double best_gap = std::numeric_limits<double>::infinity();

  double new_slack = slack(level);
  Vector gradient;  // from the last check, if there was one
  for (int idle_stages = 0; idle_stages < kMaxIdleStages; ++idle_stages) {
    const double old_sharpness = sharpness_;
    const double growth = last_stage_steps_ > kSlowStage ? kGrowth / 2 : kGrowth;
    const double next_sharpness = std::min(sharpness_ * growth, max_sharpness_);
    const Rows rows = rows_in_play(level, caution_ * kBand / next_sharpness);
    const bool shrink = !rows.empty() && 2 * std::ssize(rows) < level.rows();
    if (shrink) {
      solve_part(level, role, rows, std::exchange(gradient, Vector()), 0.8 * goal());
    } else {
      gradient = Vector();
      sharpness_ = next_sharpness;
      run(level, goal(), level.duals.cast<float>());
    }
    if (role == Role::kWhole) {
      refresh_shortfalls(level, team_);
      measure_objective(level);
    }
    const double old_slack = std::exchange(new_slack, slack(level));
    gradient = level.gradient(team_);
    gap_ = new_slack + residual_of(level, gradient, kernel_scale_, team_);
    if (gap_ <= goal()) return Stop::kOptimal;
    if (steps_ >= settings_.max_steps || !std::isfinite(gap_)) break;
    progress_.reach(std::log(new_slack / objective_) / std::log(relative_gap));

    if (shrink) {
      // Fixed rows may have crossed the margin: resume as bluntly as their error asks.
      sharpness_ =
          std::max(std::min(1 / (kGrowth * worst_crossing(level)), sharpness_), old_sharpness);
      if (new_slack > old_slack / 2) caution_ *= new_slack > 10 * old_slack ? 8 : 2;
    }
    if (role == Role::kNested && last_stage_steps_ > kQuickStage) break;
    if (gap_ < 0.9 * best_gap) {
      best_gap = gap_;
      idle_stages = -1;
    }
  }
  return steps_ >= settings_.max_steps ? Stop::kIterationLimit : Stop::kPrecisionLimit;
}

void Lagrangian::solve_part(Level& level, Role role, const Rows& rows, Vector gradient,
                            double allowed_gap) {
  const Space& space = level.design.space();
  const Design design(level.design, rows, team_);
  const Vector costs = level.signed_costs(rows);
  Level part{.design = design,
             .signed_costs = costs,
             .base = {},
             .weights = Vector::Zero(design.space().size()),
             .shortfalls = level.shortfalls(rows),
             .duals = level.duals(rows)};
  // The whole level sets the peak memory, so it holds no more than it must meanwhile.
  if (role == Role::kWhole) level.shortfalls = Vector();
  if (gradient.size() == 0) gradient = level.gradient(team_);
  const Vector part_gradient = space.restrict_load(gradient, design.space(), team_);
  Vector step = space.free_step(std::move(gradient), design.space(), team_);
  if (role == Role::kWhole) {
    team_.for_chunks(step.size(), 1 << 18, [&](Index begin, Index count) {
      step.segment(begin, count) += level.weights.segment(begin, count);
    });
    level.weights = Vector();
  }
  part.base = part_gradient + design.load(costs.cwiseProduct(part.duals), team_);
  solve(part, Role::kNested, allowed_gap);
  level.duals(rows) = part.duals;
  space.add_part_step(design.space(), part_gradient, part.weights, step, team_);
  if (role == Role::kWhole) {
    level.weights = std::move(step);
  } else {
    level.weights += step;
    level.shortfalls -= level.signed_scores(step, team_);
  }
}

}  // namespace circlearn::newton
