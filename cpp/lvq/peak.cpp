#include "lvq/peak.hpp"

#include <algorithm>
#include <bit>

namespace circlearn::lvq {

// Without their sign, doubles order as their bits do, and NaN comes above infinity.
double largest_magnitude(const VectorView& values) {
  std::int64_t largest = 0;
  for (const double value : values) {
    largest = std::max(largest, std::bit_cast<std::int64_t>(value) & INT64_MAX);
  }
  return std::bit_cast<double>(largest);
}

}  // namespace circlearn::lvq
