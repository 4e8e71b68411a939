#include "solvers/hinge/newton.hpp"

#include "solvers/hinge/constants.hpp"
#include "solvers/hinge/line_search.hpp"

namespace circlearn::hinge {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Only rows inside their smoothing zone have true curvature, but a step blind to the others is cut
// short by the first that enters. So a row that lately left its zone keeps the secant towards its
// expected slope, as in a primal-dual method. Full steps forget that, and are exact Newton.
class SemismoothNewton {
 public:
  SemismoothNewton(Subproblem& problem, const InnerGoal& goal, Eigen::ArrayXf expected,
                   additive::DirectionSolver& directions, Team& team)
      : problem_(problem),
        goal_(goal),
        expected_(std::move(expected)),
        directions_(directions),
        team_(team) {}

  [[nodiscard]] auto slopes(Index begin, Index count) const {
    return (problem_.multipliers.segment(begin, count) +
            goal_.sigma * problem_.residuals.segment(begin, count))
        .cwiseMax(0.0)
        .cwiseMin(1.0);
  }

  Index run() {
    for (Index steps = 0;; ++steps) {
      Vector minus_beta = smooth();
      const bool is_last = complementarity_ < kFinalComplementarity * goal_.allowed_gap;
      const bool is_spent = gain_ == 0 || steps >= goal_.max_steps;
      Vector gradient;
      if (!is_spent && (is_last || !gained_little(steps)))
        gradient = problem_.gradient(minus_beta, team_);
      if (gradient.size() == 0 || (is_last && is_stationary(gradient))) {
        problem_.multipliers = slopes(0, problem_.rows());
        if (is_last) balance(problem_, -problem_.imbalance(minus_beta));
        return steps;
      }
      minus_beta = Vector();
      if (is_last && try_recovery()) return steps;
      const bool converging = is_last && steps > 0 && length_ > 0.9;
      step(gradient, {converging ? kFineSolve : kRoughSolve,
                      complementarity_ > 0 ? complementarity_ / 10 : kInfinity});
      team_.poll();
    }
  }

 private:
  // Finds the complementarity and the curved rows, and returns −β.
  Vector smooth() {
    constexpr Index kChunk = 8192;
    Vector values(problem_.rows());
    std::vector<Rows> found(ceil_div(problem_.rows(), kChunk));
    complementarity_ =
        team_.sum_chunks(problem_.rows(), kChunk, 0.0, [&](Index begin, Index count) {
          const auto costs = problem_.signed_costs.segment(begin, count).array();
          auto own = values.segment(begin, count);
          own = slopes(begin, count);
          found[begin / kChunk] = rows_where(begin, count, [&](Index row) {
            return std::max(values[row] * (1 - values[row]),
                            std::abs(values[row] - expected_[row]) - kSettled) > 0;
          });
          const double sum =
              (costs.abs() * violations(problem_.residuals.segment(begin, count), own)).sum();
          own.array() *= -costs;
          return sum;
        });
    curved_.clear();
    for (const Rows& rows : found) curved_.insert(curved_.end(), rows.begin(), rows.end());
    if (curved_.empty()) {
      // Nothing holds the intercept; the row nearest its zone will be the first to.
      Index nearest = 0;
      (problem_.multipliers.array() + goal_.sigma * problem_.residuals.array() - 0.5)
          .abs()
          .minCoeff(&nearest);
      curved_.push_back(static_cast<std::int32_t>(nearest));
    }
    return values;
  }

  // Accuracy much beyond the complementarity would be undone by the next outer iteration.
  [[nodiscard]] bool gained_little(Index steps) const {
    const double full_step = std::min(length_ * length_, 1.0);
    // With no row in its zone there is nothing to compare with, and a second full step finds
    // nothing.
    if (complementarity_ == 0) return steps >= 2 && full_step > 0.99;
    return gain_ <= kEnoughGain * complementarity_ * full_step;
  }

  bool is_stationary(const Vector& gradient) {
    const double found = stationarity(problem_.design.basis().dual_square_norm(gradient, team_),
                                      Basis::intercept(gradient), goal_.agreement.kernel_scale);
    // Steps that neither gain nor shrink the gradient have met rounding errors.
    if (found > least_stationarity_ / 2 &&
        gain_ < 1e-6 * goal_.allowed_gap * std::min(length_, 1.0)) {
      ++futile_steps_;
    }
    least_stationarity_ = std::min(found, least_stationarity_);
    return futile_steps_ >= 3 || goal_.agreement.holds(problem_.design, gradient, found, team_);
  }

  // Once steps are dear and the weights have little left to gain, only the multipliers need move.
  bool try_recovery() {
    if (!directions_.has_struggled() || std::ssize(curved_) < kLargeSystem) return false;
    if (std::min(gain_ / std::min(length_, 1.0), least_stationarity_) >
        kRecoveryGain * goal_.allowed_gap)
      return false;
    const Vector kept = std::exchange(problem_.multipliers, slopes(0, problem_.rows()));
    const double curvature = goal_.sigma * problem_.costs().mean() / kRecoveryEase;
    Agreement agreement = goal_.agreement;
    agreement.stationarity = 0.9 * (goal_.allowed_gap - complementarity_);
    if (recover_multipliers(problem_, curvature, agreement, directions_, team_)) return true;
    problem_.multipliers = kept;
    return false;
  }

  [[nodiscard]] Vector curvatures() const {
    Vector result(std::ssize(curved_));
    for (Index i = 0; i < result.size(); ++i) {
      const Index row = curved_[i];
      const double unclipped = problem_.multipliers[row] + goal_.sigma * problem_.residuals[row];
      const double slope = std::clamp(unclipped, 0.0, 1.0);
      const double change = std::max(std::abs(slope - expected_[row]), kSettled);
      result[i] = goal_.sigma * std::abs(problem_.signed_costs[row]) * change /
                  (change + std::abs(unclipped - slope));
    }
    return result;
  }

  void step(const Vector& gradient, additive::Accuracy accuracy) {
    const Vector direction =
        directions_.solve(problem_.design, curved_, curvatures(), gradient, accuracy);
    const double slope = gradient.dot(direction);
    gain_ = 0.0;
    if (!(slope < 0) || std::isinf(slope)) return;
    const Vector rates = problem_.signed_scores(direction, team_);
    const Line line{slope, problem_.design.basis().square_norm(direction, team_), rates};
    length_ = search_line(problem_, goal_.sigma, line, team_);
    gain_ = -slope * length_;
    problem_.weights += length_ * direction;

    const Eigen::ArrayXf remembered = expected_(curved_);
    team_.for_chunks(problem_.rows(), 16384, [&](Index begin, Index count) {
      problem_.residuals.segment(begin, count) -= length_ * rates.segment(begin, count);
      expected_.segment(begin, count) = slopes(begin, count).cast<float>();
    });
    const auto kept = static_cast<float>(std::max(1 - length_, 0.0));
    for (Index i = 0; i < remembered.size(); ++i) {
      float& now = expected_[curved_[i]];
      if (now * (1 - now) == 0) now += kept * (remembered[i] - now);
    }
  }

  Subproblem& problem_;
  const InnerGoal& goal_;
  Eigen::ArrayXf expected_;
  additive::DirectionSolver& directions_;
  Team& team_;
  Rows curved_;
  double complementarity_ = 0.0;
  double gain_ = kInfinity;  // about twice the last step's fall in the objective
  double length_ = 1.0;
  double least_stationarity_ = kInfinity;
  int futile_steps_ = 0;
};

}  // namespace

Index minimize_smoothed(Subproblem& problem, const InnerGoal& goal, Eigen::ArrayXf expected,
                        additive::DirectionSolver& directions, Team& team) {
  return SemismoothNewton(problem, goal, std::move(expected), directions, team).run();
}

}  // namespace circlearn::hinge
