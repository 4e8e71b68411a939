// One outer iteration of the augmented Lagrangian method. Each hinge is smoothed so that its slope
// is clip(multiplier + σ · residual, 0, 1), and semismooth Newton steps minimise the result.
#pragma once

#include "additive/direction.hpp"
#include "solvers/hinge/subproblem.hpp"

namespace circlearn::hinge {

struct InnerGoal {
  double sigma;
  // An iteration whose complementarity is within this gap is the last, and goes on until it
  // reaches `stationarity`.
  double allowed_gap;
  double stationarity;
  double kernel_scale;
  Index max_steps;
};

// Moves the weights, then replaces the multipliers by the slopes. `expected` is a guess at those.
// Returns the number of steps.
Index minimize_smoothed(Subproblem& problem, const InnerGoal& goal, Eigen::ArrayXf expected,
                        additive::DirectionSolver& directions, Team& team);

}  // namespace circlearn::hinge
