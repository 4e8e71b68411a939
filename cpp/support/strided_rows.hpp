// A user's matrix where it lies, in any order, so that a frame's columns need no whole copy.
#pragma once

#include <cstddef>
#include <cstring>

#include "support/product.hpp"

namespace circlearn {

struct StridedRows {
  const std::byte* data;
  Index rows, columns;
  Index row_step, column_step;  // in bytes

  // Fills `out` with the rows from `first` on.
  void copy(Index first, RowMatrixSpan out) const {
    const std::byte* const start = data + first * row_step;
    if (column_step == sizeof(double)) {
      for (Index row = 0; row < out.rows(); ++row) {
        std::memcpy(&out(row, 0), start + row * row_step, columns * sizeof(double));
      }
      return;
    }
    // Eight columns at a time keep the lines that are read, and those written, in cache.
    for (Index begin = 0; begin < columns; begin += 8) {
      const Index count = std::min<Index>(8, columns - begin), step = column_step;
      for (Index row = 0; row < out.rows(); ++row) {
        const std::byte* const from = start + row * row_step + begin * step;
        double* const to = &out(row, begin);
        for (Index k = 0; k < count; ++k) std::memcpy(to + k, from + k * step, sizeof(double));
      }
    }
  }

  // As copy(), with each row less `center` and times `factor`.
  void standardize(Index first, const VectorView& center, const VectorView& factor,
                   RowMatrixSpan out) const {
    copy(first, out);
    for (Index row = 0; row < out.rows(); ++row) {
      out.row(row) = (out.row(row) - center.transpose()).cwiseProduct(factor.transpose());
    }
  }
};

}  // namespace circlearn
