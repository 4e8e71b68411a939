// The kernels' arithmetic on one register-sized block of targets and one source point.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>

#include "kernels/spec.hpp"

namespace circlearn {

// Four vector registers: enough independent work to hide the latency of each operation.
template <class Scalar>
inline constexpr Index kLanes = 4 * std::max<Index>(EIGEN_MAX_ALIGN_BYTES, 16) / sizeof(Scalar);

template <class Scalar>
using Lanes = Eigen::Array<Scalar, kLanes<Scalar>, 1>;

// Walks through the coordinates of a block of targets and a source together.
template <class Scalar>
struct Cursor {
  const Scalar* targets;
  Index stride;
  const Scalar* source;

  Lanes<Scalar> difference() { return next_targets() - *source++; }
  Lanes<Scalar> product() { return next_targets() * *source++; }

  // The dot product of the one-hot vectors that two codes stand for. An unknown level's is zero.
  Lanes<Scalar> one_hot_product() {
    const Scalar known = std::min<Scalar>(*source + 1, 1);
    return (known - difference().abs()).max(Scalar(0));
  }
  // Their squared distance: the number of known levels among the two, if they differ.
  Lanes<Scalar> one_hot_distance() {
    const Lanes<Scalar> codes = next_targets();
    const Scalar code = *source++;
    return (codes - code).abs().min(Scalar(1)) *
           (codes.min(Scalar(0)) + (std::min<Scalar>(code, 0) + 2));
  }

 private:
  Eigen::Map<const Lanes<Scalar>> next_targets() {
    return Eigen::Map<const Lanes<Scalar>>(std::exchange(targets, targets + stride));
  }
};

// A wave adds one column's distance to a sum, where g = 1 − kScale · distance.
template <class W>
concept WaveShape = requires(Cursor<float> cursor, Lanes<float> sum) {
  { W::kScale } -> std::convertible_to<double>;
  { W::kOneHot } -> std::convertible_to<double>;  // the distance between a 0 and a 1
  W::add_angle(cursor, sum);
  W::add_linear(cursor, sum);
};

// 1 − cos Δ is half the squared chord, which unlike a dot product does not cancel at small Δ.
struct CosineWave {
  static constexpr double kScale = 0.5;
  static constexpr double kOneHot = 1.0;

  template <class Scalar>
  static void add_linear(Cursor<Scalar>& cursor, Lanes<Scalar>& sum) {
    sum += cursor.difference().square();
  }
  template <class Scalar>
  static void add_angle(Cursor<Scalar>& cursor, Lanes<Scalar>& sum) {
    add_linear(cursor, sum);
    add_linear(cursor, sum);
  }
};

struct TriangleWave {
  static constexpr double kScale = 4.0;
  static constexpr double kOneHot = 0.25;  // their mid-ranks are ½ apart, on half a circle

  // Ranks lie on half a circle, so they never wrap.
  template <class Scalar>
  static void add_linear(Cursor<Scalar>& cursor, Lanes<Scalar>& sum) {
    sum += cursor.difference().abs();
  }
  template <class Scalar>
  static void add_angle(Cursor<Scalar>& cursor, Lanes<Scalar>& sum) {
    const Lanes<Scalar> apart = cursor.difference().abs();
    sum += apart.min(1 - apart);
  }
};

template <class Scalar>
void replace_unknown(const Lanes<Scalar>& witness, const Lanes<Scalar>& fallback,
                     Lanes<Scalar>& values) {
  values = (witness == witness).select(values, fallback);  // NOLINT(misc-redundant-expression)
}

template <class Scalar, WaveShape W>
class JointFormula {
 public:
  JointFormula(const KernelSpec& spec, Index linear, bool gaps)
      : angles_(spec.angles),
        linear_(linear),
        categories_(spec.categories),
        gaps_(gaps),
        rate_(static_cast<Scalar>(-spec.kappa * W::kScale)),
        unknown_distance_(static_cast<Scalar>(std::log(spec.mean) / (-spec.kappa * W::kScale))) {}

  Lanes<Scalar> operator()(Cursor<Scalar> cursor) const {
    Lanes<Scalar> distance = Lanes<Scalar>::Zero();
    for (Index column = 0; column < angles_; ++column) {
      const Lanes<Scalar> before = distance;
      W::add_angle(cursor, distance);
      if (gaps_) replace_unknown<Scalar>(distance, before + unknown_distance_, distance);
    }
    for (Index column = 0; column < linear_; ++column) W::add_linear(cursor, distance);
    for (Index column = 0; column < categories_; ++column) {
      distance += Scalar(W::kOneHot) * cursor.one_hot_distance();
    }
    // The floor keeps values, and their products with multipliers, out of the slow subnormals.
    return (distance * rate_).max(Scalar(-50)).exp();
  }

 private:
  Index angles_;
  Index linear_;
  Index categories_;
  bool gaps_;
  Scalar rate_;
  Scalar unknown_distance_;
};

template <class Scalar, WaveShape W>
class SummedFormula {
 public:
  SummedFormula(const KernelSpec& spec, Index linear, bool gaps)
      : spec_(&spec), linear_(linear), gaps_(gaps) {}

  Lanes<Scalar> operator()(Cursor<Scalar> cursor) const {
    Lanes<Scalar> sum = Lanes<Scalar>::Zero();
    for (Index column = 0; column < spec_->angles; ++column) {
      Lanes<Scalar> distance = Lanes<Scalar>::Zero();
      W::add_angle(cursor, distance);
      Lanes<Scalar> term = profile(1 - Scalar(W::kScale) * distance);
      if (gaps_) replace_unknown<Scalar>(distance, Lanes<Scalar>::Constant(spec_->mean), term);
      sum += term;
    }
    if (spec_->ranked) {
      Lanes<Scalar> distance = Lanes<Scalar>::Zero();
      for (Index column = 0; column < linear_; ++column) TriangleWave::add_linear(cursor, distance);
      sum += Scalar(linear_) - Scalar(TriangleWave::kScale) * distance;
    } else {
      for (Index column = 0; column < linear_; ++column) sum += cursor.product();
    }
    for (Index column = 0; column < spec_->categories; ++column) {
      sum += Scalar(spec_->level_weight()) * cursor.one_hot_product();
    }
    return sum;
  }

 private:
  [[nodiscard]] Lanes<Scalar> profile(const Lanes<Scalar>& wave) const {
    if (spec_->profile == Profile::kExponential) return (Scalar(spec_->kappa) * wave).exp();
    const Lanes<Scalar> base = wave + 1;
    Lanes<Scalar> power = base;
    for (int degree = 1; degree < spec_->degree; ++degree) power *= base;
    return power - Scalar(spec_->offset);
  }

  const KernelSpec* spec_;
  Index linear_;
  bool gaps_;
};

}  // namespace circlearn
