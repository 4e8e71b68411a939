#include "solvers/hinge/recovery.hpp"

#include "additive/lookup.hpp"
#include "solvers/hinge/constants.hpp"

namespace circlearn::hinge {

bool Agreement::holds(const Design& design, const Vector& gradient, double found,
                      Team& team) const {
  // With no multiplier off its bounds, balancing β eases rows whose residuals are as large as 2.
  if (!(std::max(found, 2 * std::abs(Basis::intercept(gradient))) <= stationarity)) return false;
  if (found * kernel_scale <= tolerance * tolerance) return true;
  // That bound is pessimistic, but on few rows a further step to meet it costs little.
  if (design.rows() < kLeastProximalRows) return false;
  Vector difference = design.basis().invert_penalty(gradient, team);
  // A curve's mean is saved with the intercept.
  for (Index term = 0; term < design.lookups(); ++term) {
    Basis::intercept(difference) -=
        design.block(term).lookup()->entries().unknown_score(design.basis().part(difference, term));
  }
  const Vector scores = design.scores(difference, team);
  return scores.lpNorm<Eigen::Infinity>() + kernel_scale * std::abs(Basis::intercept(gradient)) <=
         tolerance;
}

bool recover_multipliers(Subproblem& problem, double curvature, const Agreement& agreement,
                         additive::DirectionSolver& directions, Team& team) {
  const Design& design = problem.design;
  for (double last = std::numeric_limits<double>::infinity();; curvature /= kRecoveryDecay) {
    const Vector gradient = problem.gradient(-problem.beta(), team);
    const double found = stationarity(design.basis().dual_square_norm(gradient, team),
                                      Basis::intercept(gradient), agreement.kernel_scale);
    const bool agrees = agreement.holds(design, gradient, found, team);
    const Vector room =
        problem.costs() * problem.multipliers.array() * (1 - problem.multipliers.array());
    const Rows free = nonzero_rows(room);
    if (agrees || free.empty() || !(found < std::exchange(last, found) / 4)) {
      balance(problem, -Basis::intercept(gradient));
      return found <= agreement.stationarity;
    }
    // A multiplier moves in proportion to its room, so that it seldom meets a bound.
    const Vector curvatures = room(free) * (curvature / room(free).mean());
    const Vector direction =
        directions.solve(design, free, curvatures, gradient, {2 * kFineSolve, found});
    const Vector change = curvatures.cwiseProduct(design.scores(direction, team)(free))
                              .cwiseQuotient(problem.signed_costs(free));
    problem.multipliers(free) = (problem.multipliers(free) - change).cwiseMax(0.0).cwiseMin(1.0);
  }
}

}  // namespace circlearn::hinge
