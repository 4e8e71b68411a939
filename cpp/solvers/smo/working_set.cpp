#include "solvers/smo/working_set.hpp"

#include <algorithm>
#include <numeric>

namespace circlearn::smo {
namespace {

// Bounded rows taken on each side for pair steps, at the least.
constexpr Index kSide = 256;
// More free rows than this would not stay in the processor's cache, so they compete for a place.
constexpr Index kMaxFree = 4096;

struct Candidate {
  double pull;
  std::int32_t row;
};

void take_strongest(std::vector<Candidate>& candidates, Index count, std::vector<bool>& taken) {
  count = std::min(count, std::ssize(candidates));
  std::ranges::nth_element(candidates, candidates.begin() + count, std::greater{},
                           &Candidate::pull);
  for (Index i = 0; i < count; ++i) taken[candidates[i].row] = true;
}

}  // namespace

WorkingSet choose_working_set(const Vector& beta, const Vector& lower, const Vector& upper,
                              const Vector& slope, Index width, Index most_free) {
  const Index size = beta.size();
  const Index free = (beta.array() > lower.array() && beta.array() < upper.array()).count();
  const bool keep_free = free < std::max(kMaxFree, most_free);
  const Index leaf_side = keep_free ? std::max(kSide, free / 8) : 2 * kSide;
  const Index leaf = (keep_free ? free : 0) + 2 * leaf_side;
  WorkingSet chosen;
  // Wide points make kernel rows dear enough that caching them beats shrinking.
  if (2 * size < 3 * leaf || size <= std::min(25 * width, kMaxFree)) {
    chosen.rows.resize(size);
    std::iota(chosen.rows.begin(), chosen.rows.end(), 0);
    return chosen;
  }
  const Index wide_side = size / 8;
  chosen.for_pair_steps = free + 2 * wide_side < 2 * leaf || 3 * free > size;
  const Index side = chosen.for_pair_steps ? leaf_side : wide_side;

  std::vector<bool> taken(size);
  std::vector<Candidate> rising;
  std::vector<Candidate> falling;
  rising.reserve(size);
  falling.reserve(size);
  for (std::int32_t row = 0; row < size; ++row) {
    const bool can_rise = beta[row] < upper[row];
    const bool can_fall = beta[row] > lower[row];
    if (can_rise && can_fall && (keep_free || !chosen.for_pair_steps)) {
      taken[row] = true;
      continue;
    }
    if (can_rise) rising.push_back({slope[row], row});
    if (can_fall) falling.push_back({-slope[row], row});
  }
  take_strongest(rising, side, taken);
  take_strongest(falling, side, taken);
  for (std::int32_t row = 0; row < size; ++row) {
    if (taken[row]) chosen.rows.push_back(row);
  }
  return chosen;
}

}  // namespace circlearn::smo
