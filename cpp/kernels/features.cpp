#include "kernels/features.hpp"

#include "kernels/circle.hpp"

namespace circlearn {
namespace {

// Higher harmonics come from rotating by the first. An unknown angle has all features zero.
void fill_harmonics(const VectorView& phases, const Vector& strengths,
                    Eigen::Ref<Matrix> features) {
  const Index rows = phases.size();
  unit_circle(phases.data(), rows, features.col(0).data(), features.col(1).data());
  auto first = features.leftCols(2).array();
  first = (first == first).select(first, 0.0);  // NOLINT(misc-redundant-expression)
  const double* cosines = features.col(0).data();
  const double* sines = features.col(1).data();
  for (Index m = 1; m < strengths.size(); ++m) {
    const double* __restrict last_cosines = features.col(2 * m - 2).data();
    const double* __restrict last_sines = features.col(2 * m - 1).data();
    double* __restrict next_cosines = features.col(2 * m).data();
    double* __restrict next_sines = features.col(2 * m + 1).data();
    const double scale = std::sqrt(m == 1 ? strengths[1] : strengths[m] / strengths[m - 1]);
    for (Index i = 0; i < rows; ++i) {
      next_cosines[i] = scale * (last_cosines[i] * cosines[i] - last_sines[i] * sines[i]);
      next_sines[i] = scale * (last_sines[i] * cosines[i] + last_cosines[i] * sines[i]);
    }
  }
  first *= std::sqrt(strengths[0]);
}

}  // namespace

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
    fill_harmonics(phases.col(column), spec_->harmonics,
                   features.middleCols(column * width, width));
  }
  if (reads_linear()) features.rightCols(linear.cols()) = linear;
  return features;
}

}  // namespace circlearn
