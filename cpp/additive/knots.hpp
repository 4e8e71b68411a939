// The functions that the spline and triangle kernels make, described by their values at knots.
//
// Positions run over [0, 1) in steps of 2⁻³². For the spline that is the whole circle, and
// ‖f‖² = ∫f′²/32. The triangle has f(x + π) = −f(x), so it is half the circle, and ‖f‖² = ∫f′²/4.
//
// Weights are the m values at the knots and then a curvature c: between knots a and b, f is the
// chord plus c (t − a)(b − t). Only the spline curves, and only when some angles are unknown.
// Its level is redundant with the intercept, so instead of ∫f = 0, which would couple all knots,
// the penalty holds f(0)²; an unknown angle then scores ∫f.
#pragma once

#include <bit>

#include "additive/lookup.hpp"

namespace circlearn::additive {

enum class CurveKind : std::uint8_t { kSpline, kTriangle };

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

struct Knots final : LookupBasis {
  CurveKind kind;
  std::vector<Position> positions;  // ascending, and the first is 0
  bool curved;                      // otherwise the curvature has no effect

  Knots(CurveKind own_kind, std::vector<Position> own_positions, bool may_curve = true)
      : kind(own_kind), positions(std::move(own_positions)), curved(may_curve && is_spline()) {}

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the same, with no virtual call.
  [[nodiscard]] Index count() const { return std::ssize(positions); }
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

  [[nodiscard]] Index size() const override { return count() + 1; }
  void add_penalty(const VectorView& weights, VectorSpan dual) const override;
  void add_penalty_matrix(MatrixSpan matrix) const override;
  void invert_penalty(VectorSpan dual) const override;
  [[nodiscard]] double square_norm(const VectorView& weights) const override;
  [[nodiscard]] double dual_square_norm(const VectorView& dual) const override;
  void add_interpolated(const TermBasis& basis, const VectorView& source_weights,
                        VectorSpan weights) const override;
  void restrict_dual(const VectorView& dual, const TermBasis& basis,
                     VectorSpan target_dual) const override;
  void spread_unknown(VectorSpan dual) const override;
  [[nodiscard]] double unknown_score(const VectorView& weights) const override;
  [[nodiscard]] std::shared_ptr<const LookupBasis> subset(const Rows& entries) const override;
  void add_gram(const Slots& slots, Matrix& gram) const override;
  [[nodiscard]] double kernel_scale() const override { return is_spline() ? 2.0 : 0.5; }
  // These two are in knots_preconditioner.cpp.
  [[nodiscard]] Smoother smoother(Vector totals) const override;
  [[nodiscard]] Coarsening coarsen(const Vector& totals, Index allowance) const override;
};

}  // namespace circlearn::additive
