// The kernels' arithmetic on one register-sized block of targets and one source point.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numbers>

#include "kernels/exp2.hpp"
#include "kernels/lanes.hpp"
#include "kernels/spec.hpp"

namespace circlearn {

// Walks through the coordinates of a block of targets and a source together.
template <class Block>
struct Cursor {
  using Scalar = typename Block::Scalar;

  const Scalar* targets;
  Index stride;
  const Scalar* source;

  auto difference() { return next_targets() - *source++; }
  auto product() { return next_targets() * *source++; }

  // The dot product of the one-hot vectors that two codes stand for. An unknown level's is zero.
  auto one_hot_product() {
    const Scalar known = std::min<Scalar>(*source + 1, 1);
    return (known - difference().abs()).max(Scalar(0));
  }
  // Their squared distance: the number of known levels among the two, if they differ.
  auto one_hot_distance() {
    const auto codes = next_targets();
    const Scalar code = *source++;
    return (codes - code).abs().min(Scalar(1)) *
           (codes.min(Scalar(0)) + (std::min<Scalar>(code, 0) + 2));
  }

 private:
  Eigen::Map<const Block> next_targets() {
    return Eigen::Map<const Block>(std::exchange(targets, targets + stride));
  }
};

// A wave adds one column's distance to a sum, where g = 1 − kScale · distance.
template <class W>
concept WaveShape = requires(Cursor<Lanes<float, 1>> cursor, Lanes<float, 1> sum) {
  { W::kScale } -> std::convertible_to<double>;
  { W::kOneHot } -> std::convertible_to<double>;  // the distance between a 0 and a 1
  W::add_angle(cursor, sum);
  W::add_linear(cursor, sum);
};

// 1 − cos Δ is half the squared chord, which unlike a dot product does not cancel at small Δ.
struct CosineWave {
  static constexpr double kScale = 0.5;
  static constexpr double kOneHot = 1.0;

  template <class Block>
  static void add_linear(Cursor<Block>& cursor, Block& sum) {
    sum += cursor.difference().square();
  }
  template <class Block>
  static void add_angle(Cursor<Block>& cursor, Block& sum) {
    add_linear(cursor, sum);
    add_linear(cursor, sum);
  }
};

struct TriangleWave {
  static constexpr double kScale = 4.0;
  static constexpr double kOneHot = 0.25;  // their mid-ranks are ½ apart, on half a circle

  // Ranks lie on half a circle, so they never wrap.
  template <class Block>
  static void add_linear(Cursor<Block>& cursor, Block& sum) {
    sum += cursor.difference().abs();
  }
  template <class Block>
  static void add_angle(Cursor<Block>& cursor, Block& sum) {
    const auto apart = cursor.difference().abs();
    sum += apart.min(1 - apart);
  }
};

// Where `distance` is NaN, an angle is unknown.
template <class Block>
void replace_unknown(const Block& distance, const Block& fallback, Block& values) {
  values = (distance == distance).select(values, fallback);  // NOLINT(misc-redundant-expression)
}

// Gives distances, and finish() turns them into kernel values. Each loop then fits the registers.
template <class Scalar, WaveShape W>
class JointFormula {
 public:
  using Block = Lanes<Scalar, 8>;

  JointFormula(const KernelSpec& spec, Index linear, bool gaps)
      : angles_(spec.angles),
        linear_(linear),
        categories_(spec.categories),
        gaps_(gaps),
        rate_(static_cast<Scalar>(-spec.kappa * W::kScale * std::numbers::log2e)),
        unknown_distance_(
            gaps ? static_cast<Scalar>(std::log(spec.mean) / (-spec.kappa * W::kScale)) : 0) {}

  Block operator()(Cursor<Block> cursor) const {
    Block distance = Block::Zero();
    if (gaps_) {
      for (Index column = 0; column < angles_; ++column) {
        const Block fallback = distance + unknown_distance_;
        W::add_angle(cursor, distance);
        replace_unknown(distance, fallback, distance);
      }
    } else {
      for (Index column = 0; column < angles_; ++column) W::add_angle(cursor, distance);
    }
    for (Index column = 0; column < linear_; ++column) W::add_linear(cursor, distance);
    for (Index column = 0; column < categories_; ++column) {
      distance += Scalar(W::kOneHot) * cursor.one_hot_distance();
    }
    return distance;
  }

  void finish(Scalar* values, Index count) const { exp2_in_place(rate_, values, count); }

 protected:
  Index angles_;
  Index linear_;
  Index categories_;
  bool gaps_;

 private:
  Scalar rate_;
  Scalar unknown_distance_;
};

// The joint kernel with a width for each column. The linear columns' are already in the points.
template <class Scalar, WaveShape W>
class WidthsFormula : public JointFormula<Scalar, W> {
 public:
  using Block = typename JointFormula<Scalar, W>::Block;

  WidthsFormula(const KernelSpec& spec, const ColumnWidths& widths, Index linear, bool gaps)
      : JointFormula<Scalar, W>(spec, linear, gaps),
        widths_(&widths),
        distance_per_log_(-1 / (spec.kappa * W::kScale)) {}

  Block operator()(Cursor<Block> cursor) const {
    Block distance = Block::Zero();
    for (Index column = 0; column < this->angles_; ++column) {
      Block own = Block::Zero();
      W::add_angle(cursor, own);
      own *= static_cast<Scalar>(widths_->shares[column]);
      if (this->gaps_) {
        const auto unknown = static_cast<Scalar>(distance_per_log_ * widths_->log_means[column]);
        replace_unknown<Block>(own, Block::Constant(unknown), own);
      }
      distance += own;
    }
    for (Index column = 0; column < this->linear_; ++column) W::add_linear(cursor, distance);
    for (const double share : widths_->shares.tail(this->categories_)) {
      distance += static_cast<Scalar>(W::kOneHot * share) * cursor.one_hot_distance();
    }
    return distance;
  }

 private:
  const ColumnWidths* widths_;
  double distance_per_log_;
};

template <class Scalar, WaveShape W>
class SummedFormula {
 public:
  using Block = Lanes<Scalar, 4>;

  SummedFormula(const KernelSpec& spec, Index linear, bool gaps)
      : spec_(&spec), linear_(linear), gaps_(gaps) {}

  Block operator()(Cursor<Block> cursor) const {
    Block sum = Block::Zero();
    for (Index column = 0; column < spec_->angles; ++column) {
      Block distance = Block::Zero();
      W::add_angle(cursor, distance);
      Block term = profile(1 - Scalar(W::kScale) * distance);
      if (gaps_) replace_unknown<Block>(distance, Block::Constant(spec_->mean), term);
      sum += term;
    }
    if (spec_->ranked) {
      Block distance = Block::Zero();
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

  void finish(Scalar* /*values*/, Index /*count*/) const {}

 private:
  [[nodiscard]] Block profile(Block wave) const {
    if (spec_->profile == Profile::kExponential) {
      exp2_in_place(Scalar(spec_->kappa * std::numbers::log2e), wave.data(), wave.size());
      return wave;
    }
    const Block base = wave + 1;
    Block power = base;
    for (int degree = 1; degree < spec_->degree; ++degree) power *= base;
    return power - Scalar(spec_->offset);
  }

  const KernelSpec* spec_;
  Index linear_;
  bool gaps_;
};

}  // namespace circlearn
