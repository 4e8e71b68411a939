// Sequential minimal optimisation proper, with the second-order choice of pairs of Fan, Chen and
// Lin, "Working Set Selection Using Second Order Information for Training Support Vector Machines".
#pragma once

#include "kernels/kernel.hpp"
#include "solvers/smo/dual.hpp"
#include "solvers/smo/row_cache.hpp"

namespace circlearn::smo {

// Moves pairs among the first `size` rows until their violation is under `tolerance`, and returns
// the number of steps, at most `max_steps`. Their gradient follows, in the precision of Scalar.
template <class Scalar>
Index take_pair_steps(Dual<Scalar>& dual, Index size, const Kernel<Scalar>& kernel,
                      RowCache<Scalar>& cache, double tolerance, Index max_steps, Team& team);

}  // namespace circlearn::smo
