// A worker's share of a pass: score some rows, and add those inside the margin to running sums.
#pragma once

#include "multiclass/one_vs_one.hpp"
#include "partitioned/grid.hpp"

namespace circlearn::partitioned {

struct GridModel {
  const Grid& grid;
  MatrixView weights;
};

// The matrices have a row for each of the table's, and a column for every other class, in order.
struct Tally {
  Matrix shortfalls;   // 1 − y f
  Matrix moves;        // what `step` added to y f
  Vector losses;       // Σ cost · hinge of each pair
  Vector tied_losses;  // the part of that which the loads leave out
};

// Unless `loads` has no columns, adds to it Φᵀ(y · cost) over the rows whose shortfall is above
// their pair's entry in `ties`. Unknown angles stay in their own slots. `step` is any other model.
Tally tally(const GridModel& model, const GridModel& step, const VectorView& ties,
            const Table& table, const OneVsOne& classes, const VectorView& costs,
            Eigen::Ref<Matrix> loads, Team& team);

}  // namespace circlearn::partitioned
