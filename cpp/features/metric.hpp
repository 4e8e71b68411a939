// A kernel with a width for each column: k = profile(D), where D = Σ width · the column's distance.
#pragma once

#include <bit>
#include <span>
#include <vector>

#include "features/tile.hpp"

namespace circlearn::features {

enum class Shape : std::uint8_t {
  kMatern,    // (1 + √D) exp(−√D), on squared distances
  kLaplace,   // exp(−D), on absolute distances and arcs
  kGaussian,  // exp(−D), on squared distances
};

// How a column is read. A gap is at the centre of the ranks, the numbers or the circle.
enum class Reading : std::uint8_t { kPhase, kRank, kValue, kLevel, kGap };

struct MetricSpec {
  Shape shape;
  IntMatrix inputs;  // a row (column, Reading) for each width
  Vector widths;
};

template <class Scalar>
class Metric {
 public:
  Metric(MetricSpec spec, Index columns) : spec_(std::move(spec)) {
    require(spec_.inputs.cols() == 2 && spec_.inputs.rows() == spec_.widths.size(),
            "a kernel needs a width for each input");
    for (Index input = 0; input < spec_.inputs.rows(); ++input) {
      require(spec_.inputs(input, 0) >= 0 && spec_.inputs(input, 0) < columns &&
                  spec_.inputs(input, 1) >= 0 &&
                  spec_.inputs(input, 1) <= static_cast<int>(Reading::kGap),
              "a kernel's input is out of range");
      Comparison comparison = is_squared() ? Comparison::kSquare : Comparison::kAbsolute;
      if (reading(input) == Reading::kLevel) comparison = Comparison::kMismatch;
      if (reading(input) == Reading::kPhase && !is_squared()) comparison = Comparison::kArc;
      const Axis axis{comparison, static_cast<Scalar>(spec_.widths[input]), input};
      axes_.insert(axes_.end(), reading(input) == Reading::kPhase && is_squared() ? 2 : 1, axis);
    }
  }

  [[nodiscard]] Index axes() const { return std::ssize(axes_); }
  [[nodiscard]] Index input_of(Index axis) const { return axes_[axis].input; }

  // Writes the first axes() columns of `points`. Numbers take their widths here.
  void embed(const TileRows<Scalar>& rows, Scalar* points) const {
    TileSpan<Scalar> out(points, kTileRows, axes());
    for (Index axis = 0; axis < axes(); ++axis) {
      const auto [comparison, width, input] = axes_[axis];
      const Lanes<Scalar> values = rows.column(spec_.inputs(input, 0));
      const Scalar scale = is_squared() ? std::sqrt(width) : width;
      if (comparison == Comparison::kArc || comparison == Comparison::kMismatch) {
        out.col(axis) = known_or(values, kUnknown);
      } else if (reading(input) == Reading::kPhase) {
        const auto [cosine, sine] = on_circle(values);
        out.col(axis) = scale * cosine;
        out.col(++axis) = scale * sine;
      } else if (reading(input) == Reading::kGap) {
        out.col(axis) = values.isNaN().select(Lanes<Scalar>::Constant(scale), 0);
      } else {
        out.col(axis) =
            scale * known_or<Scalar>(values, reading(input) == Reading::kRank ? 0.5 : 0);
      }
    }
  }

  // Adds one axis's part of D, from a tile of points to one point.
  EIGEN_ALWAYS_INLINE void add_distance(Index axis, const Scalar* points, Scalar other,
                                        Lanes<Scalar>& sum) const {
    const auto gap =
        Eigen::Map<const Lanes<Scalar>, Eigen::AlignedMax>(points + axis * kTileRows) - other;
    const Scalar width = axes_[axis].width;
    switch (axes_[axis].comparison) {
      case Comparison::kSquare:
        sum += gap.square();
        break;
      case Comparison::kAbsolute:
        sum += gap.abs();
        break;
      case Comparison::kMismatch:
        sum += width * gap.abs().min(1);
        break;
      case Comparison::kArc:
        // An unknown angle is a quarter turn from all others, and the second bound is for it.
        sum += width * gap.abs().min(1 - gap.abs()).max((gap.abs() - 1).min(Scalar{0.25}));
    }
  }

  [[nodiscard]] EIGEN_ALWAYS_INLINE Lanes<Scalar> distances(const Scalar* points,
                                                            const Scalar* other) const {
    Lanes<Scalar> sum = Lanes<Scalar>::Zero();
    for (Index axis = 0; axis < axes(); ++axis) add_distance(axis, points, other[axis], sum);
    return sum;
  }

  [[nodiscard]] EIGEN_ALWAYS_INLINE Lanes<Scalar> profile(const Lanes<Scalar>& distances) const {
    if (spec_.shape != Shape::kMatern) return decay(distances);
    const Lanes<Scalar> roots = distances.sqrt();
    return (1 + roots) * decay(roots);
  }

  // −dk/dD
  [[nodiscard]] Lanes<Scalar> steepness(const Lanes<Scalar>& distances) const {
    return spec_.shape == Shape::kMatern ? Lanes<Scalar>(decay(distances.sqrt()) / 2)
                                         : decay(distances);
  }

  // exp(−x), kept well clear of the slow subnormal numbers even when squared.
  static EIGEN_ALWAYS_INLINE Lanes<Scalar> decay(const Lanes<Scalar>& exponents) {
    if constexpr (std::is_same_v<Scalar, double>) {
      return (-exponents.min(25.0)).exp();
    } else {
      // 2⁻ⁿ · 2^rest, with no special cases: under half the work of a general exponential.
      constexpr float kRounder = 0x1.8p23F;
      Lanes<float> values = exponents.min(25.0F) * -std::numbers::log2e_v<float>;
      for (float& value : std::span<float, kTileRows>(values.data(), kTileRows)) {
        const float rounded = value + kRounder;
        const float rest = value - (rounded - kRounder);
        float power = 1.3276466e-3F;
        for (const float next :
             {9.6755410e-3F, 5.5507133e-2F, 0.24022120F, 0.69314697F, 1.0000001F}) {
          power = power * rest + next;
        }
        value = std::bit_cast<float>(std::bit_cast<std::uint32_t>(power) +
                                     (std::bit_cast<std::uint32_t>(rounded) << 23));
      }
      return values;
    }
  }

 private:
  enum class Comparison : std::uint8_t { kSquare, kAbsolute, kArc, kMismatch };
  struct Axis {
    Comparison comparison;
    Scalar width;
    Index input;
  };
  static constexpr Scalar kUnknown = -2;

  [[nodiscard]] bool is_squared() const { return spec_.shape != Shape::kLaplace; }
  [[nodiscard]] Reading reading(Index input) const {
    return static_cast<Reading>(spec_.inputs(input, 1));
  }

  MetricSpec spec_;
  std::vector<Axis> axes_;
};

// All of a table's rows, embedded: each tile's axes lie side by side.
template <class Scalar>
class Points {
 public:
  Points(const Metric<Scalar>& metric, const Coordinates<Scalar>& table)
      : axes_(metric.axes()),
        tiles_(ceil_div(table.rows(), kTileRows)),
        values_(kTileRows, tiles_ * axes_) {
    for (Index index = 0; index < tiles_; ++index) {
      metric.embed({table, index * kTileRows, table.rows()}, values_.data() + offset(index));
    }
  }

  [[nodiscard]] Index tiles() const { return tiles_; }
  [[nodiscard]] const Scalar* tile(Index index) const { return values_.data() + offset(index); }
  [[nodiscard]] VectorOf<Scalar> point(Index row) const {
    return values_.row(row % kTileRows).segment(row / kTileRows * axes_, axes_);
  }

 private:
  [[nodiscard]] Index offset(Index tile) const { return tile * axes_ * kTileRows; }

  Index axes_;
  Index tiles_;
  Tile<Scalar> values_;
};

}  // namespace circlearn::features
