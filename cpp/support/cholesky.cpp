#include "support/cholesky.hpp"

#include <Eigen/Cholesky>
#include <limits>

namespace circlearn {
namespace {

constexpr Index kBlockSize = 128, kBlockDepth = 512;
// Packing a matrix for a general product does not pay for fewer.
constexpr Index kFewColumns = 12;

// In place; false if the matrix is not positive definite.
template <class Scalar>
bool factorize(MatrixOf<Scalar>& matrix, Team& team) {
  for (Index first = 0; first < matrix.rows(); first += kBlockSize) {
    const Index count = std::min(kBlockSize, matrix.rows() - first);
    const Index rest = matrix.rows() - first - count;
    SpanOf<Scalar> corner = matrix.block(first, first, count, count);
    if (Eigen::LLT<SpanOf<Scalar>>(corner).info() != Eigen::Success) return false;
    team.for_chunks(rest, kBlockSize, [&](Index begin, Index rows) {
      corner.transpose()
          .template triangularView<Eigen::Upper>()
          .template solveInPlace<Eigen::OnTheRight>(
              matrix.block(first + count + begin, first, rows, count));
    });
    add_row_products<Scalar>(matrix.block(first + count, first, rest, count), -1.0,
                             matrix.bottomRightCorner(rest, rest), team);
  }
  return true;
}

}  // namespace

void add_column_products(const MatrixView& rows, Eigen::Ref<Matrix> sum) {
  if (rows.size() > 0) sum.selfadjointView<Eigen::Lower>().rankUpdate(rows.transpose());
}

template <class Scalar>
void add_row_products(const ViewOf<Scalar>& rows, double factor, SpanOf<Scalar> sum, Team& team) {
  const auto scale = static_cast<Scalar>(factor);
  team.for_chunks(rows.rows(), kBlockSize, [&](Index first, Index count) {
    const Index below = rows.rows() - first - count;
    for (Index begin = 0; begin < rows.cols(); begin += kBlockDepth) {
      const auto part = rows.middleCols(begin, std::min(kBlockDepth, rows.cols() - begin));
      const auto own = part.middleRows(first, count);
      sum.block(first, first, count, count)
          .template selfadjointView<Eigen::Lower>()
          .rankUpdate(own, scale);
      sum.block(first + count, first, below, count).noalias() +=
          scale * part.bottomRows(below) * own.transpose();
      team.poll();
    }
  });
}

MatrixOf<float> cross_product(const ViewOf<float>& left, const ViewOf<float>& right, Team& team) {
  require(left.rows() == right.rows(), "the matrices differ in length");
  const MatrixOf<float> zero = MatrixOf<float>::Zero(left.cols(), right.cols());
  return team.sum_chunks(left.rows(), 2 * kBlockDepth, zero, [&](Index begin, Index count) {
    return MatrixOf<float>(left.middleRows(begin, count).transpose() *
                           right.middleRows(begin, count));
  });
}

template <class Scalar>
MatrixOf<Scalar> symmetric_product(const ViewOf<Scalar>& lower, const ViewOf<Scalar>& right) {
  const auto matrix = lower.template selfadjointView<Eigen::Lower>();
  if (right.cols() > kFewColumns) return matrix * right;
  MatrixOf<Scalar> product(right.rows(), right.cols());
  for (Index j = 0; j < right.cols(); ++j) product.col(j).noalias() = matrix * right.col(j);
  return product;
}

template <class Scalar>
CholeskyOf<Scalar>::CholeskyOf(Index size, const WriteColumn& write, Team& team)
    : factor_(size, size) {
  const auto write_all = [&] {
    team.for_chunks(size, kBlockDepth, [&](Index first, Index count) {
      for (Index j = first; j < first + count; ++j) write(j, factor_.col(j).tail(size - j));
    });
  };
  for (const double lift : {0.0, 1e-14, 1e-12, 1e-10, 1e-8, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2}) {
    if (lift > 0 && lift < 10 * std::numeric_limits<Scalar>::epsilon()) continue;
    write_all();
    factor_.diagonal() *= static_cast<Scalar>(1 + lift);
    if (factorize(factor_, team)) return;
  }
  write_all();
  factor_ = VectorOf<Scalar>(factor_.diagonal().cwiseAbs().cwiseSqrt()).asDiagonal();
}

template <class Scalar>
CholeskyOf<Scalar>::CholeskyOf(const ViewOf<Scalar>& lower, Team& team)
    : CholeskyOf(
          lower.rows(), [&](Index j, auto column) { column = lower.col(j).tail(column.size()); },
          team) {}

// Eigen's solves for one column need no packing, and are several times as fast.
template <class Scalar>
void CholeskyOf<Scalar>::solve_lower(SpanOf<Scalar> columns) const {
  const auto lower = factor_.template triangularView<Eigen::Lower>();
  columns.cols() == 1 ? lower.solveInPlace(columns.col(0)) : lower.solveInPlace(columns);
}

template <class Scalar>
void CholeskyOf<Scalar>::solve_upper(SpanOf<Scalar> columns) const {
  const auto upper = factor_.transpose().template triangularView<Eigen::Upper>();
  columns.cols() == 1 ? upper.solveInPlace(columns.col(0)) : upper.solveInPlace(columns);
}

template <class Scalar>
void CholeskyOf<Scalar>::solve_rows(SpanOf<Scalar> rows) const {
  factor_.transpose()
      .template triangularView<Eigen::Upper>()
      .template solveInPlace<Eigen::OnTheRight>(rows);
}

template <class Scalar>
MatrixOf<Scalar> CholeskyOf<Scalar>::inverse(Team& team) const {
  MatrixOf<Scalar> root = MatrixOf<Scalar>::Identity(size(), size());
  solve_rows(root);
  MatrixOf<Scalar> result = MatrixOf<Scalar>::Zero(size(), size());
  // The root is upper triangular, so each block of its columns ends early.
  for (Index first = 0; first < size(); first += kBlockSize) {
    const Index end = std::min(first + kBlockSize, size());
    add_row_products<Scalar>(root.block(0, first, end, end - first), 1.0,
                             result.topLeftCorner(end, end), team);
  }
  return result;
}

template void add_row_products<float>(const ViewOf<float>&, double, SpanOf<float>, Team&);
template void add_row_products<double>(const ViewOf<double>&, double, SpanOf<double>, Team&);
template MatrixOf<float> symmetric_product<float>(const ViewOf<float>&, const ViewOf<float>&);
template MatrixOf<double> symmetric_product<double>(const ViewOf<double>&, const ViewOf<double>&);
template class CholeskyOf<float>;
template class CholeskyOf<double>;

}  // namespace circlearn
