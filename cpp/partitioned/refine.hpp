// The client's share of a pass: a step for the whole table, from its sums and some of its rows.
//
// Each row's hinge is its tangent at the current model, plus an excess that stays zero until the
// row crosses the margin. The loads hold all the tangents exactly. The excess is taken from the
// collected rows, each inflated by one over its chance of being collected. That reduced problem
// is a level of the Newton solver whose outer level is the whole table.
//
// A row only just inside the margin takes the flat tangent. When most of a class ties there, its
// sample then simply stands in for it, and need not cancel a huge sum.
#pragma once

#include "partitioned/tally.hpp"
#include "solvers/hinge/lagrangian.hpp"

namespace circlearn::partitioned {

struct Collected {
  Table table;
  const OneVsOne& classes;  // weighted by cost × inflation
  VectorView inflations;
  MatrixView shortfalls;  // as in Tally
};

struct Aim {
  VectorView objectives;  // of the current model, less its tied losses
  VectorView ties;        // as for tally()
  VectorView reaches;     // how far each pair's scores may be expected to move; 0 leaves it alone
  double relative_gap;    // solve to this share of the objective,
  double share_of_gain;   // or to this share of the step's gain if that is larger
  Index max_steps;
};

struct Refinement {
  Matrix steps;
  Flags bends;  // the knots at which the new curves may bend
  // Under each pair's optimum. It is the reduced problem's dual objective, less three standard
  // errors of the excess, which are zero if no inflated row crossed.
  Vector bounds;
  Vector slopes;  // of the tangents and the penalty, along each step
  VectorOf<std::int64_t> iterations;
};

Refinement refine(const GridModel& model, const MatrixView& loads, const Collected& collected,
                  const Aim& aim, Team& team);

}  // namespace circlearn::partitioned
