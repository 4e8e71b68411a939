#include "dense/layers.hpp"

#include <span>

namespace circlearn {
namespace {

// Multiply-adds in one task, and as many as take the time of moving a value.
constexpr Index kTaskWork = 1U << 21U, kMovingWork = 16;
constexpr Index kCachedRows = 96;

void apply_layer(const Layer& layer, const RowMatrixView& input, RowMatrixSpan sums) {
  multiply(input, layer.weights, sums);
  if (!layer.bias) return;
  for (Index row = 0; row < sums.rows(); ++row) sums.row(row) += layer.bias->transpose();
}

}  // namespace

Index Layers::outputs(Index inputs) const {
  bool fits = !layers.empty() && center.size() == factor.size() &&
              (center.size() == 0 || center.size() == inputs);
  for (const auto& [weights, bias] : layers) {
    fits = fits && weights.size() > 0 && weights.rows() == inputs &&
           (!bias || bias->size() == weights.cols());
    inputs = weights.cols();
  }
  require(fits, "the model does not match the number of features; fit it again");
  return inputs;
}

void Layers::apply(const StridedRows& rows, RowMatrixSpan result, Team& team) const {
  Index work = 0, widest = rows.columns;
  for (const auto& [weights, bias] : layers) {
    work += weights.size() + kMovingWork * (weights.rows() + weights.cols());
    widest = std::max(widest, weights.rows());
  }
  const Index block = std::clamp<Index>(256 * kTaskWork / work, 1, kCachedRows);
  const bool is_brief = rows.rows <= 4 * kTaskWork / work;
  team.for_chunks(
      rows.rows, ceil_div((is_brief ? 4 : 1) * kTaskWork, work * block) * block,
      [&](Index begin, Index count) {
        RowMatrix input(std::min(count, block), widest),
            output(layers.size() > 1 ? input.rows() : 0, widest);
        for (Index first = begin; first < begin + count; first += block) {
          const Index size = std::min(block, begin + count - first);
          const RowMatrixSpan start = input.topLeftCorner(size, rows.columns);
          center.size() > 0 ? rows.standardize(first, center, factor, start)
                            : rows.copy(first, start);
          for (const Layer& layer : std::span(layers).first(layers.size() - 1)) {
            const auto sums = output.topLeftCorner(size, layer.weights.cols());
            apply_layer(layer, input.topLeftCorner(size, layer.weights.rows()), sums);
            input.topLeftCorner(size, sums.cols()) = sums.cwiseMax<Eigen::PropagateNaN>(0.0);
          }
          apply_layer(layers.back(), input.topLeftCorner(size, layers.back().weights.rows()),
                      result.middleRows(first, size));
          require_finite(result.row(first).data(), size * result.cols());
        }
      });
}

}  // namespace circlearn
