#include "solvers/hinge/proximal.hpp"

#include "additive/preconditioner.hpp"
#include "solvers/hinge/constants.hpp"
#include "solvers/hinge/shrinking.hpp"

namespace circlearn::hinge {

namespace {

// Calls visit(block) for each curve with too many knots to pass for a few features.
void for_each_fine_curve(const Design& design, const auto& visit) {
  for (Index term = 0; term < design.lookups(); ++term) {
    const additive::LookupBlock& block = *design.block(term).lookup();
    const bool is_fine =
        block.is_rounded() || block.entries().count() * kRowsPerFineKnot > design.rows();
    if (is_fine && !block.entries().is_diagonal()) visit(block);
  }
}

}  // namespace

bool has_many_curves(const Design& design) {
  Index curves = 0;
  for_each_fine_curve(design, [&](const auto& /*block*/) { ++curves; });
  return curves >= kManyCurves && design.rows() >= kLeastProximalRows;
}

// Each curve has rows / curves frequencies to itself, and the higher ones add up to a ridge.
double kernel_floor(const Design& design, Index rows) {
  double curves = 0.0, scale = 0.0;
  for_each_fine_curve(design, [&](const auto& block) { ++curves, scale += block.kernel_scale(); });
  return 1.2 * scale * curves / static_cast<double>(rows);
}

void ProximalMethod::step(Subproblem& problem, double relative_gap, Team& team) {
  const auto is_free = problem.multipliers.array() * (1 - problem.multipliers.array()) > 0;
  const double ceiling =
      kProximalCeiling *
      kernel_floor(problem.design, std::max<Index>(is_free.count(), problem.design.lookups()));
  // Aiming a little beyond the margin costs the free rows less than falling short of it would.
  const auto alpha = problem.costs() * problem.multipliers.array();
  const double overshoot =
      kOvershoot * relative_gap * std::min(alpha.sum() / is_free.select(alpha, 0.0).sum(), 20.0);
  const double enough = relative_gap * alpha.sum() / 3;  // the objective is over half of Σα
  const Vector before = problem.residuals;
  const Rows rows = active_rows(problem, band_ > 0 ? band_ : kFirstProximalBand);
  if (rows.empty() || !std::isfinite(overshoot)) return;
  with_shrunk(problem, rows, team,
              [&](Subproblem& shrunk) { solve_dual(shrunk, ceiling, overshoot, enough, team); });
  band_ = 2 * (problem.residuals - before).norm() / std::sqrt(before.size());
}

// The weights are S (Φᵀβ − linear_term), where the preconditioner S inverts the penalty plus the
// proximal term. That term is each block's own mean squared change in scores, over `ceiling`.
void ProximalMethod::solve_dual(Subproblem& problem, double ceiling, double overshoot,
                                double enough, Team& team) {
  const Vector curvatures = Vector::Constant(problem.rows(), 1 / ceiling);
  const additive::Preconditioner metric(problem.design, curvatures, additive::kNoTerm, /*budget=*/0,
                                        team);
  const Eigen::ArrayXd costs = problem.costs();
  const auto residuals_at = [&](const Eigen::ArrayXd& alpha) {
    problem.multipliers = alpha / costs;
    Vector dual = problem.design.transposed(problem.beta(), team);
    dual -= problem.linear_term;
    problem.weights = metric.apply(dual, team);
    problem.refresh_residuals(team);
    return Eigen::ArrayXd(problem.residuals);
  };
  Eigen::ArrayXd alpha = costs * problem.multipliers.array(), residuals = residuals_at(alpha);
  Eigen::ArrayXd ahead = alpha, ahead_residuals = residuals;
  for (int step = 0; step < kGradientSteps;) {
    const Eigen::ArrayXd next =
        (ahead + (ahead_residuals + overshoot) / (lipschitz_ * ceiling)).max(0.0).min(costs);
    const Eigen::ArrayXd next_residuals = residuals_at(next);
    const double curvature = ((next - ahead) * (ahead_residuals - next_residuals)).sum() /
                             ((next - ahead).square().sum() * ceiling);
    team.poll();
    if (curvature > 1.25 * lipschitz_ && lipschitz_ < 4.0 * problem.design.basis().terms()) {
      lipschitz_ = curvature;
      continue;
    }
    if (++step >= kLeastGradientSteps && problem.complementarity() < enough) break;
    const double momentum = step / (step + 3.0);
    ahead = next + momentum * (next - alpha);
    ahead_residuals = next_residuals + momentum * (next_residuals - residuals);
    alpha = next;
    residuals = next_residuals;
  }
  balance(problem, -problem.imbalance(-problem.beta()));
}

}  // namespace circlearn::hinge
