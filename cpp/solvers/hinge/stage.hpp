// One stage of the augmented Lagrangian method. Each hinge is smoothed so that its multiplier is
// clip(dual + sharpness · shortfall, 0, 1), and semismooth Newton steps minimise the result.
#pragma once

#include "solvers/hinge/level.hpp"

namespace circlearn::newton {

// Σ cost · (hinge − dual · shortfall): the duality gap, if the weights are exactly Φᵀβ.
double slack_of(const auto& signed_costs, const auto& shortfalls, const auto& duals) {
  return (signed_costs.array().abs() *
          (shortfalls.array().max(0.0) - duals.array() * shortfalls.array()))
      .sum();
}

// The rest of the gap: ½ ‖w − Φᵀβ‖², and the effect of any imbalance in β.
double residual_of(const Level& level, const Vector& gradient, double kernel_scale, Team& team);

struct StageGoal {
  double sharpness;
  // A stage whose slack is within this gap is the last, and goes on to `small_residual`.
  double allowed_gap;
  double small_residual;
  double kernel_scale;
  Index max_steps;
};

// Moves the weights, then replaces the duals by the multipliers. `expected` is a guess at those.
// Returns the number of steps.
Index run_stage(Level& level, const StageGoal& goal, Eigen::ArrayXf expected, Team& team);

}  // namespace circlearn::newton
