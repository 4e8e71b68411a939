// Solves one curve's own block of the Hessian, P + diag(totals), which is cyclic tridiagonal.
#pragma once

#include "additive/knots.hpp"

namespace circlearn::newton {

class CurveSmoother {
 public:
  CurveSmoother() = default;
  // `totals` has an entry for each knot, and then one for the unknown angles.
  CurveSmoother(const Knots& knots, Vector totals);

  void solve(const VectorView& load, Eigen::Ref<Vector> weights) const;

 private:
  void solve_chain(Eigen::Ref<Vector> values) const;

  // Knot 0 is held out, which leaves a plain tridiagonal chain.
  Vector inverse_pivots_;
  Vector multipliers_;
  Vector response_;  // of the chain to a unit value at knot 0
  double first_link_ = 0.0;
  double last_link_ = 0.0;
};

}  // namespace circlearn::newton
