// The exact minimum of the smoothed objective along a direction.
#pragma once

#include "solvers/hinge/subproblem.hpp"

namespace circlearn::hinge {

struct Line {
  double slope;         // of the objective at the start
  double curvature;     // of the penalty
  const Vector& rates;  // y Φd: how fast each residual falls
};

double search_line(const Subproblem& problem, double sigma, const Line& line, Team& team);

}  // namespace circlearn::hinge
