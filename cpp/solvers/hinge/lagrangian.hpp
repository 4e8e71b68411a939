// The augmented Lagrangian method: stages of ever sharper hinges. As they sharpen, rows far from
// the margin are fixed at their bounds, the rest are solved as a smaller level, and all are
// checked.
#pragma once

#include "solvers/hinge/level.hpp"
#include "solvers/problem.hpp"

namespace circlearn::newton {

struct Settings {
  double tolerance = 1e-3;  // the relative duality gap goes under a hundredth of this
  Index max_steps = 3000;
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
  [[nodiscard]] double gap() const { return gap_; }

 private:
  enum class Role : std::uint8_t {
    kWhole,     // all rows, so that the objective can be measured
    kDetached,  // a part whose outer level is kept elsewhere
    kNested,
  };

  void measure_scale(const Level& level);
  void measure_objective(const Level& level);
  void warm_up(Level& level, bool cold);
  void round_hinges(Level& level);
  void run(Level& level, double allowed_gap, Eigen::ArrayXf expected);
  void solve_hard_margin(Level& level);
  Stop solve(Level& level, Role role, double allowed_gap);
  void solve_part(Level& level, Role role, const Rows& rows, Vector gradient, double allowed_gap);

  const Settings& settings_;
  Team& team_;
  Progress& progress_;
  double sharpness_ = 0.0;
  double max_sharpness_ = 0.0;
  double kernel_scale_ = 1.0;
  double objective_ = 0.0;
  double gap_ = 0.0;
  double caution_ = 1.0;  // widens the band of rows in play each time it proves too narrow
  Index steps_ = 0;
  Index last_stage_steps_ = 0;
};

}  // namespace circlearn::newton
