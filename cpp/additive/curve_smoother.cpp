#include "additive/curve_smoother.hpp"

namespace circlearn::newton {

CurveSmoother::CurveSmoother(const Knots& knots, Vector totals)
    : inverse_pivots_(std::move(totals)),
      multipliers_(Vector::Zero(knots.count())),
      response_(Vector::Zero(knots.count())) {
  const Index last = knots.count() - 1;
  const auto link = [&](Index knot) { return knots.stiffness() / knots.width(knot); };
  first_link_ = link(0);
  last_link_ = knots.wrap() * link(last);
  const double area = knots.bump_area();
  double& curvature = inverse_pivots_[knots.count()];
  curvature = 1 / (knots.curvature_penalty() + curvature * area * area);

  // Carrying the conductance to ground, not the pivot, avoids cancellation at close knots.
  double grounded = first_link_;
  for (Index knot = 1; knot <= last; ++knot) {
    const double onward = link(knot);
    grounded += inverse_pivots_[knot];
    inverse_pivots_[knot] = 1 / (grounded + onward);
    multipliers_[knot] = onward * inverse_pivots_[knot];
    grounded *= multipliers_[knot];
  }
  double pivot = inverse_pivots_[0] + knots.ground() + first_link_ + link(last);
  if (last == 0) {
    pivot -= 2 * last_link_;
  } else {
    // The faint uniform load keeps the decaying response out of the slow subnormal numbers.
    response_.tail(last).setConstant(1e-100);
    response_[1] += first_link_;
    response_[last] += last_link_;
    solve_chain(response_);
    pivot -= first_link_ * response_[1] + last_link_ * response_[last];
  }
  inverse_pivots_[0] = 1 / pivot;
}

void CurveSmoother::solve_chain(Eigen::Ref<Vector> values) const {
  const Index last = multipliers_.size() - 1;
  double carried = 0.0;
  for (Index knot = 1; knot <= last; ++knot) {
    carried = values[knot] + multipliers_[knot - 1] * carried;
    values[knot] = carried * inverse_pivots_[knot];
  }
  carried = 0.0;
  for (Index knot = last; knot >= 1; --knot) {
    values[knot] = carried = values[knot] + multipliers_[knot] * carried;
  }
}

void CurveSmoother::solve(const VectorView& load, Eigen::Ref<Vector> weights) const {
  const Index last = multipliers_.size() - 1;
  weights = load;
  solve_chain(weights);
  if (last > 0) weights[0] += first_link_ * weights[1] + last_link_ * weights[last];
  weights[0] *= inverse_pivots_[0];
  weights.segment(1, last) += weights[0] * response_.tail(last);
  weights[last + 1] *= inverse_pivots_[last + 1];
}

}  // namespace circlearn::newton
