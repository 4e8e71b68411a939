// A curve's two parts in the preconditioner: a solve of its own block, and a few of its knots.
#include "additive/knots.hpp"

namespace circlearn::additive {
namespace {

// Solves P + diag(totals), which is cyclic tridiagonal.
class CurveSmoother {
 public:
  CurveSmoother(const Knots& knots, Vector totals);

  void operator()(VectorSpan weights) const;

 private:
  void solve_chain(VectorSpan values) const;

  // Knot 0 is held out, which leaves a plain tridiagonal chain.
  Vector inverse_pivots_;
  Vector multipliers_;
  Vector response_;  // of the chain to a unit value at knot 0
  double first_link_ = 0.0;
  double last_link_ = 0.0;
};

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
    // The faint uniform term keeps the decaying response out of the slow subnormal numbers.
    response_.tail(last).setConstant(1e-100);
    response_[1] += first_link_;
    response_[last] += last_link_;
    solve_chain(response_);
    pivot -= first_link_ * response_[1] + last_link_ * response_[last];
  }
  inverse_pivots_[0] = 1 / pivot;
}

// Both sweeps take two knots at a time, which halves their chains of dependent operations.
void CurveSmoother::solve_chain(VectorSpan values) const {
  const Index last = multipliers_.size() - 1;
  const double *links = multipliers_.data(), *pivots = inverse_pivots_.data();
  double* __restrict x = values.data();
  double carried = 0.0;
  Index knot = 1;
  for (; knot < last; knot += 2) {
    const double first = x[knot] + links[knot - 1] * carried;
    carried = (x[knot + 1] + links[knot] * x[knot]) + (links[knot] * links[knot - 1]) * carried;
    x[knot] = first * pivots[knot];
    x[knot + 1] = carried * pivots[knot + 1];
  }
  if (knot == last) x[last] = (x[last] + links[last - 1] * carried) * pivots[last];
  for (knot = last, carried = 0.0; knot > 1; knot -= 2) {
    const double first = x[knot] + links[knot] * carried;
    carried = (x[knot - 1] + links[knot - 1] * x[knot]) + (links[knot - 1] * links[knot]) * carried;
    x[knot] = first;
    x[knot - 1] = carried;
  }
  if (knot == 1) x[1] += links[1] * carried;
}

void CurveSmoother::operator()(VectorSpan weights) const {
  const Index last = multipliers_.size() - 1;
  solve_chain(weights);
  if (last > 0) weights[0] += first_link_ * weights[1] + last_link_ * weights[last];
  weights[0] *= inverse_pivots_[0];
  weights.segment(1, last) += weights[0] * response_.tail(last);
  weights[last + 1] *= inverse_pivots_[last + 1];
}

}  // namespace

Smoother Knots::smoother(Vector totals) const { return CurveSmoother(*this, std::move(totals)); }

// Knots go where the rows are, but less than in proportion, as the reach of the penalty does.
Coarsening Knots::coarsen(const Vector& totals, Index allowance) const {
  Vector mass(count());
  for (Index knot = 0; knot < count(); ++knot) {
    mass[knot] = std::sqrt(totals[knot] * std::min(width(knot), 0.02));
  }
  const double share = mass.sum() / static_cast<double>(allowance);
  const auto coarse = std::make_shared<Knots>(kind, std::vector<Position>{0}, false);
  double gathered = 0.0;
  for (Index knot = 1; knot < count() && coarse->count() < allowance; ++knot) {
    gathered += mass[knot - 1];
    if (gathered < share * static_cast<double>(coarse->count())) continue;
    coarse->positions.push_back(positions[knot]);
  }
  std::vector<Hat> hats(size());
  for (std::int32_t knot = 0, interval = 0; knot < count(); ++knot) {
    while (coarse->at(interval + 1) <= at(knot)) ++interval;
    const double along = (at(knot) - coarse->at(interval)) / coarse->width(interval);
    const bool closing = interval + 1 == coarse->count();
    hats[knot] = {interval, closing ? 0 : interval + 1, 1 - along,
                  closing ? wrap() * along : along};
  }
  hats.back() = {static_cast<std::int32_t>(coarse->count()), 0, 1.0, 0.0};
  return {coarse, std::move(hats)};
}

}  // namespace circlearn::additive
