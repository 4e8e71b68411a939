// The augmented Lagrangian method: outer iterations on ever sharper hinges, as σ grows. See
// docs/internals/newton.md.
#pragma once

#include "additive/direction.hpp"
#include "solvers/hinge/subproblem.hpp"
#include "solvers/problem.hpp"

namespace circlearn::hinge {

struct Settings {
  double tolerance = 1e-3;  // the relative duality gap goes under a hundredth of this
  Index max_steps = 3000;
};

class AugmentedLagrangian {
 public:
  AugmentedLagrangian(const Settings& settings, Team& team, Progress& progress)
      : settings_(settings), team_(team), progress_(progress), directions_(team) {}

  // Roughly minimises a whole problem with every hinge rounded symmetrically, which needs no
  // multipliers and differs little between samples. `cold` says that the weights are no guide.
  void warm_up(Subproblem& problem, bool cold);
  // Whether most rows will stay near the margin, so that shrinking cannot help.
  [[nodiscard]] bool is_crowded(const Subproblem& problem) const;
  // The outer iterations up to `max_sigma`, for a rounded copy of the problem.
  void sharpen(Subproblem& problem, double max_sigma);
  // Finishes a whole problem that has been warmed up, itself or as a rounded copy.
  Stop solve(Subproblem& problem);

  // The same two steps for part of a problem that is kept elsewhere, and has this `objective`.
  void warm_up_part(Subproblem& problem, double sigma);
  Stop solve_part(Subproblem& problem, double objective, double allowed_gap);

  [[nodiscard]] Index steps() const { return steps_; }
  [[nodiscard]] double objective() const { return objective_; }
  [[nodiscard]] double gap() const { return gap_.total(); }

 private:
  // The gap may be `absolute` plus `relative` times the objective.
  struct Goal {
    double absolute = 0.0;
    double relative = 0.0;
    bool is_shrunk = false;
  };

  Stop iterate(Subproblem& problem, Goal goal);
  bool try_shrinking(Subproblem& problem, double allowed_gap);
  void minimize(Subproblem& problem, double allowed_gap, Eigen::ArrayXf expected);
  void update_multipliers(Subproblem& problem, double allowed_gap);
  void round_hinges(Subproblem& problem, double sigma);
  bool try_proximal(Subproblem& problem);
  void raise_costs(Subproblem& problem, bool cold);
  void solve_hard_margin(Subproblem& problem);
  void measure_scale(const Subproblem& problem);
  void measure(Subproblem& problem);
  [[nodiscard]] double next_sigma() const;
  [[nodiscard]] double relative_gap() const;
  [[nodiscard]] Rows rows_to_keep(const Subproblem& problem) const;

  const Settings& settings_;
  Team& team_;
  Progress& progress_;
  additive::DirectionSolver directions_;
  double sigma_ = 0.0;
  double max_sigma_ = 0.0;
  double kernel_scale_ = 1.0;
  double objective_ = 0.0;  // of the whole problem, when it was last measured
  Gap gap_{};
  Index steps_ = 0;
  Index last_steps_ = 0;  // of the last outer iteration
  double band_ = 0.0;     // as kBand, but wider each time that it proves too narrow
};

}  // namespace circlearn::hinge
