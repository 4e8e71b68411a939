#include "svm/newton/lagrangian.hpp"

#include "svm/newton/direction.hpp"
#include "svm/newton/line_search.hpp"
#include "svm/smo/working_set.hpp"

namespace circlearn::newton {
using smo::tune;
namespace {

const bool kLog = tune("LOG", 0);
const double kFirstSharpness = tune("RHO", 2);
const double kGrowth = tune("GROW", 4);
// A stage ends when a step gains less than this fraction of the slack.
const double kStageGain = tune("ETA", 1);
// Rows within this many smoothing widths of the margin stay in play.
const double kBand = tune("BAND", 3);
const double kAccuracy = tune("ACC", 0.1);
double now() {
  static auto t0 = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - t0).count() * 1e3;
}

double slack_of(const auto& signed_costs, const auto& shortfalls, const auto& duals) {
  return (signed_costs.abs() * (shortfalls.max(0.0) - duals * shortfalls)).sum();
}

// The smoothed hinges at the current weights.
struct Smoothed {
  Vector minus_beta;
  Rows curved;
  double slack;
};

Smoothed smooth(const Level& level, double sharpness, const Eigen::ArrayXf& expected, Team& team) {
  constexpr Index kChunk = 8192;
  Smoothed result{Vector(level.rows()), {}, 0.0};
  std::vector<Rows> curved(ceil_div(level.rows(), kChunk));
  result.slack = team.sum_chunks(level.rows(), kChunk, 0.0, [&](Index begin, Index count) {
    const auto costs = level.signed_costs.segment(begin, count).array();
    const auto shortfalls = level.shortfalls.segment(begin, count).array();
    auto duals = result.minus_beta.segment(begin, count).array();
    duals = (level.duals.segment(begin, count).array() + sharpness * shortfalls).max(0.0).min(1.0);
    curved[begin / kChunk] = rows_where(begin, count, [&](Index row) {
      const double dual = result.minus_beta[row];
 return (dual * (1 - dual) > 0) | (std::abs(dual - expected[row]) > 0.01);
    });
    const double slack = slack_of(costs, shortfalls, duals);
    duals *= -costs;
    return slack;
  });
  for (const Rows& rows : curved)
    result.curved.insert(result.curved.end(), rows.begin(), rows.end());
  return result;
}

struct Step {
  double gain;  // twice the fall in the objective, about
  double length;
};

Step take_step(Level& level, double sharpness, Rows curved, Eigen::ArrayXf& expected, const Vector& gradient, double accuracy,
               Team& team) {
  if (curved.empty()) {
    // Nothing holds the intercept; the row nearest its zone will be the first to.
    Index nearest = 0;
    (level.duals.array() + sharpness * level.shortfalls.array() - 0.5).abs().minCoeff(&nearest);
    curved.push_back(static_cast<std::int32_t>(nearest));
  }
  Vector curvatures(std::ssize(curved));
  for (Index i = 0; i < curvatures.size(); ++i) {
    const Index row = curved[i];
    const double unclipped = level.duals[row] + sharpness * level.shortfalls[row];
    const double dual = std::clamp(unclipped, 0.0, 1.0);
    const double change = std::max(std::abs(dual - expected[row]), 0.01);
    curvatures[i] = sharpness * std::abs(level.signed_costs[row]) * change / (change + std::abs(unclipped - dual));
  }
  const Vector direction =
      newton_direction(level.design, curved, curvatures, gradient, accuracy, team);
  const double slope = gradient.dot(direction);
  if (!(slope < 0) || std::isinf(slope)) return {0.0, 0.0};
  const Vector progress = level.signed_scores(direction, team);
  const Line line{slope, level.design.space().square_norm(direction, team), progress};
  const double length = search_line(level, sharpness, line, team);
  static const double kAhead = tune("AHEAD", 4), kMost = tune("MOST", 1);
  const double ahead = std::max(length, std::min(kMost, kAhead * length));
  expected = (level.duals + sharpness * (level.shortfalls - ahead * progress)).array().max(0.0).min(1.0).cast<float>();
  level.weights += length * direction;
  level.shortfalls -= length * progress;
  return {-slope * length, length};
}

// Makes Σβ = 0, without which the dual objective bounds nothing, by easing the heavier class.
void balance(Level& level, double imbalance) {
  const auto heavier = level.signed_costs.array() * imbalance > 0;
  const auto masses = level.signed_costs.array().abs() * level.duals.array();
  const double free = (heavier && level.duals.array() < 1).select(masses, 0.0).sum();
  const double ceiling = free >= std::abs(imbalance) ? 1.0 : 2.0;
  // A remainder at rounding level is not worth moving a bounded row for.
  if (ceiling > 1 && std::abs(imbalance) < 1e-13 * masses.sum()) return;
  const auto eased = heavier && level.duals.array() < ceiling;
  const double kept = std::max(1 - std::abs(imbalance) / eased.select(masses, 0.0).sum(), 0.0);
  level.duals = eased.select(kept * level.duals, level.duals);
}

Rows rows_in_play(const Level& level, double band) {
  return rows_where(0, level.rows(), [&](Index row) {
    const double dual = level.duals[row];
    const double shortfall = level.shortfalls[row];
    return ((dual > 0) | (shortfall > -band)) & ((dual < 1) | (shortfall < band));
  });
}

}  // namespace

double Lagrangian::residual(const Level& level, const Vector& gradient) const {
  const double imbalance = Space::intercept(gradient);
  return (level.design.space().dual_square_norm(gradient, team_) +
          kernel_scale_ * imbalance * imbalance) /
         2;
}

Gap Lagrangian::measure(const Level& level) {
  return {slack_of(level.signed_costs.array(), level.shortfalls.array(), level.duals.array()),
          residual(level, level.gradient(team_))};
}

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

void Lagrangian::approach(Level& level, bool cold) {
  measure_scale(level);
  level.shortfalls = 1 - level.signed_scores(level.weights, team_).array();
  for (sharpness_ = cold ? kFirstSharpness / kGrowth : kFirstSharpness;; sharpness_ *= kGrowth) {
    level.duals.setConstant(level.rows(), 0.5);
    run_stage(level, 0.0);
    if (sharpness_ >= kFirstSharpness) return;
  }
}

Stop Lagrangian::converge(Level& level) {
  level.shortfalls = 1 - level.signed_scores(level.weights, team_).array();
  measure_objective(level);
  const Stop stop = solve(level, 0, 0.0);
  // A gap that only rounding keeps open is closed.
  return gap_.total() <= std::max(settings_.tolerance / 100, 1e-10) * objective_ ? Stop::kOptimal
                                                                                 : stop;
}

void Lagrangian::approach_part(Level& level, double sharpness) {
  measure_scale(level);
  sharpness_ = std::min(sharpness, max_sharpness_);
  level.duals.setConstant(level.rows(), 0.5);
  run_stage(level, 0.0);
}

Stop Lagrangian::converge_part(Level& level, double objective, double allowed_gap) {
  objective_ = objective;
  return solve(level, 1, allowed_gap);
}

Stop Lagrangian::solve(Level& level, int depth, double allowed_gap) {
  const double relative_gap = settings_.tolerance / 100;
  double best_gap = std::numeric_limits<double>::infinity();
  double band = kBand;
  for (int idle_stages = 0; idle_stages < 12; ++idle_stages) {
    if (depth == 0) allowed_gap = relative_gap * objective_;
    const double last_sharpness = sharpness_;
    const double next_sharpness = std::min(sharpness_ * kGrowth, max_sharpness_);
    const Rows rows = level.rows() > 500 ? rows_in_play(level, band / next_sharpness) : Rows();
    const bool shrink = !rows.empty() && 2 * std::ssize(rows) < level.rows();
    if (shrink) {
      solve_part(level, rows, depth + 1, 0.8 * allowed_gap);
    } else {
      sharpness_ = next_sharpness;
      run_stage(level, allowed_gap);
      if (depth == 0) level.shortfalls = 1 - level.signed_scores(level.weights, team_).array();
    }
    if (depth == 0) measure_objective(level);
    gap_ = measure(level);
    if (kLog)
      printf("%8.1f depth %d rows %ld shrink %d gap %g + %g\n", now(), depth, level.rows(), shrink,
             gap_.slack / objective_, gap_.residual / objective_);
    if (gap_.total() <= (depth == 0 ? relative_gap * objective_ : allowed_gap))
      return Stop::kOptimal;
    if (!std::isfinite(gap_.total())) break;
    if (steps_ >= settings_.max_steps) return Stop::kIterationLimit;
    progress_.reach(std::log(gap_.slack / objective_) / std::log(relative_gap));
    if (shrink) {
      // Some fixed rows crossed the margin: resume as bluntly as their error asks, with more room.
      const double crossing =
          (level.shortfalls.array().max(0.0) - level.duals.array() * level.shortfalls.array())
              .maxCoeff();
      sharpness_ = std::clamp(1 / (kGrowth * crossing), last_sharpness, sharpness_);
      band *= 2;
    }
    if (gap_.total() < 0.9 * best_gap) {
      best_gap = gap_.total();
      idle_stages = -1;
    }
  }
  return Stop::kPrecisionLimit;
}

void Lagrangian::solve_part(Level& level, const Rows& rows, int depth, double allowed_gap) {
  const Space& space = level.design.space();
  const Design design(level.design, rows, team_);
  const Vector costs = level.signed_costs(rows);
  Vector gradient = level.gradient(team_);
  const Vector part_gradient = space.restrict_load(gradient, design.space(), team_);
  Level part{
      design,           costs, {}, Vector::Zero(design.space().size()), level.shortfalls(rows),
      level.duals(rows)};
  part.base = part_gradient + design.load(costs.cwiseProduct(part.duals), team_);
  solve(part, depth, allowed_gap);
  level.duals(rows) = part.duals;
  const Vector step =
      space.extend_step(std::move(gradient), design.space(), part_gradient, part.weights, team_);
  level.weights += step;
  if (depth == 1) {
    level.shortfalls = 1 - level.signed_scores(level.weights, team_).array();
  } else {
    level.shortfalls -= level.signed_scores(step, team_);
  }
}

void Lagrangian::run_stage(Level& level, double allowed_gap) {
  // In the last stage, Φᵀβ must also give the scores of the weights to within the tolerance.
  const double small_residual =
      std::min(allowed_gap / 10, settings_.tolerance * settings_.tolerance / kernel_scale_);
  Step last{std::numeric_limits<double>::infinity(), 1.0};
  double least_residual = last.gain;
  Eigen::ArrayXf expected = level.duals.cast<float>();
 if (allowed_gap == 0) expected = (level.duals + sharpness_ / tune("APP", 2) * level.shortfalls).array().max(0.0).min(1.0).cast<float>();
  for (int futile_steps = 0;;) {
    Smoothed now = smooth(level, sharpness_, expected, team_);
    const bool last_stage = now.slack < 0.85 * allowed_gap;
    bool finished = last.gain == 0 || steps_ >= settings_.max_steps ||
                    (!last_stage && last.gain <= kStageGain * now.slack *
                                                     std::min(last.length * last.length, 1.0));
    Vector gradient;
    if (!finished || last_stage) gradient = level.gradient(now.minus_beta, team_);
    if (last_stage) {
      const double left = residual(level, gradient);
      // Full steps that no longer shrink the residual have met rounding errors.
      if (left > least_residual / 2 && last.gain < 1e-6 * allowed_gap) ++futile_steps;
      least_residual = std::min(left, least_residual);
      finished = finished || left <= small_residual || futile_steps >= 3;
    }
    if (finished) {
      level.duals = (level.duals + sharpness_ * level.shortfalls).cwiseMax(0.0).cwiseMin(1.0);
      if (last_stage) balance(level, -Space::intercept(gradient));
      return;
    }
    now.minus_beta = Vector();
    const Index curved = std::ssize(now.curved);
    last = take_step(level, sharpness_, std::move(now.curved), expected, gradient, last_stage && last.length > 0.9 && std::isfinite(last.gain) ? 1e-2 : kAccuracy, team_);
    ++steps_;
    if (kLog)
      printf("%8.1f   step %ld rows %ld size %ld J %ld rho %g slack %g gain %g t %g %s\n",
             newton::now(), steps_, level.rows(), level.weights.size(), curved, sharpness_,
             now.slack, last.gain, last.length, last_stage ? "last" : "");
    team_.poll();
  }
}

}  // namespace circlearn::newton
