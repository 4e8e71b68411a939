// Weighted mid-ranks as a piecewise linear function of a column's values.
#pragma once

#include <utility>

#include "support/arrays.hpp"
#include "support/team.hpp"

namespace circlearn::columns {

// Ranks are exact up to this many distinct values, and within 2 / kRankCells beyond.
inline constexpr Index kRankCells = 4096;

// The values at which the function bends, and their mid-ranks. Weights are positive.
std::pair<Vector, Vector> rank_knots(const VectorView& sorted, const VectorView& weights);

// Column j's knots and their ranks are entries starts[j] to starts[j + 1]. `ranks` is column-major.
void interpolate_ranks(const VectorView& knots, const VectorView& knot_ranks,
                       const IntVectorView& starts, const MatrixView& linear, double* ranks,
                       Team& team);

}  // namespace circlearn::columns
