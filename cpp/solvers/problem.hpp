// The problem that both exact solvers solve, in signed multipliers β = y α:
//   maximise  Σ y β − ½ βᵀKβ   subject to  Σ β = 0  and  0 ≤ y β ≤ cost.
#pragma once

#include "support/arrays.hpp"

namespace circlearn {

struct BinaryProblem {
  Index pair = 0;  // which of a job's problems this is
  Rows rows;       // ascending, and only those with a positive weight
  Vector signs;    // -1 or +1 for each of `rows`
  Vector weights;  // for each of `rows`
};

// What every SVM says when its training leaves the range of double precision.
inline constexpr const char* kOverflowed =
    "Training overflowed: the linear columns, the weights or a parameter such as C are too large. "
    "Use scale='standard', or lower them.";

enum class Stop : std::uint8_t {
  kOptimal,
  kIterationLimit,
  kPrecisionLimit,  // rounding errors are larger than the tolerance
};

struct DualSolution {
  Vector beta;
  double intercept = 0.0;
  double objective = 0.0;     // of the primal problem
  double relative_gap = 0.0;  // (primal − dual) / primal
  Index iterations = 0;
  Stop stop = Stop::kOptimal;
};

// The midpoint of the intercepts that minimise Σ cost · hinge, given the rest of each score.
// Without free support vectors the minimiser is an interval; both solvers take its middle.
double best_intercept(const VectorView& signs, const VectorView& costs, const VectorView& scores);

double hinge_loss(const VectorView& signs, const VectorView& costs, const VectorView& scores,
                  double intercept);

}  // namespace circlearn
