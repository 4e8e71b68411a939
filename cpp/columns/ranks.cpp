#include "columns/ranks.hpp"

#include <array>

namespace circlearn::columns {
namespace {

constexpr Index kTaskCells = 1 << 15;

// Searches for kLanes values in step, so that their loads overlap and no branch depends on data.
template <Index kLanes>
void interpolate(const double* knots, const double* knot_ranks, Index size, const double* values,
                 double* ranks) {
  std::array<const double*, kLanes> below;
  below.fill(knots);
  for (Index span = size - 1; span > 1; span -= span / 2) {
    for (Index lane = 0; lane < kLanes; ++lane) {
      const double* middle = below[lane] + span / 2;
      below[lane] = *middle <= values[lane] ? middle : below[lane];
    }
  }
  for (Index lane = 0; lane < kLanes; ++lane) {
    const double* knot = below[lane];
    const double* rank = knot_ranks + (knot - knots);
    const double along = std::clamp((values[lane] - knot[0]) / (knot[1] - knot[0]), 0.0, 1.0);
    ranks[lane] = along < 1 ? rank[0] + along * (rank[1] - rank[0]) : rank[1];
  }
}

void interpolate_column(const double* knots, const double* knot_ranks, Index size,
                        const double* values, Index count, double* ranks) {
  constexpr Index kLanes = 8;
  if (size == 1) return static_cast<void>(std::fill_n(ranks, count, knot_ranks[0]));
  Index row = 0;
  for (; row + kLanes <= count; row += kLanes) {
    interpolate<kLanes>(knots, knot_ranks, size, values + row, ranks + row);
  }
  for (; row < count; ++row) interpolate<1>(knots, knot_ranks, size, values + row, ranks + row);
}

}  // namespace

std::pair<Vector, Vector> rank_knots(const VectorView& sorted, const VectorView& weights) {
  const Index rows = sorted.size();
  require(rows > 0 && weights.size() == rows, "ranks need rows, and one weight for each");
  Index distinct = 1;
  for (Index row = 1; row < rows; ++row)
    distinct += static_cast<Index>(sorted[row] != sorted[row - 1]);
  const double total = weights.sum();
  const double gap = distinct > kRankCells ? total / kRankCells : 0;

  std::vector<double> knots;
  std::vector<double> middles;
  const auto keep = [&](double value, double middle) {
    if (!knots.empty() && knots.back() == value) return;
    knots.push_back(value);
    middles.push_back(middle);
  };
  double passed = 0;
  double previous_middle = 0;
  for (Index begin = 0, end = 0; begin < rows; begin = end) {
    double tied = weights[begin];
    for (end = begin + 1; end < rows && sorted[end] == sorted[begin]; ++end) tied += weights[end];
    const double middle = passed + tied / 2;
    // Both sides of a jump are kept, or the values beside a common one would share its rank.
    if (begin > 0 && middle - previous_middle >= gap) keep(sorted[begin - 1], previous_middle);
    if (begin == 0 || end == rows || middle - middles.back() >= gap) keep(sorted[begin], middle);
    passed += tied;
    previous_middle = middle;
  }
  using Values = Eigen::Map<const Vector>;
  return {Values(knots.data(), std::ssize(knots)),
          Values(middles.data(), std::ssize(middles)) / passed};
}

void interpolate_ranks(const VectorView& knots, const VectorView& knot_ranks,
                       const IntVectorView& starts, const MatrixView& linear, double* ranks,
                       Team& team) {
  const Index width = linear.cols();
  const Index rows = linear.rows();
  require(starts.size() == width + 1 && starts[0] == 0 && starts[width] == knots.size() &&
              knot_ranks.size() == knots.size(),
          "the ranks were learned for other columns");
  for (Index column = 0; column < width; ++column) {
    require(starts[column] < starts[column + 1], "a column has no ranks");
  }
  // Tasks run down the columns, so that one column's knots stay in the cache.
  team.for_chunks(rows * width, kTaskCells, [&](Index first, Index cells) {
    for (Index cell = first; cell < first + cells;) {
      const Index column = cell / rows;
      const Index row = cell % rows;
      const Index count = std::min(rows - row, first + cells - cell);
      const Index start = starts[column];
      interpolate_column(knots.data() + start, knot_ranks.data() + start,
                         starts[column + 1] - start, linear.col(column).data() + row, count,
                         ranks + cell);
      cell += count;
    }
  });
}

}  // namespace circlearn::columns
