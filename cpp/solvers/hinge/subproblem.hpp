// The SVM on some rows, with its primal and dual iterates.
#pragma once

#include "additive/design.hpp"

namespace circlearn::hinge {

using additive::Basis;
using additive::Design;

// Minimise ½ wᵀPw + linear_termᵀw + Σ cost · max(residual, 0). Where other rows are held at their
// bounds, those make the linear term, and the weights are a change from some start.
struct Subproblem {
  const Design& design;
  const Vector& signed_costs;  // y · cost
  Vector weights;
  Vector multipliers = {};      // α / cost, within [0, 1]
  Vector residuals = {};        // the margin residuals 1 − y f
  Vector linear_term = {};      // empty for a whole problem
  Vector start_residuals = {};  // at zero weights; empty for a whole problem, where they are 1

  [[nodiscard]] Index rows() const { return signed_costs.size(); }
  [[nodiscard]] bool is_whole() const { return linear_term.size() == 0; }
  [[nodiscard]] auto costs() const { return signed_costs.array().abs(); }
  [[nodiscard]] auto beta() const { return signed_costs.cwiseProduct(multipliers); }

  // y times the score of the given weights.
  [[nodiscard]] Vector signed_scores(const Vector& of_weights, Team& team) const;
  void refresh_residuals(Team& team);
  [[nodiscard]] double complementarity() const;
  // Of a whole problem.
  [[nodiscard]] double objective(Team& team) const;

  // The Lagrangian's gradient is linear_term + P weights − Φᵀβ. A large problem takes it one term
  // at a time, and never holds all of it.
  void set_gradient(Index term, const Vector& minus_beta, additive::VectorSpan gradient,
                    Team& team) const;
  [[nodiscard]] Vector gradient(const Vector& minus_beta, Team& team) const;
  // The intercept's entry.
  [[nodiscard]] double imbalance(const Vector& minus_beta) const {
    return minus_beta.sum() + (is_whole() ? 0.0 : Basis::intercept(linear_term));
  }
};

// Each row's share of the duality gap, for a unit cost, if the weights are exactly P⁻¹Φᵀβ.
inline auto violations(const auto& residuals, const auto& multipliers) {
  return residuals.array().max(0.0) - multipliers.array() * residuals.array();
}

// The duality gap has two parts.
struct Gap {
  double complementarity;  // Σ cost · violation
  double stationarity;     // ½ ‖gradient‖² in P⁻¹, and the effect of any imbalance in β

  [[nodiscard]] double total() const { return complementarity + stationarity; }
};

constexpr double stationarity(double dual_square_norm, double imbalance, double kernel_scale) {
  return (dual_square_norm + kernel_scale * imbalance * imbalance) / 2;
}

// Makes Σβ = 0, without which the dual objective bounds nothing, by easing the heavier class.
// Returns whether there was more than a rounding error to remove.
bool balance(Subproblem& problem, double excess);

Gap measure_gap(const Subproblem& problem, double kernel_scale, Team& team);

}  // namespace circlearn::hinge
