// The SVM for kernels that are sums of terms, in near-linear time.
#pragma once

#include <optional>

#include "additive/collapsed.hpp"
#include "solvers/hinge/lagrangian.hpp"

namespace circlearn::hinge {

// Solves one binary problem for one C after another, each from the rough solution of the last.
class PathSolver {
 public:
  PathSolver(const additive::Terms& terms, const Table& table, const Rows& rows,
             const Settings& settings, Team& team);

  // `signed_costs` are y · C · weight.
  DualSolution solve(const Vector& signed_costs, additive::SavedModel& model, Progress& progress);

 private:
  struct Guess {
    Basis basis;
    Vector weights;  // empty for no guess
  };

  Guess guess_from_sample(const Rows& rows, const Vector& signed_costs,
                          AugmentedLagrangian& method);
  Subproblem start_from(const Guess& guess, const Design& design, const Vector& signed_costs);
  Subproblem warm_start(const Vector& signed_costs, AugmentedLagrangian& method);

  const additive::Terms& terms_;
  additive::Extent extent_;
  const Table& table_;
  const Rows& rows_;
  const Settings& settings_;
  Team& team_;
  std::optional<Design> exact_;
  Guess last_;
};

}  // namespace circlearn::hinge
