// A kernel as an explicit linear model: curves for the piecewise columns, features for the rest.
#pragma once

#include <optional>

#include "additive/knots.hpp"
#include "kernels/kernel.hpp"

namespace circlearn {

// Nyström features: kernel values against `points`, times `whitening`.
struct Landmarks {
  RowMatrixView points;  // embedded
  MatrixView whitening;  // has no columns when only raw features are needed
};

class FeatureMap {
 public:
  // Whether the kernel is exactly such a model, with no landmarks.
  static bool is_exact(const KernelSpec& spec);

  FeatureMap(const KernelSpec& spec, Index linear_columns,
             const std::optional<Landmarks>& landmarks);

  [[nodiscard]] Index curves() const { return angle_curves_ + rank_curves_; }
  [[nodiscard]] CurveKind curve_kind(Index curve) const;
  // A curve's phases are this column times curve_scale().
  [[nodiscard]] const double* curve_column(const Table& table, Index curve) const;
  [[nodiscard]] double curve_scale(Index curve) const { return curve < angle_curves_ ? 1.0 : 0.5; }

  // Raw features: each angle's (cos, sin) for each harmonic and then the linear columns, or the
  // kernel values against the landmarks.
  [[nodiscard]] Index raw_size() const { return raw_size_; }
  [[nodiscard]] Matrix raw_features(const MatrixView& phases, const MatrixView& linear) const;
  [[nodiscard]] bool reads_phases() const { return landmarks_ || angle_curves_ == 0; }
  [[nodiscard]] bool reads_linear() const { return rank_curves_ == 0; }

  // The features proper are raw · whitening(), or the raw ones if that is null.
  [[nodiscard]] const MatrixView* whitening() const {
    return landmarks_ ? &landmarks_->whitening : nullptr;
  }
  [[nodiscard]] Index size() const { return landmarks_ ? landmarks_->whitening.cols() : raw_size_; }

 private:
  const KernelSpec* spec_;
  std::optional<Landmarks> landmarks_;
  bool landmark_gaps_ = false;
  Index angle_curves_ = 0;
  Index rank_curves_ = 0;
  Index raw_size_ = 0;
};

}  // namespace circlearn
