// What scaling needs to know of a column, in a form that adds up across blocks and partitions.
#pragma once

#include "columns/source.hpp"
#include "support/team.hpp"

namespace circlearn::columns {

// One row for each column: its weight, mean, standard deviation, lowest and highest value, and a
// set of bits that says which of kMissingCodes it holds. Gaps and rows of weight zero are left out,
// as are missing-value codes in a periodic column. `periods` is NaN for the other columns, which
// alone get a true mean and deviation.
RowMatrix measure(const Sources& sources, const VectorView& periods, const VectorView& weights,
                  Team& team);

// The moments of two sets of rows taken together.
RowMatrix merge_moments(const RowMatrixView& first, const RowMatrixView& second);

}  // namespace circlearn::columns
