// The Hessian P + Φᵀ diag(curvatures) Φ as a dense matrix, on the design's basis or a coarser one.
#pragma once

#include "additive/design.hpp"
#include "additive/lookup.hpp"

namespace circlearn::additive {

inline constexpr Index kNoTerm = -1;

struct CoarseBasis {
  Basis basis;                         // null for a term that is left out
  std::vector<std::vector<Hat>> hats;  // for each lookup block that is coarsened, and else empty
};

// The lower triangle. If a diagonal term that the basis leaves out is `eliminated`, the result is
// the Schur complement, for which `inverse_diagonal` is the inverse of that term's own Hessian.
Matrix coarse_hessian(const Design& design, const Vector& curvatures, const CoarseBasis& coarse,
                      Index eliminated, const Vector& inverse_diagonal, Team& team);

}  // namespace circlearn::additive
