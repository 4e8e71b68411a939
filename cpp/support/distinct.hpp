// The distinct values of a column, and which of them each row has.
#pragma once

#include <optional>
#include <vector>

#include "support/arrays.hpp"

namespace circlearn {

// All return the distinct values and 0, ascending, and replace each value by its rank among them.

// By hashing; gives up, leaving `values` as they were, on finding more than `limit`.
std::optional<std::vector<std::uint32_t>> rank_few(std::vector<std::uint32_t>& values, Index limit);

// For values that have only their top `bits` set.
std::vector<std::uint32_t> rank_on_grid(std::vector<std::uint32_t>& values, int bits);

std::vector<std::uint32_t> rank_by_sorting(std::vector<std::uint32_t>& values);

}  // namespace circlearn
