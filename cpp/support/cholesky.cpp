#include "support/cholesky.hpp"

#include <Eigen/Cholesky>

namespace circlearn {

void add_column_products(const MatrixView& rows, Eigen::Ref<Matrix> sum) {
  if (rows.size() > 0) sum.selfadjointView<Eigen::Lower>().rankUpdate(rows.transpose());
}

void add_row_products(const MatrixView& rows, Eigen::Ref<Matrix> sum) {
  if (rows.size() > 0) sum.selfadjointView<Eigen::Lower>().rankUpdate(rows);
}

Matrix multiply(const MatrixView& left, const MatrixView& right) { return left * right; }

Cholesky::Cholesky(const Matrix& matrix) {
  for (const double lift : {0.0, 1e-14, 1e-12, 1e-10, 1e-8, 1e-6, 1e-4, 1e-2}) {
    factor_ = matrix;
    factor_.diagonal() *= 1 + lift;
    if (Eigen::LLT<Eigen::Ref<Matrix>>(factor_).info() == Eigen::Success) return;
  }
  factor_ = matrix.diagonal().cwiseAbs().cwiseSqrt().asDiagonal();
}

Vector Cholesky::solve(Vector right_side) const {
  factor_.triangularView<Eigen::Lower>().solveInPlace(right_side);
  factor_.transpose().triangularView<Eigen::Upper>().solveInPlace(right_side);
  return right_side;
}

}  // namespace circlearn
