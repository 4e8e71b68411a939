#include "solvers/hinge/subproblem.hpp"

namespace circlearn::hinge {

Vector Subproblem::signed_scores(const Vector& of_weights, Team& team) const {
  Vector scores = design.scores(of_weights, team);
  scores = (signed_costs.array() > 0).select(scores, -scores);
  return scores;
}

void Subproblem::refresh_residuals(Team& team) {
  residuals = Vector();
  residuals = signed_scores(weights, team);
  if (is_whole()) {
    residuals = 1 - residuals.array();
  } else {
    residuals = start_residuals - residuals;
  }
}

double Subproblem::complementarity() const {
  return (costs() * violations(residuals, multipliers)).sum();
}

double Subproblem::objective(Team& team) const {
  return design.basis().square_norm(weights, team) / 2 +
         (costs() * residuals.array().max(0.0)).sum();
}

void Subproblem::set_gradient(Index term, const Vector& minus_beta, additive::VectorSpan gradient,
                              Team& team) const {
  const Basis& basis = design.basis();
  design.set_transposed(term, minus_beta, gradient, team);
  basis.term(term)->add_penalty(basis.part(weights, term), gradient);
  if (!is_whole()) gradient += basis.part(linear_term, term);
}

Vector Subproblem::gradient(const Vector& minus_beta, Team& team) const {
  Vector result(weights.size());
  design.for_each_block(team, [&](Index term) {
    set_gradient(term, minus_beta, design.basis().part(result, term), team);
  });
  Basis::intercept(result) = imbalance(minus_beta);
  return result;
}

bool balance(Subproblem& problem, double excess) {
  const auto heavier = problem.signed_costs.array() * excess > 0;
  const auto masses = problem.costs() * problem.multipliers.array();
  const double free = (heavier && problem.multipliers.array() < 1).select(masses, 0.0).sum();
  const double ceiling = free > std::abs(excess) ? 1.0 : 2.0;
  // A remainder at rounding level is not worth moving a bounded row for.
  const bool matters = std::abs(excess) > 1e-13 * masses.sum();
  if (ceiling > 1 && !matters) return false;
  const auto eased = heavier && problem.multipliers.array() < ceiling;
  const double kept = std::max(1 - std::abs(excess) / eased.select(masses, 0.0).sum(), 0.0);
  problem.multipliers = eased.select(kept * problem.multipliers, problem.multipliers);
  return matters;
}

Gap measure_gap(const Subproblem& problem, double kernel_scale, Team& team) {
  const Basis& basis = problem.design.basis();
  const Vector minus_beta = -problem.beta();
  Vector norms(basis.terms());
  problem.design.for_each_block(team, [&](Index term) {
    Vector gradient(basis.size(term));
    problem.set_gradient(term, minus_beta, gradient, team);
    norms[term] = basis.term(term)->dual_square_norm(gradient);
  });
  return {problem.complementarity(),
          stationarity(norms.sum(), problem.imbalance(minus_beta), kernel_scale)};
}

}  // namespace circlearn::hinge
