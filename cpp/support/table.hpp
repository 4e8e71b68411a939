// A user's table after column handling.
#pragma once

#include <cmath>

#include "support/arrays.hpp"

namespace circlearn {

using Codes = MatrixOf<std::int32_t>;
using CodesView = Eigen::Ref<const Codes>;

inline constexpr std::int32_t kUnknownLevel = -1;
inline constexpr std::int32_t kMaxLevels = 1 << 24;

struct Table {
  MatrixView phases;     // fractions of a turn in [0, 1); NaN is an unknown angle
  MatrixView linear;     // scaled and finite
  CodesView codes;       // a column for each category: a level's number, or kUnknownLevel
  IntVectorView levels;  // how many each category has

  Table(const MatrixView& phase_columns, const MatrixView& linear_columns)
      : Table(phase_columns, linear_columns,
              Codes::Map(static_cast<const std::int32_t*>(nullptr), phase_columns.rows(), 0),
              IntVector::Map(static_cast<const std::int32_t*>(nullptr), 0)) {}

  Table(const MatrixView& phase_columns, const MatrixView& linear_columns,
        const CodesView& code_columns, const IntVectorView& level_counts)
      : phases(phase_columns), linear(linear_columns), codes(code_columns), levels(level_counts) {
    require(phases.rows() == linear.rows() && phases.rows() == codes.rows(),
            "the table's columns differ in length");
    require(phases.rows() <= INT32_MAX, "a table holds at most 2,147,483,647 rows");
    require(levels.size() == codes.cols(), "each categorical column needs its number of levels");
    for (Index column = 0; column < codes.cols(); ++column) {
      const auto own = codes.col(column).array();
      require(levels[column] >= 0 && levels[column] <= kMaxLevels,
              "a category has too many levels");
      require(rows() == 0 || (own.minCoeff() >= kUnknownLevel && own.maxCoeff() < levels[column]),
              "a category's code is out of range");
    }
  }

  [[nodiscard]] Index rows() const { return phases.rows(); }
};

// Such angles add nothing to a sum of terms; effects are found by scoring tables full of them.
inline bool all_unknown(const double* phases, Index count) {
  return std::isnan(phases[0]) && !(Eigen::ArrayXd::Map(phases, count) >= 0).any();
}

}  // namespace circlearn
