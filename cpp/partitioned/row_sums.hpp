// A worker's share of a pass: score some rows, and add those inside the margin to running sums.
#pragma once

#include "multiclass/one_vs_one.hpp"
#include "partitioned/grid.hpp"

namespace circlearn::partitioned {

// The matrices have a row for each of the table's, and a column for each of its class's rivals.
struct ScoredRows {
  Matrix residuals;    // the margin residuals 1 − y f
  Matrix moves;        // what `step` added to y f
  Vector losses;       // Σ cost · hinge of each pair
  Vector tied_losses;  // the part of that which the sums leave out
};

// Unless `sums` has no columns, adds to it Φᵀ(y · cost) over the rows whose residual is above
// their pair's entry in `ties`. Unknown values stay in their own entries. `step` is any other
// model.
ScoredRows sum_rows(const GridModel& model, const GridModel& step, const VectorView& ties,
                    const Table& table, const OneVsOne& classes, const VectorView& costs,
                    Eigen::Ref<Matrix> sums, Team& team);

}  // namespace circlearn::partitioned
