#include "solvers/smo/working_set.hpp"

#include <algorithm>
#include <cmath>

namespace circlearn::smo {
namespace {

// Bounded rows that an innermost set takes in each direction, at the least.
constexpr Index kLeastBounded = 128;
// An outer set takes one row in this many for each direction.
constexpr Index kOuterShare = 6;
// More free rows than this would not stay in the processor's cache, so they compete for twice
// kCompeting places.
constexpr Index kMaxFree = 4096;
constexpr Index kCompeting = 512;

using Mask = Eigen::Array<bool, Eigen::Dynamic, 1>;

// Marks up to `count` of the largest scores, and returns a bound on the others. As in Floyd and
// Rivest's selection, a sample finds a threshold that few rows pass, and only those are ordered.
double mark_largest(const Vector& scores, Index count, Mask& taken) {
  constexpr Index kRank = 32;
  const Index stride = std::max<Index>(3 * count / (2 * kRank), 1);
  Vector sample = scores(Eigen::seq(0, scores.size() - 1, stride));
  double threshold = std::nextafter(kBlocked, 0.0);
  if (sample.size() > kRank) {
    std::nth_element(sample.begin(), sample.begin() + kRank, sample.end(), std::greater{});
    threshold = std::max(threshold, sample[kRank]);
  }
  Rows rows = rows_where(0, scores.size(), [&](Index row) { return scores[row] >= threshold; });
  if (std::ssize(rows) > count) {
    std::ranges::nth_element(rows, rows.begin() + count, std::greater{},
                             [&](Index row) { return scores[row]; });
    threshold = scores[rows[count]];
    rows.resize(count);
  }
  for (const std::int32_t row : rows) taken[row] = true;
  return threshold;
}

}  // namespace

template <class Scalar>
WorkingSet select_working_set(Dual<Scalar>& dual, Candidates candidates, Index most_free) {
  Vector &up = candidates.up, &down = candidates.down;
  const Index size = up.size();
  Mask taken = up.cwiseMin(down).array() > kBlocked;
  const Index free = taken.count();
  const bool keep_free = free < std::max(kMaxFree, most_free);
  const Index inner_side = keep_free ? std::max(kLeastBounded, free / 8) : kCompeting;
  const Index inner_size = (keep_free ? free : 0) + 2 * inner_side;
  // Wide points make kernel rows dear enough that caching them beats shrinking.
  if (2 * size < 3 * inner_size || size <= std::min(25 * dual.points.cols(), kMaxFree)) {
    return {.size = size};
  }
  const Index outer_side = size / kOuterShare;
  const bool innermost = free + 2 * outer_side < 2 * inner_size || 3 * free > size;
  if (innermost && !keep_free) taken.setZero();
  for (Index row = 0; row < size; ++row) {
    if (taken[row]) up[row] = down[row] = kBlocked;
  }
  const Index side = innermost ? inner_side : outer_side;
  const double up_outside = mark_largest(up, side, taken);
  const double down_outside = mark_largest(down, side, taken);

  const Index count = taken.count();
  dual.swap_rows(rows_where(0, count, [&](Index row) { return !taken[row]; }),
                 rows_where(count, size - count, [&](Index row) { return taken[row]; }));
  return {count, innermost, -(up_outside + down_outside)};
}

template WorkingSet select_working_set(Dual<float>&, Candidates, Index);
template WorkingSet select_working_set(Dual<double>&, Candidates, Index);

}  // namespace circlearn::smo
