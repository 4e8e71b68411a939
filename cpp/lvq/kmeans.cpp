#include "lvq/kmeans.hpp"

#include <limits>

namespace circlearn::lvq {
namespace {

constexpr int kPowerSteps = 4;
constexpr int kLloydSteps = 10;
constexpr Index kPollRows = 256;
constexpr Index kSharedWork = 1U << 17U;

using RowVector = Eigen::RowVectorXd;

class Clustering {
 public:
  Clustering(const Samples& samples, const Rows& members, Index count, Team& team)
      : samples_(samples),
        team_(team),
        clusters_(count),
        centers_(RowMatrix::Zero(count, samples.rows.cols())),
        scatter_(Vector::Zero(count)) {
    clusters_[0] = members;
    center(0);
    if (count == 1) return;
    measure(0);
    for (Index fresh = 1; fresh < count; ++fresh) split_widest(fresh);
    for (int step = 0; step < kLloydSteps && reassign(members);) ++step;
  }

  [[nodiscard]] const RowMatrix& centers() const { return centers_; }

 private:
  [[nodiscard]] auto offset(Index row, Index cluster) const {
    return samples_.rows.row(row) - centers_.row(cluster);
  }

  // An empty cluster keeps its centre.
  void center(Index cluster) {
    double total = 0.0;
    for (const Index row : clusters_[cluster]) total += samples_.weights[row];
    if (!(total > 0)) return;
    centers_.row(cluster).setZero();
    for (const Index row : clusters_[cluster]) {
      centers_.row(cluster) += samples_.weights[row] / total * samples_.rows.row(row);
    }
    team_.poll();
  }

  void measure(Index cluster) {
    scatter_[cluster] = 0.0;
    for (const Index row : clusters_[cluster]) {
      scatter_[cluster] += samples_.weights[row] * offset(row, cluster).squaredNorm();
    }
  }

  // Power iteration from the farthest row.
  [[nodiscard]] RowVector principal_axis(Index cluster) const {
    RowVector axis = RowVector::Zero(centers_.cols()), next(centers_.cols());
    double farthest = 0.0;
    for (const Index row : clusters_[cluster]) {
      const double distance = offset(row, cluster).squaredNorm();
      if (distance > farthest) axis = offset(row, cluster);
      farthest = std::max(farthest, distance);
    }
    for (int step = 0; step < kPowerSteps; ++step) {
      next.setZero();
      for (const Index row : clusters_[cluster]) {
        next += samples_.weights[row] * offset(row, cluster).dot(axis) * offset(row, cluster);
      }
      axis = next.normalized();
      team_.poll();
    }
    return axis;
  }

  void split_widest(Index fresh) {
    const Index widest = std::max_element(scatter_.begin(), scatter_.end()) - scatter_.begin();
    const RowVector axis = principal_axis(widest);
    centers_.row(fresh) = centers_.row(widest);
    for (const std::int32_t row : std::exchange(clusters_[widest], {})) {
      clusters_[offset(row, widest).dot(axis) > 0 ? fresh : widest].push_back(row);
    }
    for (const Index cluster : {widest, fresh}) {
      center(cluster);
      measure(cluster);
    }
  }

  bool reassign(const Rows& members) {
    std::vector<Rows> clusters(clusters_.size());
    Index seen = 0;
    for (const std::int32_t row : members) {
      clusters[nearest_row(centers_, samples_.rows.row(row).data())].push_back(row);
      if (++seen % kPollRows == 0) team_.poll();
    }
    if (clusters == clusters_) return false;
    clusters_ = std::move(clusters);
    for (Index cluster = 0; cluster < centers_.rows(); ++cluster) center(cluster);
    return true;
  }

  const Samples& samples_;
  Team& team_;
  std::vector<Rows> clusters_;
  RowMatrix centers_;
  Vector scatter_;
};

}  // namespace

Index nearest_row(const RowMatrixView& centers, const double* point) {
  Index nearest = 0;
  double least = std::numeric_limits<double>::infinity();
  for (Index row = 0; row < centers.rows(); ++row) {
    const double distance =
        (centers.row(row) - RowVector::Map(point, centers.cols())).squaredNorm();
    nearest = distance < least ? row : nearest;
    least = std::min(least, distance);
  }
  return nearest;
}

RowMatrix cluster_classes(const Samples& samples, const IntVectorView& counts, Team& team) {
  const std::vector<Index> bounds = class_bounds(counts);
  samples.check(samples.rows.cols(), counts.size());
  std::vector<Rows> members(counts.size());
  for (std::int32_t row = 0; row < samples.size(); ++row) {
    members[samples.labels[row]].push_back(row);
  }
  RowMatrix centers(bounds.back(), samples.rows.cols());
  const bool worth_sharing = counts.maxCoeff() > 1 && samples.rows.size() > kSharedWork;
  team.run_if(worth_sharing, counts.size(), [&](Index label) {
    centers.middleRows(bounds[label], counts[label]) =
        Clustering(samples, members[label], counts[label], team).centers();
  });
  return centers;
}

}  // namespace circlearn::lvq
