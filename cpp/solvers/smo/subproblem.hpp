// The dual problem on some of the rows, with the other multipliers held still.
#pragma once

#include <limits>

#include "support/arrays.hpp"

namespace circlearn::smo {

template <class Scalar>
struct Subproblem {
  MatrixOf<Scalar> points;
  Vector beta;
  Vector lower;
  Vector upper;
  Vector slope;  // of the dual objective: y − Kβ

  [[nodiscard]] Index size() const { return beta.size(); }

  [[nodiscard]] Subproblem subset(const Rows& rows) const {
    return {points(rows, Eigen::placeholders::all), beta(rows), lower(rows), upper(rows),
            slope(rows)};
  }

  // The steepest slope along which a pair can move; at the optimum it is not positive.
  [[nodiscard]] double violation() const {
    constexpr double kFar = std::numeric_limits<double>::max();
    return (beta.array() < upper.array()).select(slope.array(), -kFar).maxCoeff() -
           (beta.array() > lower.array()).select(slope.array(), kFar).minCoeff();
  }
};

}  // namespace circlearn::smo
