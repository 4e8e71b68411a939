// Sums of the two half waves of Eq. 15 over one column, in time linear in its rows.
//
// With g₁ the triangle wave g on (0, π), α₁ g₁(Δ) + α₂ g₁(-Δ) = m g(Δ) + d h(Δ), where
// m = (α₁ + α₂) / 2, d = (α₁ - α₂) / 2 and h(Δ) = g₁(Δ) - g₁(-Δ). Fold each angle to a position r
// in [0, ½) of a turn and a side s = ±1. Then g = s s' (1 - 4 |r - r'|) and
// h = sign(r - r') - 4 (r - r'), so both are prefix sums over the sorted positions.
#pragma once

#include <bit>
#include <cstdint>

#include "support/arrays.hpp"

namespace circlearn::primal {

// Rounding to 2⁻³² of a turn makes equal and opposite angles tie exactly, in any unit.
class FoldedAngle {
 public:
  explicit FoldedAngle(double phase)
      : bits_(std::rotl(static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(phase + 0x1.8p20)),
                        1)) {}
  explicit FoldedAngle(std::uint32_t bits) : bits_(bits) {}

  [[nodiscard]] std::uint32_t bits() const { return bits_; }  // ordered as the positions are
  [[nodiscard]] double position() const { return static_cast<std::int32_t>(bits_ >> 1U) * 0x1p-32; }
  [[nodiscard]] int half() const { return static_cast<int>(bits_ & 1U); }

 private:
  std::uint32_t bits_;
};

// The sum from one position up to the next, as a row of a table.
struct Piece {
  static constexpr Index kSize = 6;

  double start;
  double g, g_slope;
  double h_at_start, h, h_slope;

  [[nodiscard]] double operator()(FoldedAngle angle) const {
    const double along = angle.position() - start;
    return (1 - 2 * angle.half()) * (g + g_slope * along) +
           (along == 0 ? h_at_start : h + h_slope * along);
  }
};

class HalfWaves {
 public:
  // A value for each half at each position. Columns take turns with one, so that it stays in cache.
  using Cells = std::vector<double>;

  HalfWaves() = default;
  // `rows` picks from `phases`, and its first `support` entries are the support vectors z.
  HalfWaves(const double* phases, const Rows& rows, Index support);

  // sums[i] += Σₙ α₁ₙ g₁(xᵢ - zₙ) + α₂ₙ g₁(zₙ - xᵢ), where `alphas` holds α₁ and then α₂.
  void add_product(const double* alphas, double* sums, Cells& cells) const;
  void add_transposed_product(const double* values, double* by_alphas, Cells& cells) const;
  // The product as a function of any angle. The first piece starts at 0.
  [[nodiscard]] RowMatrix pieces(const double* alphas) const;

 private:
  void clear(Cells& cells) const;
  void deposit(const double* alphas, Cells& cells) const;
  template <class Visit>
  void sweep(Cells& cells, const Visit& visit) const;
  void sum_in_place(Cells& cells) const;

  Index support_ = 0;
  std::vector<double> positions_;
  std::vector<std::uint32_t> row_cells_;  // twice the position's rank, plus the half; gaps go last
};

}  // namespace circlearn::primal
