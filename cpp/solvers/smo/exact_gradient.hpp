// The gradient y − Kβ from scratch, in double precision, to find and remove rounding errors.
#pragma once

#include "kernels/kernel.hpp"
#include "solvers/smo/dual.hpp"

namespace circlearn::smo {

inline constexpr double kEveryRow = std::numeric_limits<double>::infinity();

// Each `margin` limits the work to the rows within that distance of being in a violating pair.
class ExactGradient {
 public:
  // `points` and `signs` are in the rows' first order.
  ExactGradient(const Kernel<double>& kernel, const Matrix& points, const Vector& origin,
                const Vector& signs, Team& team)
      : kernel_(kernel), points_(points), origin_(origin), signs_(signs), team_(team) {}

  template <class Scalar>
  void refresh(Dual<Scalar>& dual, double margin) const {
    const Rows rows = rows_within(dual.candidates(dual.rows()), margin);
    dual.gradient(rows) = compute(dual.beta, dual.order, rows);
  }

  // The largest in a sample of the rows, which does not depend on their present order.
  template <class Scalar>
  [[nodiscard]] double error(const Dual<Scalar>& dual, double margin) const {
    Rows sample = rows_within(dual.candidates(dual.rows()), margin);
    const Index stride = std::max<Index>(std::ssize(sample) / 64, 1);
    std::erase_if(sample, [&](Index row) { return dual.order[row] % stride != 0; });
    if (sample.empty()) return 0.0;
    const Vector errors = compute(dual.beta, dual.order, sample) - dual.gradient(sample);
    return errors.cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
  }

 private:
  static Rows rows_within(const Candidates& candidates, double margin) {
    const Vector &up = candidates.up, &down = candidates.down;
    const double least_up = -down.maxCoeff() - margin, least_down = -up.maxCoeff() - margin;
    return rows_where(0, up.size(), [&](Index row) {
      return !(up[row] < least_up && down[row] < least_down);  // so that NaN is within
    });
  }

  [[nodiscard]] Vector compute(const Vector& beta, const IntVector& order, const Rows& rows) const {
    const auto centred = [&](const Rows& some) -> Matrix {
      return points_(IntVector(order(some)), Eigen::placeholders::all).rowwise() -
             origin_.transpose();
    };
    const Rows support = nonzero_rows(beta);
    Vector gradient = signs_(IntVector(order(rows)));
    kernel_.add_products(centred(rows), centred(support), -beta(support), gradient, team_);
    return gradient;
  }

  const Kernel<double>& kernel_;
  const Matrix& points_;
  const Vector& origin_;
  const Vector& signs_;
  Team& team_;
};

}  // namespace circlearn::smo
