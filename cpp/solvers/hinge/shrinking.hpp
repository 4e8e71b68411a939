// Shrinking: rows far from the margin are held at their bounds, and the rest make a smaller
// problem.
#pragma once

#include <functional>

#include "solvers/hinge/subproblem.hpp"

namespace circlearn::hinge {

// The rows that are off their bounds, on the wrong side for them, or within `band` of the margin.
Rows active_rows(const Subproblem& problem, double band);

// Calls improve() on the smaller problem of `rows`, and extends its iterates to the parent.
void with_shrunk(Subproblem& parent, const Rows& rows, Team& team,
                 const std::function<void(Subproblem&)>& improve);

}  // namespace circlearn::hinge
