// Fine-tunes Eq. 15 from the triangle-kernel solution α₀ with S support vectors. By Adam, it lowers
// C Σ wᵢ hingeᵢ + ½ stiffness S (‖α₁ - α₀‖² + ‖α₂ - α₀‖²).
#pragma once

#include "multiclass/one_vs_one.hpp"
#include "support/table.hpp"

namespace circlearn::primal {

struct AsymmetricSettings {
  double C;
  double stiffness;
  Index steps;
  double learning_rate;
};

struct KernelStart {
  IntVector support;  // rows of the table
  Vector coefficients;
  double intercept;
};

struct AsymmetricModel {
  RowMatrix coefficients;  // α₁ above α₂
  Vector linear_weights;
  double intercept = 0;
  double objective = 0;
  std::vector<RowMatrix> pieces;  // for each angle, a table of Piece
};

std::vector<AsymmetricModel> fit_asymmetric(const Table& table, const OneVsOne& pairs,
                                            const std::vector<KernelStart>& starts,
                                            const AsymmetricSettings& settings, Team& team);

// The objective's sub-gradient for the first pair. Both it and `point` hold (α₁ + α₂) / 2, then
// (α₁ - α₂) / 2, then the intercept.
Vector asymmetric_gradient(const Table& table, const OneVsOne& pairs, const KernelStart& start,
                           const VectorView& point, const AsymmetricSettings& settings, Team& team);

}  // namespace circlearn::primal
