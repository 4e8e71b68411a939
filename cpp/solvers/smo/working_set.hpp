// Shrinking: which rows are worth optimising next.
#pragma once

#include "solvers/smo/dual.hpp"

namespace circlearn::smo {

struct WorkingSet {
  Index size = 0;
  bool innermost = true;  // otherwise it is worth shrinking again
  double slack = 0.0;     // how far the rows left out are from forming a violating pair
};

// Of the `candidates`, moves to the front the free ones, and the bounded ones that violate
// the optimality conditions most. `most_free` can raise the number of free rows that are all
// taken; beyond it they compete for a place.
template <class Scalar>
WorkingSet select_working_set(Dual<Scalar>& dual, Candidates candidates, Index most_free);

}  // namespace circlearn::smo
