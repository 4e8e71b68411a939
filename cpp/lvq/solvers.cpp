// The solvers are headers, compiled together here: parsing Eigen takes longer than any of them.
#include "lvq/lbfgs.hpp"
#include "lvq/online.hpp"
#include "lvq/waypoint.hpp"

namespace circlearn::lvq {

Solver find_solver(std::string_view name) {
  if (name == "lbfgs") return minimize_lbfgs;
  if (name == "waypoint") return minimize_waypoint;
  if (name == "sgd") return minimize_sgd;
  require(name == "lvq1", "unknown solver");
  return train_lvq1;
}

}  // namespace circlearn::lvq
