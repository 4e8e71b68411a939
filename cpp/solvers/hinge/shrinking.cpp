#include "solvers/hinge/shrinking.hpp"

namespace circlearn::hinge {

Rows active_rows(const Subproblem& problem, double band) {
  return rows_where(0, problem.rows(), [&](Index row) {
    const double multiplier = problem.multipliers[row], residual = problem.residuals[row];
    return std::min(std::max(multiplier, band + residual),
                    std::max(1 - multiplier, band - residual)) > 0;
  });
}

void with_shrunk(Subproblem& parent, const Rows& rows, Team& team,
                 const std::function<void(Subproblem&)>& improve) {
  {
    const Design design(parent.design, rows, team);
    const Basis &whole = parent.design.basis(), &basis = design.basis();
    const Vector signed_costs = parent.signed_costs(rows);
    Subproblem shrunk{design, signed_costs, Vector::Zero(basis.size()), parent.multipliers(rows),
                      parent.residuals(rows)};
    // The parent sets the peak memory, so its residuals make way.
    Vector minus_beta = std::move(parent.residuals = -parent.beta()), start_gradient(basis.size());
    // Outside the smaller basis the best weights are explicit, and move none of its rows.
    parent.design.for_each_block(team, [&](Index term) {
      Vector gradient(whole.size(term));
      parent.set_gradient(term, minus_beta, gradient, team);
      whole.term(term)->restrict_dual(gradient, *basis.term(term),
                                      basis.part(start_gradient, term));
      whole.to_free_step(term, basis, gradient);
      whole.part(parent.weights, term) += gradient;
    });
    Basis::intercept(start_gradient) = parent.imbalance(minus_beta);
    minus_beta = Vector();
    shrunk.linear_term = start_gradient + design.transposed(shrunk.beta(), team);
    shrunk.start_residuals = shrunk.residuals;

    improve(shrunk);
    parent.multipliers(rows) = shrunk.multipliers;
    whole.add_subset_step(basis, start_gradient, shrunk.weights, parent.weights, team);
  }
  parent.refresh_residuals(team);
}

}  // namespace circlearn::hinge
