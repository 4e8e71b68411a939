// The dual problem and its present solution. Rows are reordered so that every working set is the
// first `size` of them.
#pragma once

#include <limits>

#include "support/arrays.hpp"

namespace circlearn::smo {

inline constexpr double kBlocked = std::numeric_limits<double>::lowest();

// What moving each β up or down gains to first order, or kBlocked where a bound forbids the move.
struct Candidates {
  Vector up;
  Vector down;

  // That of the maximal violating pair; at the optimum it is not positive.
  [[nodiscard]] double violation() const { return up.maxCoeff() + down.maxCoeff(); }
};

template <class Scalar>
struct Dual {
  MatrixOf<Scalar> points;
  Vector beta;
  Vector lower;
  Vector upper;
  Vector gradient;  // of the dual objective: y − Kβ
  IntVector order;  // where each row was at first

  [[nodiscard]] Index rows() const { return beta.size(); }

  template <class Other>
  [[nodiscard]] Dual<Other> with_points(MatrixOf<Other> others) const {
    return {std::move(others), beta, lower, upper, gradient, order};
  }

  [[nodiscard]] Candidates candidates(Index size) const {
    Candidates result{gradient.head(size), -gradient.head(size)};
    double *up = result.up.data(), *down = result.down.data();
    for (Index row = 0; row < size; ++row) {
      up[row] = beta[row] < upper[row] ? up[row] : kBlocked;
      down[row] = beta[row] > lower[row] ? down[row] : kBlocked;
    }
    return result;
  }

  void swap_rows(const Rows& first, const Rows& second) {
    const auto swap_in = [&](auto* values) {
      for (std::size_t i = 0; i < first.size(); ++i) std::swap(values[first[i]], values[second[i]]);
    };
    for (auto column : points.colwise()) swap_in(column.data());
    for (Vector* values : {&beta, &lower, &upper, &gradient}) swap_in(values->data());
    swap_in(order.data());
  }
};

}  // namespace circlearn::smo
