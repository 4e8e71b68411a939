#include "kernels/expansion.hpp"

namespace circlearn {
namespace {

// Adds what the points of group `own`, which begin at `first`, give to each of its outputs.
template <class Scalar>
void add_group(const Expansion<Scalar>& model, Index own, Index first, Index count,
               const Eigen::Ref<const MatrixOf<Scalar>>& tile, Eigen::Ref<Matrix> scores) {
  for (Index column = 0; column < model.outputs.cols(); ++column) {
    const Index output = model.outputs(own, column);
    const auto coefficients = model.coefficients.col(column).segment(first, count);
    // A dot product for each row makes its score independent of the rows beside it.
    for (Index row = 0; row < scores.rows(); ++row) {
      scores(row, output) += tile.col(row).dot(coefficients);
    }
  }
}

template <class Scalar>
void score_rows(const Kernel<Scalar>& kernel, const Expansion<Scalar>& model,
                const RowMatrixOf<Scalar>& rows, Eigen::Ref<Matrix> scores, Team& team) {
  constexpr Index kPoints = Kernel<Scalar>::kTileRows;
  constexpr Index kRows = Kernel<Scalar>::kTileColumns;
  MatrixOf<Scalar> tile(kPoints, kRows);
  MatrixOf<Scalar> aligned;
  for (Index start = 0, own = 0, group_start = 0; start < model.points.rows(); start += kPoints) {
    const Index stop = std::min(start + kPoints, model.points.rows());
    const auto stored = model.points.middleRows(start, stop - start);
    if (rows.rows() >= kRows) aligned = stored;
    using Targets = Kernel<Scalar>::Targets;
    const Targets points = rows.rows() >= kRows ? Targets(aligned) : Targets(stored);
    while (group_start + model.group_sizes[own] <= start) group_start += model.group_sizes[own++];
    for (Index row = 0; row < rows.rows(); row += kRows) {
      const Index count = std::min(kRows, rows.rows() - row);
      kernel.fill(points, rows.middleRows(row, count), tile.topLeftCorner(stop - start, count));
      for (Index each = own, begin = group_start; begin < stop;
           begin += model.group_sizes[each++]) {
        const Index first = std::max(begin, start);
        const Index size = std::min<Index>(begin + model.group_sizes[each], stop) - first;
        add_group<Scalar>(model, each, first, size, tile.middleRows(first - start, size),
                          scores.middleRows(row, count));
      }
    }
    team.poll();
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
    score_rows(kernel, model, rows, scores.middleRows(begin, count), team);
  });
  return scores;
}

template Matrix expansion_scores(const KernelSpec&, const Expansion<float>&, const Table&, Team&);
template Matrix expansion_scores(const KernelSpec&, const Expansion<double>&, const Table&, Team&);

}  // namespace circlearn
