// An approximate inverse of the Hessian P + Φᵀ diag(curvatures) Φ, on two levels. A dense solve on
// a few entries of each term captures what the terms share, and each term's smoother captures its
// own detail. One diagonal term, however large, can be eliminated exactly.
#pragma once

#include "additive/coarse_hessian.hpp"
#include "support/cholesky.hpp"

namespace circlearn::additive {

class Preconditioner {
 public:
  // `design` must be in the smallest basis that scores its rows. The dense solve takes about
  // `budget` entries of the lookup blocks; with none, this is block Jacobi. `eliminated` may be
  // kNoTerm.
  Preconditioner(const Design& design, const Vector& curvatures, Index eliminated, Index budget,
                 Team& team);

  // Without `smooth`, this is the exact solve within the dense level and the eliminated term.
  [[nodiscard]] Vector apply(const Vector& dual, Team& team, bool smooth = true) const;

 private:
  // A term that the dense solve leaves out can imitate the intercept, so it is solved together
  // with that, by the Sherman-Morrison formula.
  struct WithIntercept {
    Vector means;     // Φᵀ curvatures / Σ curvatures
    Vector response;  // of the smoother to `means`
    double gain = 0.0;
  };

  CoarseBasis prepare_terms(Index budget, Team& team);
  [[nodiscard]] Vector two_level(const Vector& dual, bool smooth, Team& team) const;

  const Design& design_;
  const Vector& curvatures_;
  Index eliminated_;
  Vector inverse_diagonal_;  // of the eliminated term
  std::vector<Smoother> smoothers_;
  std::vector<WithIntercept> with_intercept_;
  CoarseBasis coarse_;
  Cholesky factor_;
};

}  // namespace circlearn::additive
