// A kernel's dense features: exact ones, or kernel values against landmarks.
#include "additive/dense.hpp"
#include "additive/terms.hpp"
#include "kernels/circle.hpp"
#include "kernels/kernel.hpp"

namespace circlearn::additive {
namespace {

// Each angle's (cos, sin) for each harmonic, and then the linear columns.
class ExactFeatures final : public DenseTerm {
 public:
  ExactFeatures(const Vector& harmonics, Index angles, Index linear)
      : DenseTerm(2 * harmonics.size() * angles + linear),
        harmonics_(harmonics),
        angles_(angles),
        linear_(linear) {}

  [[nodiscard]] Matrix raw_features(const Table& table, RowRange rows) const override {
    if (angles_ == 0) return take(table.linear, rows);
    Matrix features(rows.count, size());
    const Matrix phases = take(table.phases, rows);
    const Index width = 2 * harmonics_.size();
    for (Index column = 0; column < angles_; ++column) {
      auto waves = features.middleCols(column * width, width);
      write_harmonics(phases.col(column).data(), waves);
      for (Index wave = 0; wave < width; ++wave) waves.col(wave) *= std::sqrt(harmonics_[wave / 2]);
    }
    if (linear_ > 0) features.rightCols(linear_) = take(table.linear, rows);
    return features;
  }

 private:
  const Vector& harmonics_;
  Index angles_;
  Index linear_;
};

class LandmarkFeatures final : public DenseTerm {
 public:
  LandmarkFeatures(const KernelSpec& spec, const Landmarks& landmarks)
      : DenseTerm(landmarks.points.rows(), &landmarks.whitening),
        spec_(spec),
        points_(landmarks.points),
        gaps_(points_.hasNaN()) {}

  [[nodiscard]] Matrix raw_features(const Table& table, RowRange rows) const override {
    const Matrix points =
        embed(spec_, take(table.phases, rows), take(table.linear, rows), take(table.codes, rows));
    Matrix features(rows.count, points_.rows());
    Kernel<double>(spec_, gaps_ || points.hasNaN()).fill(points, points_, features);
    return features;
  }

 private:
  const KernelSpec& spec_;
  const RowMatrixView& points_;
  bool gaps_;
};

}  // namespace

void add_features(const KernelSpec& spec, Index linear_columns, Terms& terms) {
  const Index angles = spec.wave == Wave::kCosine ? spec.angles : 0;
  const Index linear = spec.ranked ? 0 : linear_columns;
  if (angles + linear > 0) {
    terms.push_back(std::make_unique<ExactFeatures>(spec.harmonics, angles, linear));
  }
}

void add_landmarks(const KernelSpec& spec, const Landmarks& landmarks, Terms& terms) {
  terms.push_back(std::make_unique<LandmarkFeatures>(spec, landmarks));
}

}  // namespace circlearn::additive
