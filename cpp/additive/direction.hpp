// The Newton direction: (P + Φ_Jᵀ diag(curvatures) Φ_J) d = −gradient, for the curved rows J.
#pragma once

#include "additive/design.hpp"

namespace circlearn::additive {

// When an iterative solve may stop; small systems are solved exactly.
struct Accuracy {
  double factor;  // by which the residual must shrink
  // A step's stiff part is easy to find and can hide the rest, so the shrinking is measured from
  // no more than this gain in the objective.
  double largest_gain;
};

// Solves one Newton system after another, and learns from each how to solve the next.
class DirectionSolver {
 public:
  explicit DirectionSolver(Team& team) : team_(team) {}

  Vector solve(const Design& design, const Rows& curved, const Vector& curvatures,
               const Vector& gradient, Accuracy accuracy);

  // Whether conjugate gradients have needed many iterations on some system.
  [[nodiscard]] bool has_struggled() const { return has_struggled_; }

 private:
  struct System;

  Vector solve_cheapest(const System& system);
  bool solve_in_weights(const System& system, Index budget, Index max_iterations,
                        Vector& direction);

  Team& team_;
  bool has_struggled_ = false;
  bool needs_coarse_level_ = false;
};

}  // namespace circlearn::additive
