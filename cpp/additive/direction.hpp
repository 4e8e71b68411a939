// The Newton direction: (P + Φ_Jᵀ diag(curvatures) Φ_J) d = −gradient, for the curved rows J.
#pragma once

#include "additive/design.hpp"

namespace circlearn::newton {

// When an iterative solve may stop; small systems are solved exactly.
struct Accuracy {
  double factor;  // by which the residual must shrink
  // A step's stiff part is easy to find and can hide the rest, so the shrinking is measured from
  // no more than this gain in the objective.
  double largest_gain;
};

Vector newton_direction(const Design& design, const Rows& curved, const Vector& curvatures,
                        const Vector& gradient, Accuracy accuracy, Team& team);

}  // namespace circlearn::newton
