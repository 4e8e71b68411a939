// The distinct positions of a column, and which of them each row has.
#pragma once

#include <optional>
#include <vector>

#include "kernels/knots.hpp"

namespace circlearn::newton {

// Both return the distinct values and 0, ascending, and replace each value by its rank among them.

// By hashing; gives up, leaving `values` as they were, on finding more than `limit`.
std::optional<std::vector<Position>> rank_few(std::vector<std::uint32_t>& values, Index limit);

std::vector<Position> rank_by_sorting(std::vector<std::uint32_t>& values);

}  // namespace circlearn::newton
