// Curves and surfaces: each feature is the product of two of the columns' own basis functions.
#pragma once

#include "features/term.hpp"

namespace circlearn::features {

// The basis functions of one column. All but kGap are 0 at a gap, once centred.
enum class Factor : std::uint8_t {
  kHarmonics,  // cos x, sin x, cos 2x, ... of a phase
  kCosines,    // cos πu, cos 2πu, ... of a rank
  kLevels,     // whether the level is 0, 1, ...
  kValue,
  kGap,
};

template <class Scalar>
class Products final : public Term<Scalar> {
 public:
  // `factors` has a row (column, Factor, count) for each set of basis functions. They are numbered
  // from 1 in that order, less their `centres`, and number 0 is the constant 1. `pairs` has the
  // two numbers of each feature.
  Products(IntMatrix factors, const VectorView& centres, IntMatrix pairs, Index columns);

  [[nodiscard]] Index size() const override { return pairs_.rows(); }
  void write(const TileRows<Scalar>& rows, TileSpan<Scalar> raw,
             Tile<Scalar>& scratch) const override;

 private:
  IntMatrix factors_;
  VectorOf<Scalar> centres_;
  IntMatrix pairs_;
};

}  // namespace circlearn::features
