#include "solvers/hinge/shrinking.hpp"

namespace circlearn::hinge {

Rows active_rows(const Subproblem& problem, double band) {
  return rows_where(0, problem.rows(), [&](Index row) {
    const double multiplier = problem.multipliers[row], residual = problem.residuals[row];
    return std::min(std::max(multiplier, band + residual),
                    std::max(1 - multiplier, band - residual)) > 0;
  });
}

Shrunk::Shrunk(Subproblem& parent, Rows rows, Team& team)
    : parent_(parent),
      rows_(std::move(rows)),
      design_(parent.design, rows_, team),
      signed_costs_(parent.signed_costs(rows_)),
      start_gradient_(design_.basis().size()),
      problem{design_, signed_costs_, Vector::Zero(design_.basis().size()),
              parent.multipliers(rows_), parent.residuals(rows_)} {
  const Basis &whole = parent.design.basis(), &basis = design_.basis();
  // The parent sets the peak memory, so its residuals make way.
  const Vector minus_beta = std::move(parent.residuals = -parent.beta());
  // Outside the smaller basis the best weights are explicit, and move none of its rows.
  parent.design.for_each_block(team, [&](Index term) {
    Vector gradient(whole.size(term));
    parent.set_gradient(term, minus_beta, gradient, team);
    whole.term(term)->restrict_dual(gradient, *basis.term(term), basis.part(start_gradient_, term));
    whole.to_free_step(term, basis, gradient);
    whole.part(parent.weights, term) += gradient;
  });
  Basis::intercept(start_gradient_) = parent.imbalance(minus_beta);
  problem.linear_term = start_gradient_ + design_.transposed(problem.beta(), team);
  problem.start_residuals = problem.residuals;
}

void Shrunk::restore(Team& team) {
  parent_.multipliers(rows_) = problem.multipliers;
  parent_.design.basis().add_subset_step(design_.basis(), start_gradient_, problem.weights,
                                         parent_.weights, team);
}

}  // namespace circlearn::hinge
