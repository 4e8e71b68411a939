// The size of a user's values, in one pass where NumPy takes two.
#pragma once

#include "support/arrays.hpp"

namespace circlearn::lvq {

// NaN if any value is.
double largest_magnitude(const VectorView& values);

}  // namespace circlearn::lvq
