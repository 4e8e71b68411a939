// Blocks of values that stay in vector registers.
#pragma once

#include <algorithm>

#include "support/arrays.hpp"

namespace circlearn {

template <class Scalar, int kRegisters>
using Lanes =
    Eigen::Array<Scalar, std::max(EIGEN_MAX_ALIGN_BYTES, 16) / sizeof(Scalar) * kRegisters, 1>;

// The most targets that a kernel takes at once. Multiples of it waste no work.
template <class Scalar>
inline constexpr Index kLanes = Lanes<Scalar, 8>::SizeAtCompileTime;

}  // namespace circlearn
