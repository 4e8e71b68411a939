#include "features/widths.hpp"

#include "support/cholesky.hpp"

namespace circlearn::features {
namespace {

// Calls visit(tile, column) on the tiles that reach the lower triangle of a square matrix.
template <class Visit>
void for_lower_tiles(Index rows, const Visit& visit) {
  for (Index column = 0; column < rows; ++column) {
    for (Index tile = column / kTileRows; tile * kTileRows < rows; ++tile) visit(tile, column);
  }
}

}  // namespace

Evidence evidence(const MetricSpec& spec, const Variances& variances,
                  const Coordinates<float>& table, const VectorView& times,
                  const MatrixView& targets, Team& team) {
  const Index rows = table.rows();
  require(rows > 0 && times.size() == rows && targets.rows() == rows, "the rows do not match");
  const Metric<float> metric(spec, table.cols());
  const Points<float> points(metric, table);
  const Index padded = points.tiles() * kTileRows;
  RowMatrixOf<float> others(rows, metric.axes());
  for (Index row = 0; row < rows; ++row) others.row(row) = points.point(row);
  Eigen::ArrayXf moments = Eigen::ArrayXf::Zero(padded);
  moments.head(rows) = (times / variances.memory).cast<float>();
  const auto signal = static_cast<float>(variances.signal);
  const auto drift = static_cast<float>(variances.drift);
  const auto lanes = [](auto& matrix, Index tile, Index column) {
    return matrix.col(column).template segment<kTileRows>(tile * kTileRows).array();
  };
  const auto lags = [&](Index tile, Index column) -> Lanes<float> {
    return (moments.segment<kTileRows>(tile * kTileRows) - moments[column]).abs();
  };

  MatrixOf<float> distances(padded, rows);
  MatrixOf<float> work = MatrixOf<float>::Zero(padded, rows);
  for_lower_tiles(rows, [&](Index tile, Index column) {
    const Lanes<float> apart = metric.distances(points.tile(tile), others.row(column).data());
    lanes(distances, tile, column) = apart;
    lanes(work, tile, column) =
        signal * metric.profile(apart) + drift * Metric<float>::decay(lags(tile, column));
  });
  work.diagonal().array() += static_cast<float>(variances.noise);
  const CholeskyOf<float> factor(work.topRows(rows), team);
  const MatrixOf<float> solved = factor.solve_all(targets.cast<float>());
  const auto outputs = static_cast<float>(targets.cols());
  Evidence result{
      (targets.cwiseProduct(solved.cast<double>()).sum() + outputs * factor.log_determinant()) / 2,
      Vector::Zero(spec.widths.size() + 4)};

  // The gradient is ½ Σ (outputs · K⁻¹ − α αᵀ) ∘ dK, and each entry below the diagonal counts
  // twice.
  work.setZero();
  work.topRows(rows).triangularView<Eigen::Lower>() = outputs * factor.inverse(team);
  add_row_products<float>(solved, -1, work.topRows(rows), team);
  work.diagonal() /= 2;
  Tile<float> sums = Tile<float>::Zero(kTileRows, metric.axes() + 3);
  for_lower_tiles(rows, [&](Index tile, Index column) {
    const Lanes<float> pull = lanes(work, tile, column);
    const Lanes<float> apart = lanes(distances, tile, column);
    const Lanes<float> slope = pull * metric.steepness(apart);
    for (Index axis = 0; axis < metric.axes(); ++axis) {
      Lanes<float> part = Lanes<float>::Zero();
      metric.add_distance(axis, points.tile(tile), others(column, axis), part);
      sums.col(axis) += slope * part;
    }
    const Lanes<float> lag = lags(tile, column);
    const Lanes<float> shared = pull * Metric<float>::decay(lag);
    sums.col(metric.axes()) += pull * metric.profile(apart);
    sums.col(metric.axes() + 1) += shared;
    sums.col(metric.axes() + 2) += shared * lag;
  });
  const Vector totals = sums.cast<double>().colwise().sum();
  for (Index axis = 0; axis < metric.axes(); ++axis) {
    result.gradient[metric.input_of(axis)] -= signal * totals[axis];
  }
  result.gradient.tail<4>() << signal * totals[metric.axes()],
      variances.noise * work.diagonal().sum(), drift * totals.tail<2>();
  return result;
}

}  // namespace circlearn::features
