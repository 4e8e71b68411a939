// Random orders that are the same with every standard library, unlike std::shuffle's.
#pragma once

#include <random>

#include "support/arrays.hpp"

namespace circlearn {

inline void shuffle_rows(Rows& rows, std::mt19937_64& random) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::swap(rows[row], rows[random() % (row + 1)]);
  }
}

}  // namespace circlearn
