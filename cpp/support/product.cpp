#include "support/product.hpp"

#include <algorithm>
#include <array>

namespace circlearn {
namespace {

constexpr int kVectorDoubles = std::max<int>(EIGEN_MAX_STATIC_ALIGN_BYTES / sizeof(double), 2);
// Six rows of this many vectors fill the registers: AVX-512 has 32 of them, the others 16.
constexpr int kTileVectors = kVectorDoubles == 8 ? 4 : 2;
// A strip of the right operand this deep stays in the first-level cache.
constexpr Index kDepth = 128;

// Rows that lie far apart compete for cache sets, so a strip that many rows use is copied together.
constexpr Index kFarStep = 64, kManyRows = 24;

struct Operands {
  const double* left;
  Index left_row_step, left_depth_step;
  const double* right;
  Index right_step;
  double* result;
  Index result_step;
  Index rows, depth, width;
  bool adding;
};

// The last vector may overlap the one before it. Both then hold equal sums, so no mask is needed.
template <int Lanes, int Height, int Vectors>
void multiply_tile(const Operands& on, Index row) {
  using Pack = Eigen::Array<double, Lanes, 1>;
  const Index last = on.width - Lanes;
  const auto column = [last](Index vector) { return vector + 1 < Vectors ? vector * Lanes : last; };
  double* const result = on.result + row * on.result_step;
  const Index result_step = on.result_step;
  std::array<std::array<Pack, Vectors>, Height> sums;
#pragma GCC unroll 24
  for (int cell = 0; cell < Height * Vectors; ++cell) {
    const int r = cell / Vectors, v = cell % Vectors;
    sums[r][v] = on.adding ? Pack(Pack::Map(result + r * result_step + column(v))) : Pack::Zero();
  }
  const double* left = on.left + row * on.left_row_step;
  const double* right = on.right;
  for (Index k = 0; k < on.depth; ++k, left += on.left_depth_step, right += on.right_step) {
#pragma GCC unroll 24
    for (int cell = 0; cell < Height * Vectors; ++cell) {
      const int r = cell / Vectors, v = cell % Vectors;
      sums[r][v] += left[r * on.left_row_step] * Pack::Map(right + column(v));
    }
  }
#pragma GCC unroll 24
  for (int cell = 0; cell < Height * Vectors; ++cell) {
    const int r = cell / Vectors, v = cell % Vectors;
    Pack::Map(result + r * result_step + column(v)) = sums[r][v];
  }
}

template <int Lanes, int Vectors>
[[gnu::flatten]] void multiply_strip(const Operands& on) {
  if constexpr (Vectors > 1) {
    if (on.width <= Index{Lanes} * (Vectors - 1)) return multiply_strip<Lanes, Vectors - 1>(on);
  }
  Index row = 0;
  for (; row + 6 <= on.rows; row += 6) multiply_tile<Lanes, 6, Vectors>(on, row);
  for (; row + 2 <= on.rows; row += 2) multiply_tile<Lanes, 2, Vectors>(on, row);
  if (row < on.rows) multiply_tile<Lanes, 1, Vectors>(on, row);
}

template <int Lanes>
void multiply_in_strips(const Operands& whole) {
  if constexpr (Lanes > 1) {
    if (whole.width < Lanes) return multiply_in_strips<Lanes / 2>(whole);
  }
  constexpr int kVectors = Lanes == kVectorDoubles ? kTileVectors : std::min(Lanes, 2);
  const Index vectors = ceil_div(whole.width, Lanes);
  const Index strips = ceil_div(vectors, kVectors);
  const Index depth = ceil_div(whole.depth, ceil_div(whole.depth, kDepth));
  const bool packs =
      Lanes == kVectorDoubles && whole.right_step >= kFarStep && whole.rows >= kManyRows;
  Eigen::Matrix<double, kDepth, kVectorDoubles * kTileVectors, Eigen::RowMajor> packed;
  for (Index k = 0; k < whole.depth; k += depth) {
    // Rounding down makes the last strip the widest, so its overlap stays inside it.
    for (Index strip = 0; strip < strips; ++strip) {
      const Index begin = strip * vectors / strips * Lanes;
      Operands part = whole;
      part.left += k * whole.left_depth_step;
      part.right += k * whole.right_step + begin;
      part.result += begin;
      part.depth = std::min(depth, whole.depth - k);
      part.width = std::min((strip + 1) * vectors / strips * Lanes, whole.width) - begin;
      part.adding = whole.adding || k > 0;
      if (packs) {
        for (Index row = 0; row < part.depth; ++row) {
          packed.row(row).head(part.width) =
              Eigen::RowVectorXd::Map(part.right + row * whole.right_step, part.width);
        }
        part.right = packed.data();
        part.right_step = packed.cols();
      }
      multiply_strip<Lanes, kVectors>(part);
    }
  }
}

}  // namespace

void multiply(const RowMatrixView& left, const RowMatrixView& right, RowMatrixSpan result) {
  multiply_in_strips<kVectorDoubles>({left.data(), left.outerStride(), 1, right.data(),
                                      right.outerStride(), result.data(), result.outerStride(),
                                      left.rows(), left.cols(), right.cols(), false});
}

void multiply_columns(const MatrixView& left, const MatrixView& right, Eigen::Ref<Matrix> result) {
  if (left.size() == 0) {
    result.setZero();
    return;
  }
  multiply_in_strips<kVectorDoubles>({right.data(), right.outerStride(), 1, left.data(),
                                      left.outerStride(), result.data(), result.outerStride(),
                                      right.cols(), right.rows(), left.rows(), false});
}

Matrix multiply_columns(const MatrixView& left, const MatrixView& right) {
  Matrix result(left.rows(), right.cols());
  multiply_columns(left, right, result);
  return result;
}

void add_transposed_product(const RowMatrixView& left, const RowMatrixView& right,
                            RowMatrixSpan result) {
  multiply_in_strips<kVectorDoubles>({left.data(), 1, left.outerStride(), right.data(),
                                      right.outerStride(), result.data(), result.outerStride(),
                                      left.cols(), left.rows(), right.cols(), true});
}

}  // namespace circlearn
