// The SVM for any kernel, by SMO on nested working sets.
#pragma once

#include "kernels/spec.hpp"
#include "solvers/problem.hpp"
#include "support/team.hpp"

namespace circlearn::smo {

struct Settings {
  double tolerance = 1e-3;  // on the largest violation, as in LIBSVM
  Index max_steps = 10'000'000;
  double cache_bytes = 200e6;
};

// `points` are embedded rows. `start` is a feasible β, or empty.
DualSolution solve(const KernelSpec& spec, const Matrix& points, const Vector& signs,
                   const Vector& costs, const Vector& start, const Settings& settings, Team& team,
                   Progress& progress);

}  // namespace circlearn::smo
