// An approximate inverse of the Hessian. A dense solve on a few knots a curve captures what the
// columns share, and each curve's own block captures the detail between those knots.
#pragma once

#include "additive/curve_smoother.hpp"
#include "additive/design.hpp"
#include "support/cholesky.hpp"

namespace circlearn::newton {

class Preconditioner {
 public:
  Preconditioner(const Design& design, const Vector& curvatures, Index knot_budget, Team& team);

  [[nodiscard]] Vector apply(const Vector& load, Team& team) const;

 private:
  [[nodiscard]] bool is_thinned(Index curve) const;

  const Space& space_;
  Space coarse_;
  Cholesky factor_;
  std::vector<CurveSmoother> smoothers_;
};

}  // namespace circlearn::newton
