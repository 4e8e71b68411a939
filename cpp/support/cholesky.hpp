// Symmetric positive definite systems. Eigen's blocked routines are compiled once, behind these.
#pragma once

#include "support/arrays.hpp"

namespace circlearn {

// Adds rowsᵀ · rows to the lower triangle of `sum`.
void add_column_products(const MatrixView& rows, Eigen::Ref<Matrix> sum);

// Adds rows · rowsᵀ to the lower triangle of `sum`.
void add_row_products(const MatrixView& rows, Eigen::Ref<Matrix> sum);

Matrix multiply(const MatrixView& left, const MatrixView& right);

class Cholesky {
 public:
  // Reads the lower triangle. If rounding has made the matrix indefinite, its diagonal is raised
  // by the least fraction that restores definiteness.
  explicit Cholesky(const Matrix& matrix);

  [[nodiscard]] Vector solve(Vector right_side) const;

 private:
  Matrix factor_;
};

}  // namespace circlearn
