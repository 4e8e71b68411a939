// Models whose curves have evenly spaced knots. Their sums Φᵀβ have one layout whatever the rows,
// so those of a table's partitions can be added.
#pragma once

#include "additive/collapsed.hpp"

namespace circlearn::partitioned {

using additive::Basis;
using additive::Design;
using additive::Terms;
using Flags = MatrixOf<bool>;

// Each curve has 2^`bits` knots.
Basis make_grid(const Terms& terms, int bits);

struct GridModel {
  const Terms& terms;
  Basis grid;
  MatrixView weights;  // a column for each pair of classes

  GridModel(const Terms& own_terms, int bits, const MatrixView& own_weights);

  // Checks that a matrix is laid out as the weights are.
  void check(const auto& matrix, Index pairs) const {
    require(matrix.rows() == grid.size() && matrix.cols() == pairs && weights.cols() == pairs &&
                pairs > 0,
            "the weights do not fit the grid");
  }

  // The same functions at the knots of another grid.
  [[nodiscard]] Matrix resample(int bits, Team& team) const;
  // ½‖w‖² of each pair.
  [[nodiscard]] Vector penalties(Team& team) const;
  // The arrays for prediction, on the knots marked in `bends`, and the intercepts.
  [[nodiscard]] std::pair<additive::Collapsed, Vector> collapse(
      const additive::Viewed<Flags>& bends, Team& team) const;
};

}  // namespace circlearn::partitioned
