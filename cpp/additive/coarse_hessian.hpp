// The Hessian P + Φᵀ diag(curvatures) Φ as a dense matrix, on the design's knots or fewer.
#pragma once

#include "additive/design.hpp"

namespace circlearn::newton {

// The lower triangle. A curve of `coarse` with fewer knots than the design's has no curvature:
// its last weight is left uncoupled.
Matrix coarse_hessian(const Design& design, const Vector& curvatures, const Space& coarse,
                      Team& team);

}  // namespace circlearn::newton
