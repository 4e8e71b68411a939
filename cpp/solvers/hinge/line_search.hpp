// The exact minimum of the smoothed objective along a direction.
#pragma once

#include "solvers/hinge/level.hpp"

namespace circlearn::newton {

struct Line {
  double slope;            // of the objective at the start
  double curvature;        // of the penalty
  const Vector& progress;  // y Φd: how fast each shortfall falls
};

double search_line(const Level& level, double sharpness, const Line& line, Team& team);

}  // namespace circlearn::newton
