#include "additive/preconditioner.hpp"

#include "additive/coarse_hessian.hpp"

namespace circlearn::newton {
namespace {

// The most knots that each curve may keep: curves with few leave their share to the others.
Index knot_allowance(const Space& space, Index budget) {
  std::vector<Index> counts(space.curves());
  for (Index curve = 0; curve < space.curves(); ++curve) counts[curve] = space.knots(curve).count();
  std::ranges::sort(counts);
  Index left = space.curves();
  for (const Index count : counts) {
    if (count * left > budget) return std::max<Index>(budget / left, 2);
    budget -= count;
    --left;
  }
  return std::numeric_limits<Index>::max();
}

// Knots go where the rows are, but less than in proportion, as the reach of the penalty does.
Knots thin(const Knots& knots, const Vector& totals, Index allowance) {
  if (knots.count() <= allowance) return knots;
  Vector mass(knots.count());
  for (Index knot = 0; knot < knots.count(); ++knot)
    mass[knot] = std::sqrt(totals[knot] * std::min(knots.width(knot), 0.02));
  const double share = mass.sum() / static_cast<double>(allowance);
  Knots thinned{knots.kind, {0}};
  double gathered = 0.0;
  for (Index knot = 1; knot < knots.count() && thinned.count() < allowance; ++knot) {
    gathered += mass[knot - 1];
    if (gathered < share * static_cast<double>(thinned.count())) continue;
    thinned.positions.push_back(knots.positions[knot]);
  }
  return thinned;
}

Space thin(const Design& design, const Vector& curvatures, Index budget, Team& team) {
  const Space& space = design.space();
  const Index allowance = knot_allowance(space, budget);
  std::vector<Knots> curves(space.curves());
  space.for_each_curve(team, [&](Index curve) {
    curves[curve] =
        thin(space.knots(curve), design.curve(curve).knot_totals(curvatures), allowance);
  });
  return {std::move(curves), space.features()};
}

}  // namespace

Preconditioner::Preconditioner(const Design& design, const Vector& curvatures, Index knot_budget,
                               Team& team)
    : space_(design.space()),
      coarse_(thin(design, curvatures, knot_budget, team)),
      factor_(coarse_hessian(design, curvatures, coarse_, team), team),
      smoothers_(space_.curves()) {
  space_.for_each_curve(team, [&](Index curve) {
    if (!is_thinned(curve)) return;
    smoothers_[curve] =
        CurveSmoother(space_.knots(curve), design.curve(curve).knot_totals(curvatures));
  });
}

bool Preconditioner::is_thinned(Index curve) const {
  return coarse_.knots(curve).count() < space_.knots(curve).count();
}

Vector Preconditioner::apply(const Vector& load, Team& team) const {
  Vector coarse_load = space_.restrict_load(load, coarse_, team);
  for (Index curve = 0; curve < space_.curves(); ++curve) {
    if (is_thinned(curve)) coarse_load[coarse_.offset(curve + 1) - 1] = 0.0;
  }
  const Vector coarse_weights = factor_.solve(std::move(coarse_load));
  Vector weights(space_.size());
  space_.for_each_curve(team, [&](Index curve) {
    auto own = space_.curve_part(weights, curve);
    if (is_thinned(curve)) {
      smoothers_[curve].solve(space_.curve_part(load, curve), own);
      space_.knots(curve).add_interpolated(coarse_.knots(curve),
                                           coarse_.curve_part(coarse_weights, curve), own);
    } else {
      own = coarse_.curve_part(coarse_weights, curve);
    }
  });
  weights.tail(space_.features() + 1) = coarse_weights.tail(space_.features() + 1);
  return weights;
}

}  // namespace circlearn::newton
