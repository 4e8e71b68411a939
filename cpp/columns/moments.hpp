// What scaling needs to know of a column, in a form that adds up across blocks and partitions.
#pragma once

#include "columns/source.hpp"
#include "support/team.hpp"

namespace circlearn::columns {

// One row for each column: its weight, mean, standard deviation, lowest and highest value, its
// number of values, and how many of those cannot be a time written as HHMM. Gaps and rows of weight
// zero are left out. `periods` is NaN for a linear column. Only those get a true mean and
// deviation, and only the others the last count.
RowMatrix measure(const Sources& sources, const VectorView& periods, const VectorView& weights,
                  Team& team);

// The moments of two sets of rows taken together.
RowMatrix merge_moments(const RowMatrixView& first, const RowMatrixView& second);

}  // namespace circlearn::columns
