// Shrinking: rows far from the margin are held at their bounds, and the rest make a smaller
// problem.
#pragma once

#include "solvers/hinge/subproblem.hpp"

namespace circlearn::hinge {

// The rows that are off their bounds, on the wrong side for them, or within `band` of the margin.
Rows active_rows(const Subproblem& problem, double band);

// The parent is unusable from construction until restore().
class Shrunk {
 public:
  Shrunk(Subproblem& parent, Rows rows, Team& team);

  // Writes the smaller problem's iterates into the parent, whose residuals are then stale.
  void restore(Team& team);

 private:
  Subproblem& parent_;
  Rows rows_;
  Design design_;
  Vector signed_costs_;
  Vector start_gradient_;

 public:
  Subproblem problem;
};

}  // namespace circlearn::hinge
