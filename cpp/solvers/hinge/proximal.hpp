// The proximal point method on the weights, with each step solved in the dual by accelerated
// projected gradients. Many curves make Newton's systems dear. But they also bound the kernel
// matrix's eigenvalues from below, and the proximal term bounds them from above.
#pragma once

#include "solvers/hinge/subproblem.hpp"

namespace circlearn::hinge {

// Whether the design has curves enough, for this method to beat Newton's.
bool has_many_curves(const Design& design);

// About the smallest eigenvalues of the kernel matrix of this many rows.
double kernel_floor(const Design& design, Index rows);

class ProximalMethod {
 public:
  // One step of a whole problem towards this relative duality gap.
  void step(Subproblem& problem, double relative_gap, Team& team);

 private:
  void solve_dual(Subproblem& problem, double ceiling, double overshoot, double enough, Team& team);

  double band_ = 0.0;       // 0 before the first step
  double lipschitz_ = 2.0;  // as a multiple of the ceiling on each curve's eigenvalues
};

}  // namespace circlearn::hinge
