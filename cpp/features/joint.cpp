#include "features/joint.hpp"

namespace circlearn::features {
namespace {

// Single precision resolves the landmarks' kernel matrix down to about this.
constexpr double kNugget = 1e-4;
// A row this close to a landmark adds nothing to it.
constexpr float kLeastDistance = 1e-5F;

// The first position at which the running sum of `masses` passes `target`, which is used up.
Index find_mass(const auto& masses, double& target) {
  Index found = 0;
  for (Index position = 0; position < masses.size(); ++position) {
    if (masses[position] <= 0) continue;
    found = position;
    if (target < masses[position]) break;
    target -= masses[position];
  }
  return found;
}

}  // namespace

template <class Scalar>
Joint<Scalar>::Joint(MetricSpec spec, RowMatrixOf<Scalar> landmarks, Index columns, bool whitened,
                     Team& team)
    : metric_(std::move(spec), columns), landmarks_(std::move(landmarks)) {
  require(landmarks_.cols() == metric_.axes(), "the landmarks do not fit the kernel's inputs");
  if (!whitened) return;
  MatrixOf<Scalar> gram(size(), size());
  team.for_chunks(size(), kTileRows, [&](Index begin, Index count) {
    Tile<Scalar> points = Tile<Scalar>::Zero(kTileRows, metric_.axes());
    points.topRows(count) = landmarks_.middleRows(begin, count);
    for (Index other = 0; other < begin + count; ++other) {
      gram.col(other).segment(begin, count) =
          metric_.profile(metric_.distances(points.data(), landmarks_.row(other).data()))
              .head(count);
    }
  });
  gram.diagonal().array() += static_cast<Scalar>(kNugget);
  whitening_.emplace(gram, team);
}

template <class Scalar>
void Joint<Scalar>::write(const TileRows<Scalar>& rows, TileSpan<Scalar> raw,
                          Tile<Scalar>& scratch) const {
  if (scratch.cols() < metric_.axes()) scratch.resize(kTileRows, metric_.axes());
  metric_.embed(rows, scratch.data());
  for (Index landmark = 0; landmark < size(); ++landmark) {
    raw.col(landmark) =
        metric_.profile(metric_.distances(scratch.data(), landmarks_.row(landmark).data()));
  }
}

template <class Scalar>
void Joint<Scalar>::whiten_features(Eigen::Ref<MatrixOf<Scalar>> raw) const {
  if (whitening_) whitening_->solve_rows(raw);
}

template <class Scalar>
void Joint<Scalar>::to_raw_weights(Eigen::Ref<MatrixOf<Scalar>> weights) const {
  if (whitening_) whitening_->solve_upper(weights);
}

template <class Scalar>
void Joint<Scalar>::whiten_gradients(Eigen::Ref<MatrixOf<Scalar>> gradients) const {
  if (whitening_) whitening_->solve_lower(gradients);
}

template class Joint<float>;
template class Joint<double>;

RowMatrixOf<float> spread_landmarks(const MetricSpec& spec, const Coordinates<float>& table,
                                    const VectorView& importances, const VectorView& draws,
                                    Team& team) {
  require(importances.size() == table.rows(), "each row needs an importance");
  const Metric<float> metric(spec, table.cols());
  const Points<float> points(metric, table);
  Tile<float> weights(kTileRows, points.tiles());
  for (Index tile = 0; tile < points.tiles(); ++tile) {
    weights.col(tile) = load_lanes<float>(importances, tile * kTileRows, table.rows());
  }
  Tile<float> masses = weights;
  Eigen::ArrayXd totals = masses.colwise().sum().cast<double>();
  RowMatrixOf<float> landmarks(draws.size(), metric.axes());
  Index count = 0;
  for (; count < draws.size() && totals.sum() > 0; ++count) {
    double target = draws[count] * totals.sum();
    const Index chosen = find_mass(totals, target);
    landmarks.row(count) = points.point(chosen * kTileRows + find_mass(masses.col(chosen), target));
    for (Index tile = 0; tile < points.tiles(); ++tile) {
      const Lanes<float> apart =
          (metric.distances(points.tile(tile), landmarks.row(count).data()) - kLeastDistance)
              .max(0);
      masses.col(tile) = masses.col(tile).min(weights.col(tile) * apart / (1 + apart));
      totals[tile] = masses.col(tile).sum();
    }
    team.poll();
  }
  return landmarks.topRows(count);
}

}  // namespace circlearn::features
