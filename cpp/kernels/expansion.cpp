#include "kernels/expansion.hpp"

namespace circlearn {
namespace {

template <class Scalar>
using TileColumn = Eigen::Array<Scalar, Kernel<Scalar>::kTileRows, 1>;
template <class Scalar>
using Tile = Eigen::Matrix<Scalar, Kernel<Scalar>::kTileRows, Kernel<Scalar>::kTileColumns>;

// scores[row] += weights · tile.col(row). A dot product for each row makes its score independent of
// the rows beside it. A group's terms share a sign, so all but short sums need double precision.
template <class Scalar>
[[gnu::flatten]] void add_dot_products(const Tile<Scalar>& tile, const TileColumn<Scalar>& weights,
                                       double* __restrict scores, Index rows) {
  constexpr Index kWidth = Kernel<Scalar>::kTileRows / 8;
  for (Index row = 0; row < rows; ++row) {
    const auto terms = tile.col(row).array() * weights;
    Eigen::Array<Scalar, kWidth, 1> sums = terms.template head<kWidth>();
    for (Index part = 1; part < 8; ++part) sums += terms.template segment<kWidth>(part * kWidth);
    scores[row] += sums.template cast<double>().sum();
  }
}

template <class Scalar>
void score_rows(const Kernel<Scalar>& kernel, const Expansion<Scalar>& model,
                const RowMatrixOf<Scalar>& rows, Eigen::Block<Matrix>& scores, Team& team) {
  constexpr Index kPoints = Kernel<Scalar>::kTileRows;
  constexpr Index kRows = Kernel<Scalar>::kTileColumns;
  using Targets = typename Kernel<Scalar>::Targets;
  Tile<Scalar> tile;
  TileColumn<Scalar> weights;
  MatrixOf<Scalar> aligned = MatrixOf<Scalar>::Zero(kPoints, rows.cols());
  for (Index start = 0, own = 0, group_start = 0; start < model.points.rows(); start += kPoints) {
    const Index stop = std::min(start + kPoints, model.points.rows());
    const auto stored = model.points.middleRows(start, stop - start);
    const bool copied = rows.rows() >= kRows || stored.rows() < kPoints;
    if (copied) aligned.topRows(stored.rows()) = stored;
    const Targets points = copied ? Targets(aligned) : Targets(stored);
    while (group_start + model.group_sizes[own] <= start) group_start += model.group_sizes[own++];
    for (Index row = 0; row < rows.rows(); row += kRows) {
      const Index count = std::min(kRows, rows.rows() - row);
      kernel.fill(points, rows.middleRows(row, count), tile.leftCols(count));
      for (Index group = own, begin = group_start; begin < stop;
           begin += model.group_sizes[group++]) {
        const Index first = std::max(begin, start);
        const Index size = std::min<Index>(begin + model.group_sizes[group], stop) - first;
        if (size < kPoints) weights.setZero();
        for (Index column = 0; column < model.outputs.cols(); ++column) {
          weights.segment(first - start, size) =
              model.coefficients.col(column).segment(first, size);
          add_dot_products<Scalar>(tile, weights, &scores(row, model.outputs(group, column)),
                                   count);
        }
      }
    }
    if (start % (16 * kPoints) == 0) team.poll();
  }
}

}  // namespace

template <class Scalar>
Matrix expansion_scores(const KernelSpec& spec, const Expansion<Scalar>& model, const Table& table,
                        Team& team) {
  const Index width = spec.angle_coordinates() + table.linear.cols() + spec.categories;
  require(model.outputs.size() > 0 && model.outputs.rows() == model.group_sizes.size() &&
              model.group_sizes.minCoeff() >= 0 &&
              model.group_sizes.template cast<Index>().sum() == model.points.rows() &&
              model.coefficients.rows() == model.points.rows() &&
              model.coefficients.cols() == model.outputs.cols() && model.points.cols() == width &&
              model.origin.size() == width && model.outputs.maxCoeff() < model.intercepts.size(),
          "the model's arrays do not fit together");
  Matrix scores = model.intercepts.transpose().replicate(table.rows(), 1);
  const bool worth_sharing = table.rows() * model.points.size() > 2'000'000;
  constexpr Index kChunk = 96;
  team.run_if(worth_sharing, ceil_div(table.rows(), kChunk), [&](Index task) {
    const Index begin = task * kChunk;
    const Index count = std::min(kChunk, table.rows() - begin);
    const Matrix points =
        embed(spec, table.phases.middleRows(begin, count), table.linear.middleRows(begin, count),
              table.codes.middleRows(begin, count));
    const RowMatrixOf<Scalar> rows =
        (points.rowwise() - model.origin.transpose()).template cast<Scalar>();
    const Kernel<Scalar> kernel(spec, model.gaps || rows.hasNaN());
    auto own_scores = scores.middleRows(begin, count);
    score_rows(kernel, model, rows, own_scores, team);
  });
  return scores;
}

template Matrix expansion_scores(const KernelSpec&, const Expansion<float>&, const Table&, Team&);
template Matrix expansion_scores(const KernelSpec&, const Expansion<double>&, const Table&, Team&);

}  // namespace circlearn
