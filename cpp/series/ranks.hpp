// Values as their approximate ranks among the training rows.
#pragma once

#include "support/arrays.hpp"
#include "support/team.hpp"

namespace circlearn::series {

// A value's rank is the mean of its column's ramps, each of which rises from 0 at its start to 1.
// `starts` and `slopes` have a row for each ramp, and cover the last columns of `rows`.
void replace_by_ranks(Eigen::Ref<RowMatrix>& rows, const RowMatrixView& starts,
                      const RowMatrixView& slopes, Team& team);

}  // namespace circlearn::series
