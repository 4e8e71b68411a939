// A user's table after column handling.
#pragma once

#include <cmath>

#include "support/arrays.hpp"

namespace circlearn {

struct Table {
  MatrixView phases;  // fractions of a turn in [0, 1); NaN is an unknown angle
  MatrixView linear;  // scaled and finite

  Table(const MatrixView& phase_columns, const MatrixView& linear_columns)
      : phases(phase_columns), linear(linear_columns) {
    require(phases.rows() == linear.rows(), "phases and linear columns differ in length");
    require(phases.rows() <= INT32_MAX, "a table holds at most 2,147,483,647 rows");
  }

  [[nodiscard]] Index rows() const { return phases.rows(); }
};

// Such angles add nothing to a sum of terms; effects are found by scoring tables full of them.
inline bool all_unknown(const double* phases, Index count) {
  return std::isnan(phases[0]) && !(Eigen::ArrayXd::Map(phases, count) >= 0).any();
}

}  // namespace circlearn
