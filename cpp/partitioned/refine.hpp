// The client's share of a pass: a step for the whole table, from its sums and some of its rows.
//
// Each row's hinge is its tangent at the current model, plus an excess that stays zero until the
// row crosses the margin. The sums hold all the tangents exactly. The excess is taken from the
// collected rows, each inflated by one over its chance of being collected. That reduced problem
// is a shrunk problem of the hinge solver, whose parent is the whole table.
//
// A row only just inside the margin takes the flat tangent. When most of a class ties there, its
// sample then simply stands in for it, and need not cancel a huge sum.
#pragma once

#include "partitioned/row_sums.hpp"

namespace circlearn::partitioned {

struct Collected {
  Table table;
  const OneVsOne& classes;  // weighted by cost × inflation
  VectorView inflations;
  MatrixView residuals;  // as in ScoredRows
};

struct StepGoal {
  VectorView objectives;  // of the current model, less its tied losses
  VectorView ties;        // as for sum_rows()
  VectorView radii;       // how far each pair's scores may be expected to move; 0 leaves it alone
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

Refinement refine(const GridModel& model, const MatrixView& sums, const Collected& collected,
                  const StepGoal& goal, Team& team);

}  // namespace circlearn::partitioned
