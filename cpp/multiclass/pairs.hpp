// How pairs of classes are numbered: (0, 1), (0, 2), ..., (1, 2), ... A pair's second class is its
// positive one. A class's rivals are the other classes, numbered in order from 0.
#pragma once

#include "support/arrays.hpp"

namespace circlearn {

constexpr Index pair_count(Index classes) { return classes * (classes - 1) / 2; }

// Calls visit(pair, first, second) for every pair, in order.
template <class Visit>
void for_each_pair(Index classes, const Visit& visit) {
  for (Index first = 0, pair = 0; first < classes; ++first) {
    for (Index second = first + 1; second < classes; ++second) visit(pair++, first, second);
  }
}

// The number of class `other` among the rivals of `own`.
constexpr Index rival_index(Index own, Index other) { return other < own ? other : other - 1; }

// Classes by rivals: the pair that each makes.
inline MatrixOf<std::int32_t> pairs_by_rival(Index classes) {
  MatrixOf<std::int32_t> pairs(classes, classes - 1);
  for_each_pair(classes, [&](Index pair, Index first, Index second) {
    pairs(first, rival_index(first, second)) = pairs(second, rival_index(second, first)) =
        static_cast<std::int32_t>(pair);
  });
  return pairs;
}

}  // namespace circlearn
