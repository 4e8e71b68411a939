// The augmented Lagrangian method with semismooth Newton steps.
//
// A stage smooths each hinge so that its multiplier is clip(dual + sharpness · shortfall, 0, 1),
// minimises that by Newton's method, and takes those multipliers as the new duals. As the hinges
// sharpen, rows far from the margin are fixed at their bounds and the rest form a smaller level.
#pragma once

#include "svm/dual.hpp"
#include "svm/newton/level.hpp"

namespace circlearn::newton {

struct Settings {
  double tolerance = 1e-3;  // the relative duality gap goes under a hundredth of this
  Index max_steps = 3000;
};

// The duality gap is slack + residual.
struct Gap {
  double slack = 0.0;     // Σ cost · (hinge − dual · shortfall)
  double residual = 0.0;  // ½ ‖w − Φᵀβ‖², and the effect of any imbalance in β

  [[nodiscard]] double total() const { return slack + residual; }
};

class Lagrangian {
 public:
  Lagrangian(const Settings& settings, Team& team, Progress& progress)
      : settings_(settings), team_(team), progress_(progress) {}

  // Roughly minimises the objective with every hinge rounded symmetrically, which needs no duals
  // and differs little between samples. `cold` says that the weights are no guide.
  void approach(Level& level, bool cold);

  // Finishes an approached top level.
  Stop converge(Level& level);

  // The same two steps for a level whose outer level is kept elsewhere and has this `objective`.
  void approach_part(Level& level, double sharpness);
  Stop converge_part(Level& level, double objective, double allowed_gap);

  [[nodiscard]] Index steps() const { return steps_; }
  [[nodiscard]] double objective() const { return objective_; }
  [[nodiscard]] double gap() const { return gap_.total(); }

 private:
  void measure_scale(const Level& level);
  Stop solve(Level& level, int depth, double allowed_gap);
  void run_stage(Level& level, double allowed_gap);
  void solve_part(Level& level, const Rows& rows, int depth, double allowed_gap);
  Gap measure(const Level& level);
  void measure_objective(const Level& level);
  [[nodiscard]] double residual(const Level& level, const Vector& gradient) const;

  const Settings& settings_;
  Team& team_;
  Progress& progress_;
  double sharpness_ = 0.0;
  double max_sharpness_ = 0.0;
  double kernel_scale_ = 1.0;
  double objective_ = 0.0;
  Gap gap_;
  Index steps_ = 0;
};

}  // namespace circlearn::newton
