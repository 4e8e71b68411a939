#include "support/cholesky.hpp"

#include <Eigen/Cholesky>

namespace circlearn {
namespace {

constexpr Index kBlockSize = 128, kBlockDepth = 512;

// In place; false if the matrix is not positive definite.
bool factorize(Matrix& matrix, Team& team) {
  for (Index first = 0; first < matrix.rows(); first += kBlockSize) {
    const Index count = std::min(kBlockSize, matrix.rows() - first);
    const Index rest = matrix.rows() - first - count;
    Eigen::Ref<Matrix> corner = matrix.block(first, first, count, count);
    if (Eigen::LLT<Eigen::Ref<Matrix>>(corner).info() != Eigen::Success) return false;
    team.for_chunks(rest, kBlockSize, [&](Index begin, Index rows) {
      corner.transpose().triangularView<Eigen::Upper>().solveInPlace<Eigen::OnTheRight>(
          matrix.block(first + count + begin, first, rows, count));
    });
    add_row_products(matrix.block(first + count, first, rest, count), -1.0,
                     matrix.bottomRightCorner(rest, rest), team);
  }
  return true;
}

}  // namespace

void add_column_products(const MatrixView& rows, Eigen::Ref<Matrix> sum) {
  if (rows.size() > 0) sum.selfadjointView<Eigen::Lower>().rankUpdate(rows.transpose());
}

void add_row_products(const MatrixView& rows, double factor, Eigen::Ref<Matrix> sum, Team& team) {
  team.for_chunks(rows.rows(), kBlockSize, [&](Index first, Index count) {
    const Index below = rows.rows() - first - count;
    for (Index begin = 0; begin < rows.cols(); begin += kBlockDepth) {
      const auto part = rows.middleCols(begin, std::min(kBlockDepth, rows.cols() - begin));
      const auto own = part.middleRows(first, count);
      sum.block(first, first, count, count).selfadjointView<Eigen::Lower>().rankUpdate(own, factor);
      sum.block(first + count, first, below, count).noalias() +=
          factor * part.bottomRows(below) * own.transpose();
      team.poll();
    }
  });
}

Cholesky::Cholesky(const Matrix& matrix, Team& team) : factor_(matrix.rows(), matrix.cols()) {
  for (const double lift : {0.0, 1e-14, 1e-12, 1e-10, 1e-8, 1e-6, 1e-4, 1e-2}) {
    team.for_chunks(matrix.cols(), kBlockDepth, [&](Index first, Index count) {
      factor_.middleCols(first, count) = matrix.middleCols(first, count);
    });
    factor_.diagonal() *= 1 + lift;
    if (factorize(factor_, team)) return;
  }
  factor_ = matrix.diagonal().cwiseAbs().cwiseSqrt().asDiagonal();
}

Vector Cholesky::solve(Vector right_side) const {
  factor_.triangularView<Eigen::Lower>().solveInPlace(right_side);
  factor_.transpose().triangularView<Eigen::Upper>().solveInPlace(right_side);
  return right_side;
}

}  // namespace circlearn
