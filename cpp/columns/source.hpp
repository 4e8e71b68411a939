// One of the user's numeric columns, read where it lies.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "support/arrays.hpp"

namespace circlearn::columns {

// Few enough rows that a row-major table's cache lines last from one column to the next.
inline constexpr Index kBlockRows = 256;

struct Source {
  using Copy = void (*)(const std::byte* first, Index stride, Index count, double* values);

  const std::byte* data;
  Index stride;  // in bytes
  Copy copy;

  void load(Index begin, Index count, double* values) const {
    copy(data + begin * stride, stride, count, values);
  }
};

struct Sources {
  std::vector<Source> columns;
  Index rows = 0;

  void require_columns(const IntVectorView& positions) const {
    for (const Index position : positions) {
      require(position >= 0 && position < std::ssize(columns), "a column index is out of range");
    }
  }
};

// The copier for a NumPy kind ('f', 'i' or 'u') and item size.
Source::Copy copier(char kind, Index item_size);

// Whole blocks, holding enough cells to repay starting a thread.
inline Index rows_per_task(Index columns) {
  constexpr Index kCells = Index{1} << 17;
  return kBlockRows * ceil_div(kCells, kBlockRows * std::max<Index>(columns, 1));
}

}  // namespace circlearn::columns
