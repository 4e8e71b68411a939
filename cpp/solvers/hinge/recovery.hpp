// Multipliers for weights that are already good enough. An iterative solve leaves a residual that
// is small for the weights but, magnified by P⁻¹, large for the dual. Moving only the multipliers
// removes it, with a far milder system than Newton's.
#pragma once

#include "additive/direction.hpp"
#include "solvers/hinge/subproblem.hpp"

namespace circlearn::hinge {

// When the weights and P⁻¹Φᵀβ count as one model.
struct Agreement {
  double stationarity;  // the most of the duality gap that their difference may take
  double tolerance;     // on the difference in any score
  double kernel_scale;

  [[nodiscard]] bool holds(const Design& design, const Vector& gradient, double found,
                           Team& team) const;
};

// Moves the multipliers that are off their bounds, whose mean curvature in the system is
// `curvature`. Returns whether the stationarity is then small enough. The scores may still differ
// by more than the tolerance, where few rows are on the margin to hold the weights.
bool recover_multipliers(Subproblem& problem, double curvature, const Agreement& agreement,
                         additive::DirectionSolver& directions, Team& team);

}  // namespace circlearn::hinge
