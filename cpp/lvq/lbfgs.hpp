// Limited-memory BFGS. The prototypes' step is the first step's length, and its ratio to Omega's
// scales the two blocks.
#pragma once

#include <array>

#include "lvq/solvers.hpp"

namespace circlearn::lvq {

constexpr Index kMemory = 6;
constexpr int kMaxBacktracks = 20;
constexpr double kSufficientFall = 1e-4;

struct Iterate {
  Vector parameters, gradient;
  Score score;
};

// The inverse Hessian that the last few steps imply.
class Curvature {
 public:
  void learn(const Iterate& from, const Iterate& to) {
    const auto step = to.parameters - from.parameters;
    const auto change = to.gradient - from.gradient;
    const double product = step.dot(change), change_norm = change.squaredNorm();
    // The cost is not convex; a pair without positive curvature would spoil the directions.
    if (!(product > 1e-10 * change_norm && change_norm > 0)) return;
    Pair& pair = pairs_[learned_++ % kMemory];
    pair.step = step;
    pair.change = change;
    pair.product = product;
    scale_ = product / change_norm;
  }

  void descent_direction(const Vector& gradient, double first_length, Vector& direction) {
    const Index oldest = std::max<Index>(learned_ - kMemory, 0);
    direction = -gradient;
    for (Index age = learned_ - 1; age >= oldest; --age) {
      Pair& pair = pairs_[age % kMemory];
      pair.share = pair.step.dot(direction) / pair.product;
      direction -= pair.share * pair.change;
    }
    direction *= empty() ? first_length / gradient.norm() : scale_;
    for (Index age = oldest; age < learned_; ++age) {
      const Pair& pair = pairs_[age % kMemory];
      direction += (pair.share - pair.change.dot(direction) / pair.product) * pair.step;
    }
  }

  void forget() { learned_ = 0; }
  [[nodiscard]] bool empty() const { return learned_ == 0; }

 private:
  struct Pair {
    Vector step, change;
    double product = 0.0, share = 0.0;
  };

  std::array<Pair, kMemory> pairs_;
  Index learned_ = 0;
  double scale_ = 1.0;
};

// Backtracks to the minimum of a parabola until the cost falls enough.
inline bool search_line(Cost& cost, const Iterate& from, const Vector& direction, Iterate& to) {
  const double slope = from.gradient.dot(direction);
  if (!(slope < 0)) return false;
  double length = 1.0;
  for (int attempt = 0; attempt < kMaxBacktracks; ++attempt) {
    to.parameters = from.parameters + length * direction;
    to.score = cost.evaluate(to.parameters, &to.gradient);
    const double rise = to.score.cost - from.score.cost;
    if (rise < 0 && rise <= kSufficientFall * length * slope) return true;
    const double shrink = -0.5 * slope * length / (rise - slope * length);
    length *= shrink > 0.1 ? std::min(shrink, 0.5) : 0.1;
  }
  return false;
}

inline Stop minimize_lbfgs(Cost& cost, const Settings& settings, Vector& parameters,
                           History& history, Team& /*team*/) {
  Iterate current{parameters, {}, {}}, next;
  // The cost ignores the norm of Omega, and a longer Omega turns more slowly.
  current.parameters.tail(parameters.size() - cost.layout().prototype_size()) *=
      settings.prototype_step / settings.omega_step;
  current.score = cost.evaluate(current.parameters, &current.gradient);
  history.record(current.parameters, current.score);
  Curvature curvature;
  Vector direction;
  while (history.running()) {
    curvature.descent_direction(current.gradient, settings.prototype_step, direction);
    if (search_line(cost, current, direction, next)) {
      curvature.learn(current, next);
      std::swap(current, next);
      history.record(current.parameters, current.score);
    } else if (curvature.empty()) {
      break;
    } else {
      curvature.forget();
    }
  }
  parameters = current.parameters;
  return history.running() ? Stop::converged : history.stop();
}

}  // namespace circlearn::lvq
