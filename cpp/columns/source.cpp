#include "columns/source.hpp"

#include <cstring>

namespace circlearn::columns {
namespace {

template <class Scalar>
double value_at(const std::byte* address) {
  Scalar value;
  std::memcpy(&value, address, sizeof value);  // NumPy arrays need not be aligned
  return static_cast<double>(value);
}

template <class Scalar>
void copy(const std::byte* first, Index stride, Index count, double* values) {
  constexpr Index kPacked = sizeof(Scalar);
  if (stride == kPacked) {
    for (Index row = 0; row < count; ++row) values[row] = value_at<Scalar>(first + row * kPacked);
  } else {
    for (Index row = 0; row < count; ++row) values[row] = value_at<Scalar>(first + row * stride);
  }
}

}  // namespace

Source::Copy copier(char kind, Index item_size) {
  if (kind == 'f' && item_size == 8) return copy<double>;
  if (kind == 'f' && item_size == 4) return copy<float>;
  if (kind == 'i' && item_size == 8) return copy<std::int64_t>;
  if (kind == 'i' && item_size == 4) return copy<std::int32_t>;
  if (kind == 'i' && item_size == 2) return copy<std::int16_t>;
  if (kind == 'i' && item_size == 1) return copy<std::int8_t>;
  require(kind == 'u' && item_size == 1, "unsupported array type");
  return copy<std::uint8_t>;
}

}  // namespace circlearn::columns
