#include "additive/features.hpp"

#include "kernels/circle.hpp"

namespace circlearn {

bool FeatureMap::is_exact(const KernelSpec& spec) {
  if (spec.profile == Profile::kJoint) return false;
  if (spec.wave == Wave::kCosine) return spec.harmonics.size() > 0;
  return spec.profile == Profile::kPower && spec.degree <= 2;
}

FeatureMap::FeatureMap(const KernelSpec& spec, Index linear_columns,
                       const std::optional<Landmarks>& landmarks)
    : spec_(&spec), landmarks_(landmarks) {
  if (landmarks) {
    raw_size_ = landmarks->points.rows();
    require(landmarks->points.cols() == spec.angle_coordinates() + linear_columns &&
                (landmarks->whitening.cols() == 0 || landmarks->whitening.rows() == raw_size_),
            "the landmarks do not match the table");
    landmark_gaps_ = landmarks->points.hasNaN();
    return;
  }
  require(is_exact(spec), "this kernel has no exact features");
  angle_curves_ = spec.wave == Wave::kTriangle ? spec.angles : 0;
  rank_curves_ = spec.ranked ? linear_columns : 0;
  raw_size_ =
      (spec.angles - angle_curves_) * 2 * spec.harmonics.size() + linear_columns - rank_curves_;
}

CurveKind FeatureMap::curve_kind(Index curve) const {
  return curve < angle_curves_ && spec_->degree == 2 ? CurveKind::kSpline : CurveKind::kTriangle;
}

const double* FeatureMap::curve_column(const Table& table, Index curve) const {
  return curve < angle_curves_ ? table.phases.col(curve).data()
                               : table.linear.col(curve - angle_curves_).data();
}

Matrix FeatureMap::raw_features(const MatrixView& phases, const MatrixView& linear) const {
  Matrix features(std::max(phases.rows(), linear.rows()), raw_size_);
  if (landmarks_) {
    const Matrix points = embed(*spec_, phases, linear);
    Kernel<double>(*spec_, landmark_gaps_ || points.hasNaN())
        .fill(points, landmarks_->points, features);
    return features;
  }
  const Index width = 2 * spec_->harmonics.size();
  for (Index column = 0; column < spec_->angles - angle_curves_; ++column) {
    auto waves = features.middleCols(column * width, width);
    write_harmonics(phases.col(column).data(), waves);
    for (Index wave = 0; wave < width; ++wave)
      waves.col(wave) *= std::sqrt(spec_->harmonics[wave / 2]);
  }
  if (reads_linear()) features.rightCols(linear.cols()) = linear;
  return features;
}

}  // namespace circlearn
