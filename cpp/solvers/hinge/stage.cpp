#include "solvers/hinge/stage.hpp"

#include "additive/direction.hpp"
#include "solvers/hinge/line_search.hpp"

namespace circlearn::newton {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// A multiplier this close to its expected value has nothing left to do.
constexpr double kSettled = 1e-4;

// Makes Σβ = 0, without which the dual objective bounds nothing, by easing the heavier class.
void balance(Level& level, double imbalance) {
  const auto heavier = level.signed_costs.array() * imbalance > 0;
  const auto masses = level.signed_costs.array().abs() * level.duals.array();
  const double free = (heavier && level.duals.array() < 1).select(masses, 0.0).sum();
  const double ceiling = free > std::abs(imbalance) ? 1.0 : 2.0;
  // A remainder at rounding level is not worth moving a bounded row for.
  if (ceiling > 1 && std::abs(imbalance) <= 1e-13 * masses.sum()) return;
  const auto eased = heavier && level.duals.array() < ceiling;
  const double kept = std::max(1 - std::abs(imbalance) / eased.select(masses, 0.0).sum(), 0.0);
  level.duals = eased.select(kept * level.duals, level.duals);
}

// Only rows inside their smoothing zone have true curvature, but a step blind to the others is cut
// short by the first that enters. So a row that lately left its zone keeps the secant towards its
// expected multiplier, as in a primal-dual method. Full steps forget that, and are exact Newton.
class Stage {
 public:
  Stage(Level& level, const StageGoal& goal, Eigen::ArrayXf expected, Team& team)
      : level_(level), goal_(goal), expected_(std::move(expected)), team_(team) {}

  Index run() {
    for (Index steps = 0;; ++steps) {
      Vector minus_beta = smooth();
      const bool is_last = slack_ < 0.85 * goal_.allowed_gap;
      bool finished = gain_ == 0 || steps >= goal_.max_steps || (!is_last && gained_little(steps));
      const Vector gradient = finished && !is_last ? Vector() : level_.gradient(minus_beta, team_);
      minus_beta = Vector();
      finished = finished || (is_last && is_polished(gradient));
      if (finished) {
        level_.duals = multipliers();
        if (is_last) balance(level_, -Space::intercept(gradient));
        return steps;
      }
      const bool converging = is_last && steps > 0 && length_ > 0.9;
      step(gradient, {converging ? 0.01 : 0.1, slack_ > 0 ? slack_ / 10 : kInfinity});
      team_.poll();
    }
  }

 private:
  [[nodiscard]] auto multipliers(Index begin, Index count) const {
    return (level_.duals.segment(begin, count) +
            goal_.sharpness * level_.shortfalls.segment(begin, count))
        .cwiseMax(0.0)
        .cwiseMin(1.0);
  }
  [[nodiscard]] Vector multipliers() const { return multipliers(0, level_.rows()); }

  // Finds the slack and the curved rows, and returns −β.
  Vector smooth() {
    constexpr Index kChunk = 8192;
    Vector values(level_.rows());
    std::vector<Rows> found(ceil_div(level_.rows(), kChunk));
    slack_ = team_.sum_chunks(level_.rows(), kChunk, 0.0, [&](Index begin, Index count) {
      const auto costs = level_.signed_costs.segment(begin, count);
      auto duals = values.segment(begin, count);
      duals = multipliers(begin, count);
      found[begin / kChunk] = rows_where(begin, count, [&](Index row) {
        return std::max(values[row] * (1 - values[row]),
                        std::abs(values[row] - expected_[row]) - kSettled) > 0;
      });
      const double slack = slack_of(costs, level_.shortfalls.segment(begin, count), duals);
      duals.array() *= -costs.array();
      return slack;
    });
    curved_.clear();
    for (const Rows& rows : found) curved_.insert(curved_.end(), rows.begin(), rows.end());
    if (curved_.empty()) {
      // Nothing holds the intercept; the row nearest its zone will be the first to.
      Index nearest = 0;
      (level_.duals.array() + goal_.sharpness * level_.shortfalls.array() - 0.5)
          .abs()
          .minCoeff(&nearest);
      curved_.push_back(static_cast<std::int32_t>(nearest));
    }
    return values;
  }

  // Accuracy much beyond the slack would be undone by the next stage.
  [[nodiscard]] bool gained_little(Index steps) const {
    const double full_step = std::min(length_ * length_, 1.0);
    // With no row in its zone there is no slack, and a second full step finds nothing.
    if (slack_ == 0) return steps >= 2 && full_step > 0.99;
    return gain_ <= slack_ / 2 * full_step;
  }

  bool is_polished(const Vector& gradient) {
    const double residual = residual_of(level_, gradient, goal_.kernel_scale, team_);
    // Steps that neither gain nor shrink the residual have met rounding errors.
    if (residual > least_residual_ / 2 && gain_ < 1e-6 * goal_.allowed_gap * std::min(length_, 1.0))
      ++futile_steps_;
    least_residual_ = std::min(residual, least_residual_);
    return residual <= goal_.small_residual || futile_steps_ >= 3;
  }

  [[nodiscard]] Vector curvatures() const {
    Vector result(std::ssize(curved_));
    for (Index i = 0; i < result.size(); ++i) {
      const Index row = curved_[i];
      const double unclipped = level_.duals[row] + goal_.sharpness * level_.shortfalls[row];
      const double dual = std::clamp(unclipped, 0.0, 1.0);
      const double change = std::max(std::abs(dual - expected_[row]), kSettled);
      result[i] = goal_.sharpness * std::abs(level_.signed_costs[row]) * change /
                  (change + std::abs(unclipped - dual));
    }
    return result;
  }

  void step(const Vector& gradient, Accuracy accuracy) {
    const Vector direction =
        newton_direction(level_.design, curved_, curvatures(), gradient, accuracy, team_);
    const double slope = gradient.dot(direction);
    gain_ = 0.0;
    if (!(slope < 0) || std::isinf(slope)) return;
    const Vector progress = level_.signed_scores(direction, team_);
    const Line line{slope, level_.design.space().square_norm(direction, team_), progress};
    length_ = search_line(level_, goal_.sharpness, line, team_);
    gain_ = -slope * length_;
    level_.weights += length_ * direction;

    const Eigen::ArrayXf remembered = expected_(curved_);
    team_.for_chunks(level_.rows(), 16384, [&](Index begin, Index count) {
      level_.shortfalls.segment(begin, count) -= length_ * progress.segment(begin, count);
      expected_.segment(begin, count) = multipliers(begin, count).cast<float>();
    });
    const auto kept = static_cast<float>(std::max(1 - length_, 0.0));
    for (Index i = 0; i < remembered.size(); ++i) {
      float& dual = expected_[curved_[i]];
      if (dual * (1 - dual) == 0) dual += kept * (remembered[i] - dual);
    }
  }

  Level& level_;
  const StageGoal& goal_;
  Eigen::ArrayXf expected_;
  Team& team_;
  Rows curved_;
  double slack_ = 0.0;
  double gain_ = kInfinity;  // about twice the last step's fall in the objective
  double length_ = 1.0;
  double least_residual_ = kInfinity;
  int futile_steps_ = 0;
};

}  // namespace

double residual_of(const Level& level, const Vector& gradient, double kernel_scale, Team& team) {
  const double imbalance = Space::intercept(gradient);
  return (level.design.space().dual_square_norm(gradient, team) +
          kernel_scale * imbalance * imbalance) /
         2;
}

Index run_stage(Level& level, const StageGoal& goal, Eigen::ArrayXf expected, Team& team) {
  return Stage(level, goal, std::move(expected), team).run();
}

}  // namespace circlearn::newton
