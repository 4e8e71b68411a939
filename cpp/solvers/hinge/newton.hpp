// One outer iteration of the augmented Lagrangian method. Each hinge is smoothed so that its slope
// is clip(multiplier + σ · residual, 0, 1), and semismooth Newton steps minimise the result.
#pragma once

#include "solvers/hinge/recovery.hpp"

namespace circlearn::hinge {

struct InnerGoal {
  double sigma;
  // An iteration whose complementarity is within this gap is the last, and goes on until the
  // weights and the multipliers agree.
  double allowed_gap;
  Agreement agreement;
  Index max_steps;
};

// Moves the weights, then replaces the multipliers by the slopes. `expected` is a guess at those.
// Returns the number of steps.
Index minimize_smoothed(Subproblem& problem, const InnerGoal& goal, Eigen::ArrayXf expected,
                        additive::DirectionSolver& directions, Team& team);

}  // namespace circlearn::hinge
