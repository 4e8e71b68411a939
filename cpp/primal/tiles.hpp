// One pair's rows in single precision, 64 to a tile, so that a pass over them reads one stream.
#pragma once

#include "multiclass/one_vs_one.hpp"
#include "support/table.hpp"

namespace circlearn::primal {

inline constexpr Index kLanes = 64;
using Lanes = Eigen::Array<float, kLanes, 1>;

// Weighted sums over rows, for each feature.
struct Deviations {
  Vector absolute;
  Vector squared;
};

// Σd² / Σ|d|. Unlike the standard deviation, it does not shrink for a rare one-hot column.
inline double typical_size(double absolute, double squared) {
  return absolute > 0 ? squared / absolute : 0.0;
}

class Tiles {
 public:
  // The features are the angles' and then the linear columns. With no harmonics an angle is its
  // phase. Otherwise it is cos x, sin x, cos 2x, ..., all 0 when it is unknown. `order` lists
  // positions in `problem`, and is empty to keep the problem's own order.
  Tiles(const Table& table, const BinaryProblem& problem, const Rows& order, Index harmonics,
        Team& team);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index count() const { return ceil_div(rows_, kLanes); }
  [[nodiscard]] Index features() const { return features_; }
  // How many tiles repay starting a thread for a single pass.
  [[nodiscard]] Index chunk() const { return ceil_div(kChunkLanes, features_ + 1); }
  [[nodiscard]] double mean_weight() const { return mean_weight_; }

  // Label times weight over the mean weight; 0 past the last row.
  [[nodiscard]] const Lanes& signed_weights(Index tile) const {
    return lanes_[tile * (features_ + 1)];
  }
  [[nodiscard]] const Lanes* features(Index tile) const { return &signed_weights(tile) + 1; }

  [[nodiscard]] Vector means(Team& team) const;
  [[nodiscard]] Deviations deviations(const Vector& centres, Team& team) const;

 private:
  static constexpr Index kChunkLanes = 4096;

  Index rows_;
  Index features_;
  double mean_weight_;
  std::vector<Lanes> lanes_;
};

inline float dot(const Lanes& left, const Lanes& right) { return (left * right).sum(); }

// `start` plus the sum of weights[j] * features[j].
inline Lanes combine(const Lanes& start, const Lanes* features, const float* weights, Index count) {
  Lanes scores = start;
  for (Index j = 0; j < count; ++j) scores += weights[j] * features[j];
  return scores;
}

inline float hinge_loss(const Lanes& signed_weights, const Lanes& scores) {
  return (signed_weights.abs() - signed_weights * scores).max(0.0F).sum();
}

// Minus the weighted hinge loss's sub-gradient with respect to each score.
inline Lanes hinge_pull(const Lanes& signed_weights, const Lanes& scores) {
  return (signed_weights * scores < signed_weights.abs()).select(signed_weights, Lanes::Zero());
}

}  // namespace circlearn::primal
