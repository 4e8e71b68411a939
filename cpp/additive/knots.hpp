// The functions that the spline and triangle kernels make, described by their values at knots.
//
// Positions run over [0, 1) in steps of 2⁻³². For the spline that is the whole circle, and
// ‖f‖² = ∫f′²/32. The triangle has f(x + π) = −f(x), so it is half the circle, and ‖f‖² = ∫f′²/4.
//
// Weights are the m values at the knots and then a curvature c: between knots a and b, f is the
// chord plus c (t − a)(b − t). Only the spline curves, and only when some angles are unknown.
// Its level is redundant with the intercept, so instead of ∫f = 0, which would couple all knots,
// the penalty holds f(0)²; an unknown angle then scores ∫f. A load is a vector dual to weights.
#pragma once

#include <bit>
#include <vector>

#include "support/arrays.hpp"

namespace circlearn {

enum class CurveKind : std::uint8_t { kSpline, kTriangle };

using Position = std::uint32_t;
inline constexpr double kPositionStep = 0x1p-32;

struct Placement {
  Position position;
  bool negated;  // on the triangle's second half circle
};

// Where a known phase falls, after rounding away the lowest `dropped_bits` of its position.
inline Placement place(CurveKind kind, double phase, int dropped_bits = 0) {
  // The addition rounds to an integer in the low bits, and a whole turn overflows to zero.
  auto fixed = static_cast<Position>(std::bit_cast<std::uint64_t>(phase * 0x1p32 + 0x1.8p52));
  const bool folded = kind == CurveKind::kTriangle;
  if (dropped_bits > 0) {
    const Position cell = Position{1} << (dropped_bits - (folded ? 1 : 0));
    fixed = (fixed + cell / 2) & ~(cell - 1);
  }
  return folded ? Placement{fixed << 1, (fixed >> 31) != 0} : Placement{fixed, false};
}

struct Knots {
  CurveKind kind = CurveKind::kSpline;
  std::vector<Position> positions;  // ascending, and the first is 0

  [[nodiscard]] Index count() const { return std::ssize(positions); }
  [[nodiscard]] Index size() const { return count() + 1; }
  [[nodiscard]] bool is_spline() const { return kind == CurveKind::kSpline; }
  // f(1) = wrap() · f(0)
  [[nodiscard]] double wrap() const { return is_spline() ? 1.0 : -1.0; }
  [[nodiscard]] double stiffness() const { return is_spline() ? 1.0 / 32 : 1.0 / 4; }
  [[nodiscard]] double ground() const { return is_spline() ? 1.0 : 0.0; }
  [[nodiscard]] double at(Index knot) const {
    return knot < count() ? positions[knot] * kPositionStep : 1.0;
  }
  [[nodiscard]] double width(Index knot) const { return at(knot + 1) - at(knot); }
  // ∫ of all the bumps (t − a)(b − t)
  [[nodiscard]] double bump_area() const;
  [[nodiscard]] double curvature_penalty() const;

  // The score of an unknown angle, and its transpose, which spreads the load in the last slot.
  [[nodiscard]] double mean(const VectorView& weights) const;
  void spread_unknown_load(Eigen::Ref<Vector> load) const;

  // With P the penalty matrix: load += P weights; load ← P⁻¹ load; loadᵀ P⁻¹ load; weightsᵀ P
  // weights.
  void add_penalty(const VectorView& weights, Eigen::Ref<Vector> load) const;
  void invert_penalty(Eigen::Ref<Vector> load) const;
  [[nodiscard]] double dual_square_norm(const VectorView& load) const;
  [[nodiscard]] double square_norm(const VectorView& weights) const;

  // weights += the function that `source_weights` describe on `source`; and the transpose.
  void add_interpolated(const Knots& source, const VectorView& source_weights,
                        Eigen::Ref<Vector> weights) const;
  void restrict_load(const VectorView& load, const Knots& target,
                     Eigen::Ref<Vector> target_load) const;
};

}  // namespace circlearn
