// Kernel SVMs for every pair of classes, by either solver, gathered into flat arrays.
#pragma once

#include "additive/collapsed.hpp"
#include "additive/terms.hpp"
#include "multiclass/one_vs_one.hpp"
#include "solvers/problem.hpp"

namespace circlearn {

struct ExactSettings {
  bool newton = true;
  double tolerance = 1e-3;
  Index max_steps = 0;  // 0 leaves the limit to the solver
  double cache_bytes = 200e6;
};

struct Machine {
  IntVector support;  // rows of the table, grouped by class
  IntVector class_sizes;
  Matrix coefficients;  // each support vector's β against every other class, in class order
  Vector intercepts;
  Vector objectives;
  Vector relative_gaps;
  VectorOf<std::int64_t> iterations;
  IntVector stops;
  std::optional<additive::Collapsed> collapsed;  // absent for a kernel without features
};

// One machine for each of `costs`; each starts from the one before.
std::vector<Machine> fit_machines(const KernelSpec& spec,
                                  const std::optional<additive::Landmarks>& landmarks,
                                  const Table& table, const OneVsOne& classes,
                                  const VectorView& costs, const ExactSettings& settings,
                                  Team& team);

}  // namespace circlearn
