// Models whose curves have evenly spaced knots. Their loads have one layout whatever the rows, so
// the partitions of a table can be summed.
#pragma once

#include "additive/collapsed.hpp"
#include "additive/space.hpp"

namespace circlearn::partitioned {

using Flags = MatrixOf<bool>;

// Weights and loads are matrices with one column, laid out as in space(), for each pair of classes.
class Grid {
 public:
  static constexpr int kMaxBits = 26;

  // Each curve has 2^`bits` knots.
  Grid(const FeatureMap& map, int bits);

  [[nodiscard]] const FeatureMap& map() const { return map_; }
  [[nodiscard]] Index knots() const { return Index{1} << (32 - dropped_bits_); }
  // `curve` may be the number of curves, for the start of the features.
  [[nodiscard]] Index offset(Index curve) const { return curve * (knots() + 1); }
  [[nodiscard]] Index size() const { return offset(map_.curves()) + map_.size() + 1; }
  // Lists every knot, which takes as long as scoring some thousands of rows.
  [[nodiscard]] newton::Space space() const;
  void check(const MatrixView& weights, Index pairs) const;

  // Moves a known phase to its nearest knot.
  [[nodiscard]] Placement place(CurveKind kind, double phase) const {
    return circlearn::place(kind, phase, dropped_bits_);
  }
  [[nodiscard]] Index knot(Position position) const { return position >> dropped_bits_; }
  // Moves every curve's column to its knots.
  void round(Matrix& phases, Matrix& linear) const;

  // The functions that `weights` describe on `source`, at this grid's knots.
  [[nodiscard]] Matrix resample(const Grid& source, const MatrixView& weights, Team& team) const;
  // ½‖w‖² of each pair.
  [[nodiscard]] Vector penalties(const MatrixView& weights, Team& team) const;
  // The arrays for prediction, on the knots marked in `bends`, and the intercepts.
  [[nodiscard]] std::pair<Collapsed, Vector> collapse(const MatrixView& weights,
                                                      const Viewed<Flags>& bends, Team& team) const;

 private:
  const FeatureMap& map_;
  int dropped_bits_;
};

}  // namespace circlearn::partitioned
