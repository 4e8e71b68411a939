// The array types of the core, and the check that guards their shapes.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <stdexcept>
#include <utility>
#include <vector>

namespace circlearn {

using Eigen::Index;

template <class Scalar>
using VectorOf = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
template <class Scalar>
using MatrixOf = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
template <class Scalar>
using RowMatrixOf = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

using Vector = VectorOf<double>;
using Matrix = MatrixOf<double>;
using RowMatrix = RowMatrixOf<double>;
using IntVector = VectorOf<std::int32_t>;

using VectorView = Eigen::Ref<const Vector>;
using MatrixView = Eigen::Ref<const Matrix>;
using RowMatrixView = Eigen::Ref<const RowMatrix>;
using IntVectorView = Eigen::Ref<const IntVector>;

// Positions of rows in a table.
using Rows = std::vector<std::int32_t>;

// Reaches Python as a ValueError.
inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

// Reaches Python as an OverflowError, for the caller to explain.
inline void require_finite(const double* values, Index count) {
  if ((Vector::Map(values, count) * 0.0).sum() != 0) throw std::overflow_error("not finite");
}

// The rows of [begin, begin + count) that pass, found without a branch on the test.
template <class Test>
Rows rows_where(Index begin, Index count, const Test& passes) {
  IntVector found(count);
  Index size = 0;
  for (Index row = begin; row < begin + count; ++row) {
    found[size] = static_cast<std::int32_t>(row);
    size += passes(row) ? 1 : 0;
  }
  return {found.data(), found.data() + size};
}

inline Rows nonzero_rows(const VectorView& values) {
  return rows_where(0, values.size(), [&](Index row) { return values[row] != 0; });
}

constexpr Index ceil_div(Index size, Index step) { return (size + step - 1) / step; }

}  // namespace circlearn
