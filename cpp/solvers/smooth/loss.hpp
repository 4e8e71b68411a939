// Smooth losses of a row's scores f, with their slopes in f and one curvature for all outputs.
#pragma once

#include "features/tile.hpp"

namespace circlearn::smooth {

using features::Lanes;
using features::Tile;

enum class LossKind : std::uint8_t {
  kSquared,      // ½ ‖f − y‖², for any number of outputs
  kLogistic,     // log(1 + eᶠ) − y f
  kMultinomial,  // log Σ eᶠ − f of the class y
  kPoisson,      // eᶠ − y f, less its least value
  kGamma,        // y e⁻ᶠ + f, less its least value
  kQuantile,     // the pinball loss, with its corner rounded over `width`
};

struct Loss {
  LossKind kind = LossKind::kSquared;
  double quantile = 0.5;
  double width = 1.0;

  [[nodiscard]] Index target_columns(Index outputs) const {
    require(outputs == 1 || kind == LossKind::kSquared || kind == LossKind::kMultinomial,
            "this loss has one output");
    return kind == LossKind::kSquared ? outputs : 1;
  }

  // Turns `scores` into slopes, and returns the losses.
  template <class Scalar>
  Lanes<Scalar> differentiate(const Tile<Scalar>& targets, Tile<Scalar>& scores,
                              Lanes<Scalar>& curvatures) const;
};

template <class Scalar>
Lanes<Scalar> Loss::differentiate(const Tile<Scalar>& targets, Tile<Scalar>& scores,
                                  Lanes<Scalar>& curvatures) const {
  // Beyond this an exponential only overflows, or slows the sums with subnormal numbers.
  constexpr Scalar kReach = sizeof(Scalar) == 4 ? 30 : 200;
  constexpr Scalar kTiny = 1e-30F;
  const Lanes<Scalar> y = targets.col(0);
  const Lanes<Scalar> f = scores.col(0);
  // log(1 + eˣ), leaving its slope in the first column and its curvature in `curvatures`.
  const auto softplus = [&](const Lanes<Scalar>& x) -> Lanes<Scalar> {
    const Lanes<Scalar> small = (-x.abs().min(kReach)).exp();
    const Lanes<Scalar> share = (1 + small).inverse();
    scores.col(0) = (x > 0).select(share, small * share);
    curvatures = small * share.square();
    // log(1 + small) and its rounding's correction, because log1p is scalar in double precision.
    const Lanes<Scalar> rounded = 1 + small;
    return x.max(0) + rounded.log() + (small - (rounded - 1)) * share;
  };
  switch (kind) {
    case LossKind::kSquared:
      scores -= targets;
      curvatures.setOnes();
      return scores.square().rowwise().sum() / 2;
    case LossKind::kLogistic: {
      const Lanes<Scalar> signs = 1 - 2 * y;
      Lanes<Scalar> losses = softplus(signs * f);
      scores.col(0) *= signs;
      return losses;
    }
    case LossKind::kPoisson:
      curvatures = f.min(kReach).max(-kReach).exp();
      scores.col(0) = curvatures - y;
      return curvatures - y + y * (y.max(kTiny).log() - f);
    case LossKind::kGamma: {
      const Lanes<Scalar> excess = (y.max(kTiny).log() - f).min(kReach);
      scores.col(0) = 1 - excess.max(-kReach).exp();
      curvatures.setOnes();  // its expectation, as in Fisher scoring
      return -scores.col(0) - excess;
    }
    case LossKind::kQuantile: {
      const auto corner = static_cast<Scalar>(width);
      const auto level = static_cast<Scalar>(quantile);
      Lanes<Scalar> losses = corner * softplus((f - y) / corner) - level * (f - y);
      scores.col(0) -= level;
      curvatures /= corner;
      return losses;
    }
    case LossKind::kMultinomial:
      break;
  }
  scores.colwise() -= Lanes<Scalar>(scores.rowwise().maxCoeff());
  Lanes<Scalar> losses = Lanes<Scalar>::Zero();
  const auto is_class = [&](Index label) { return y == static_cast<Scalar>(label); };
  for (Index label = 0; label < scores.cols(); ++label) {
    losses -= is_class(label).select(scores.col(label), 0);
  }
  scores = scores.max(-kReach).exp();
  const Lanes<Scalar> totals = scores.rowwise().sum();
  scores.colwise() *= totals.inverse();
  // The trace of diag(p) − p pᵀ. A row is usually between two classes, where this is its curvature.
  curvatures = (scores * (1 - scores)).rowwise().sum();
  for (Index label = 0; label < scores.cols(); ++label) {
    scores.col(label) -= is_class(label).select(Lanes<Scalar>::Ones(), 0);
  }
  return losses + totals.log();
}

}  // namespace circlearn::smooth
