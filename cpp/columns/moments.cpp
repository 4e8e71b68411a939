#include "columns/moments.hpp"

#include <cmath>
#include <limits>

namespace circlearn::columns {
namespace {

using Block = Eigen::Map<Eigen::ArrayXd>;

constexpr Index kFields = 7;

struct Moments {
  double weight = 0;
  double mean = 0;
  double deviation = 0;  // not its square, which would overflow for values of 1e200
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  double rows = 0;
  double unlike_clock = 0;

  Moments& operator+=(const Moments& other) {
    if (other.weight == 0) return *this;
    const double total = weight + other.weight;
    const double share = weight / total;
    const double other_share = other.weight / total;
    const double step = other.mean - mean;
    const double within = std::sqrt(share) * deviation;
    const double other_within = std::sqrt(other_share) * other.deviation;
    // libc++ 16 lets the hypot of three numbers overflow.
    deviation = std::hypot(std::hypot(within, other_within), std::sqrt(share * other_share) * step);
    mean += other_share * step;
    weight = total;
    rows += other.rows;
    unlike_clock += other.unlike_clock;
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    return *this;
  }
};

Moments read_row(const RowMatrixView& table, Index row) {
  return {table(row, 0), table(row, 1), table(row, 2), table(row, 3),
          table(row, 4), table(row, 5), table(row, 6)};
}

void write_row(RowMatrix& table, Index row, const Moments& moments) {
  const auto& [weight, mean, deviation, low, high, rows, unlike_clock] = moments;
  table.row(row) << weight, mean, deviation, low, high, rows, unlike_clock;
}

Index count_unlike_clock(const double* values, const double* weights, Index count) {
  Index found = 0;
  for (Index row = 0; row < count; ++row) {
    const double value = values[row];
    const double minutes = value - 100 * std::floor((value + 0.5) * 0.01);
    const bool is_unlike = (value != std::floor(value)) | (minutes >= 60);
    found += static_cast<Index>(is_unlike & (weights[row] > 0));
  }
  return found;
}

Moments measure_block(double* values, const double* row_weights, Index count, bool periodic) {
  Moments moments;
  alignas(64) std::array<double, kBlockRows> known_weights;
  for (Index row = 0; row < count; ++row) {
    const double weight = row_weights[row];
    known_weights[row] = std::isnan(values[row]) ? 0.0 : weight;
  }
  Index first = 0;
  while (first < count && known_weights[first] == 0) ++first;
  if (first == count) return moments;
  const double stand_in = values[first];
  Index known = 0;
  for (Index row = 0; row < count; ++row) {
    known += static_cast<Index>(known_weights[row] > 0);
    values[row] = known_weights[row] > 0 ? values[row] : stand_in;
  }

  Block block(values, count);
  const Block weights(known_weights.data(), count);
  moments.weight = weights.sum();
  moments.mean = moments.low = block.minCoeff();
  moments.high = block.maxCoeff();
  moments.rows = static_cast<double>(known);
  if (periodic) {
    moments.unlike_clock = static_cast<double>(count_unlike_clock(values, weights.data(), count));
  }
  const double span = moments.high - moments.low;
  if (periodic || span < std::numeric_limits<double>::min()) return moments;
  block = (block - moments.low) * (1 / span);
  const double mean = (weights * block).sum() / moments.weight;
  moments.mean += span * mean;
  moments.deviation = span * std::sqrt((weights * (block - mean).square()).sum() / moments.weight);
  return moments;
}

struct TableMoments {
  std::vector<Moments> columns;

  TableMoments& operator+=(const TableMoments& other) {
    for (std::size_t column = 0; column < columns.size(); ++column) {
      columns[column] += other.columns[column];
    }
    return *this;
  }
};

}  // namespace

RowMatrix measure(const Sources& sources, const VectorView& periods, const VectorView& weights,
                  Team& team) {
  const Index width = std::ssize(sources.columns);
  require(periods.size() == width, "there must be one period for each column");
  require(weights.size() == sources.rows, "there must be one weight for each row");
  const TableMoments nothing{std::vector<Moments>(width)};
  const auto measure_rows = [&](Index first, Index rows) {
    TableMoments part = nothing;
    alignas(64) std::array<double, kBlockRows> values;
    for (Index begin = first; begin < first + rows; begin += kBlockRows) {
      const Index count = std::min(kBlockRows, first + rows - begin);
      for (Index column = 0; column < width; ++column) {
        sources.columns[column].load(begin, count, values.data());
        part.columns[column] += measure_block(values.data(), weights.data() + begin, count,
                                              !std::isnan(periods[column]));
      }
    }
    return part;
  };
  const TableMoments total =
      team.sum_chunks(sources.rows, rows_per_task(width), nothing, measure_rows);
  RowMatrix table(width, kFields);
  for (Index column = 0; column < width; ++column) write_row(table, column, total.columns[column]);
  return table;
}

RowMatrix merge_moments(const RowMatrixView& first, const RowMatrixView& second) {
  require(first.rows() == second.rows() && first.cols() == kFields && second.cols() == kFields,
          "the summaries differ in shape");
  RowMatrix merged(first.rows(), kFields);
  for (Index row = 0; row < first.rows(); ++row) {
    write_row(merged, row, read_row(first, row) += read_row(second, row));
  }
  return merged;
}

}  // namespace circlearn::columns
