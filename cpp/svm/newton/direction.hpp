// The Newton direction: (P + Φ_Jᵀ diag(curvatures) Φ_J) d = −gradient, for the curved rows J.
#pragma once

#include "svm/newton/design.hpp"

namespace circlearn::newton {

// An iterative solve reduces the error by the factor `accuracy`; small systems are solved exactly.
Vector newton_direction(const Design& design, const Rows& curved, const Vector& curvatures,
                        const Vector& gradient, double accuracy, Team& team);

}  // namespace circlearn::newton
