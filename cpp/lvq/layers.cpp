#include "lvq/layers.hpp"

namespace circlearn::lvq {
namespace {

constexpr Index kTaskWork = 1U << 23U;
constexpr Index kCachedRows = 96;

}  // namespace

Index Layers::outputs(Index inputs) const {
  bool fits = !layers.empty() && center.size() == factor.size() &&
              (center.size() == 0 || center.size() == inputs);
  for (const auto& [weights, bias] : layers) {
    fits = fits && weights.size() > 0 && weights.rows() == inputs && bias.size() == weights.cols();
    inputs = weights.cols();
  }
  require(fits, "the model does not match the number of features; fit it again");
  return inputs;
}

void Layers::apply(const RowMatrixView& rows, RowMatrixSpan result, Team& team) const {
  Index work = 0, widest = rows.cols();
  for (const Layer& layer : layers) {
    work += layer.weights.size();
    widest = std::max(widest, layer.weights.cols());
  }
  const Index task_rows = ceil_div(kTaskWork, work * kCachedRows) * kCachedRows;
  team.for_chunks(rows.rows(), task_rows, [&](Index begin, Index count) {
    RowMatrix input(std::min(count, kCachedRows), widest), output(input.rows(), widest);
    for (Index first = begin; first < begin + count; first += kCachedRows) {
      const Index size = std::min(kCachedRows, begin + count - first);
      auto start = input.topLeftCorner(size, rows.cols());
      if (center.size() > 0) {
        start.array() =
            (rows.middleRows(first, size).rowwise() - center.transpose()).array().rowwise() *
            factor.transpose().array();
      } else {
        start = rows.middleRows(first, size);
      }
      for (const Layer& layer : layers) {
        const bool is_last = &layer == &layers.back();
        RowMatrixSpan sums = is_last
                                 ? RowMatrixSpan(result.middleRows(first, size))
                                 : RowMatrixSpan(output.topLeftCorner(size, layer.weights.cols()));
        multiply(input.topLeftCorner(size, layer.weights.rows()), layer.weights, sums);
        sums.rowwise() += layer.bias.transpose();
        if (is_last) break;
        input.topLeftCorner(size, sums.cols()) = sums.cwiseMax<Eigen::PropagateNaN>(0.0);
      }
    }
  });
}

}  // namespace circlearn::lvq
