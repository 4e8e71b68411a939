// A part of a smooth model: some features of each row, whose weights have independent priors.
#pragma once

#include "features/tile.hpp"
#include "support/team.hpp"

namespace circlearn::features {

template <class Scalar>
class Term {
 public:
  Term() = default;
  Term(const Term&) = delete;
  Term& operator=(const Term&) = delete;
  virtual ~Term() = default;

  [[nodiscard]] virtual Index size() const = 0;
  // `scratch` is kept from tile to tile, so that nothing is allocated.
  virtual void write(const TileRows<Scalar>& rows, TileSpan<Scalar> raw,
                     Tile<Scalar>& scratch) const = 0;

  // The features proper are raw · L⁻ᵀ, for a term whose raw weights have the precision L Lᵀ.
  // These multiply the rows of `raw` by L⁻ᵀ, the columns of `weights` by L⁻ᵀ, and those of
  // `gradients` by L⁻¹.
  // NOLINTBEGIN(performance-unnecessary-value-param): overrides write through them.
  virtual void whiten_features(Eigen::Ref<MatrixOf<Scalar>> /*raw*/) const {}
  virtual void to_raw_weights(Eigen::Ref<MatrixOf<Scalar>> /*weights*/) const {}
  virtual void whiten_gradients(Eigen::Ref<MatrixOf<Scalar>> /*gradients*/) const {}
  // NOLINTEND(performance-unnecessary-value-param)
};

}  // namespace circlearn::features
