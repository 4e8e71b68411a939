// Symmetric positive definite systems, in blocks that threads share and Ctrl-C can come between.
#pragma once

#include "support/team.hpp"

namespace circlearn {

// Adds rowsᵀ · rows to the lower triangle of `sum`.
void add_column_products(const MatrixView& rows, Eigen::Ref<Matrix> sum);

// Adds factor · rows · rowsᵀ to the lower triangle of `sum`.
void add_row_products(const MatrixView& rows, double factor, Eigen::Ref<Matrix> sum, Team& team);

class Cholesky {
 public:
  // Reads the lower triangle. If rounding has made the matrix indefinite, its diagonal is raised
  // by the least fraction that restores definiteness.
  Cholesky(const Matrix& matrix, Team& team);

  [[nodiscard]] Vector solve(Vector right_side) const;

 private:
  Matrix factor_;
};

}  // namespace circlearn
