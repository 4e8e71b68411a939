// The SVM for kernels that are explicit linear models, in near-linear time.
#pragma once

#include <memory>

#include "additive/collapsed.hpp"
#include "solvers/hinge/lagrangian.hpp"

namespace circlearn::newton {

// Solves one binary problem for one C after another, each from the rough solution of the last.
class PathSolver {
 public:
  PathSolver(const FeatureMap& map, const Table& table, const BinaryProblem& problem,
             const Settings& settings, Team& team)
      : map_(map), table_(table), problem_(problem), settings_(settings), team_(team) {}

  DualSolution solve(double cost, CollapsedPair& model, Progress& progress);

 private:
  struct Guess {
    Space space;
    Vector weights;
  };

  Guess guess_from_sample(const Rows& rows, const Vector& signed_costs, Lagrangian& lagrangian);
  Level approach(const Design& design, const Vector& signed_costs, const Guess& guess,
                 Lagrangian& lagrangian);
  Level start(const Vector& signed_costs, Lagrangian& lagrangian);

  const FeatureMap& map_;
  const Table& table_;
  const BinaryProblem& problem_;
  const Settings& settings_;
  Team& team_;
  std::unique_ptr<Design> exact_;
  Guess last_;
};

// Writes the function in `weights` on the knots of `kept`, and returns the mean it takes out.
double export_model(const FeatureMap& map, const Space& space, const Vector& weights,
                    const Space& kept, CollapsedPair& model, Team& team);

// The model Σ β k(·, row), for a solution found some other way.
CollapsedPair collapse(const FeatureMap& map, const Table& table, const Rows& rows,
                       const Vector& beta, Team& team);

}  // namespace circlearn::newton
