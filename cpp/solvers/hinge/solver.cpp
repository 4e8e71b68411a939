// Samples and rounded angles only find the way; the answer comes from the exact problem.
#include "solvers/hinge/solver.hpp"

#include "additive/lookup.hpp"
#include "additive/terms.hpp"
#include "solvers/hinge/constants.hpp"

namespace circlearn::hinge {
namespace {

constexpr int kExactBits = additive::Term::kExactBits;

int bits_for(double cells) { return static_cast<int>(std::clamp(std::log2(cells), 5.0, 32.0)); }

// The fitted curves have detail down to about 1 / √(σ Σ cost); the grid is a few times finer.
double grid_cells(const Vector& signed_costs, double sigma) {
  return kCellsPerDetail * std::sqrt(sigma / kFirstSigma * signed_costs.cwiseAbs().sum());
}

int grid_bits(const Vector& signed_costs) {
  const double cells = grid_cells(signed_costs, kFirstSigma);
  return kRowsPerCell * cells < static_cast<double>(signed_costs.size()) ? bits_for(cells)
                                                                         : kExactBits;
}

// Moves the intercept to the middle of its best values, and returns what that takes off the loss.
double center_intercept(Subproblem& problem) {
  const Vector signs = problem.signed_costs.cwiseSign(), costs = problem.costs();
  const Vector scores =
      std::move(problem.residuals = signs.array() * (1 - problem.residuals.array()));
  const double shift = best_intercept(signs, costs, scores);
  Basis::intercept(problem.weights) += shift;
  return hinge_loss(signs, costs, scores, 0) - hinge_loss(signs, costs, scores, shift);
}

}  // namespace

PathSolver::PathSolver(const additive::Terms& terms, const Table& table, const Rows& rows,
                       const Settings& settings, Team& team)
    : terms_(terms),
      extent_(additive::extent_of(terms)),
      table_(table),
      rows_(rows),
      settings_(settings),
      team_(team) {}

PathSolver::Guess PathSolver::guess_from_sample(const Rows& rows, const Vector& signed_costs,
                                                AugmentedLagrangian& method) {
  const Index count = std::ssize(rows);
  const Index enough = std::max<Index>(1000, 8 * extent_.weights + 100 * extent_.curves);
  if (count < kSampleStride * enough) return {};
  // A rare class is kept whole. The hash avoids keeping step with any cycle in the rows.
  const Index positives = (signed_costs.array() > 0).count();
  const auto stride = [&](Index i) {
    return (signed_costs[i] > 0 ? positives : count - positives) < enough ? 1 : kSampleStride;
  };
  const Rows chosen = rows_where(0, count, [&](Index i) {
    return ((i * 0x9E3779B97F4A7C15ULL) >> 61) * stride(i) < kSampleStride;
  });
  Rows sample(chosen.size());
  Vector costs(std::ssize(chosen));
  for (Index i = 0; i < costs.size(); ++i) {
    sample[i] = rows[chosen[i]];
    costs[i] = signed_costs[chosen[i]] * stride(chosen[i]);
  }
  const double rows_per_curve =
      static_cast<double>(costs.size()) / static_cast<double>(extent_.curves + 1);
  const int bits = std::min(grid_bits(signed_costs), bits_for(rows_per_curve / kSampleRowsPerCell));
  const Design design(terms_, table_, sample, bits, team_);
  const Guess guess = guess_from_sample(sample, costs, method);
  Subproblem problem = start_from(guess, design, costs);
  method.warm_up(problem, guess.weights.size() == 0);
  return {design.basis(), std::move(problem.weights)};
}

Subproblem PathSolver::start_from(const Guess& guess, const Design& design,
                                  const Vector& signed_costs) {
  Subproblem problem{design, signed_costs, Vector::Zero(design.basis().size())};
  if (guess.weights.size() > 0) {
    design.basis().add_interpolated(guess.basis, guess.weights, problem.weights, team_);
  }
  return problem;
}

Subproblem PathSolver::warm_start(const Vector& signed_costs, AugmentedLagrangian& method) {
  if (last_.weights.size() == 0) last_ = guess_from_sample(rows_, signed_costs, method);
  const int bits = grid_bits(signed_costs);
  const Index grid_size = (extent_.curves << bits) + extent_.weights + std::ssize(terms_) + 1;
  Vector multipliers;
  bool crowded = false;
  {
    const bool keeps_exact = exact_ && exact_->basis().size() <= grid_size;
    const Design design = keeps_exact ? *exact_ : Design(terms_, table_, rows_, bits, team_);
    Subproblem rough = start_from(last_, design, signed_costs);
    method.warm_up(rough, last_.weights.size() == 0);
    crowded = design.is_rounded() && method.is_crowded(rough);
    if (design.is_rounded() && !crowded && rough.rows() >= kLargeTable)
      method.sharpen(rough, kFirstSigma * kSigmaGrowth);
    last_ = {design.basis(), std::move(rough.weights)};
    multipliers = std::move(rough.multipliers);
    if (!design.is_rounded()) exact_ = design;
  }
  Guess sharpened;
  if (crowded) {
    const double cells = std::min(grid_cells(signed_costs, kCrowdedSigma),
                                  static_cast<double>(rows_.size()) / kRowsPerCell);
    const Design design(terms_, table_, rows_, bits_for(cells), team_);
    Subproblem fine = start_from(last_, design, signed_costs);
    fine.multipliers = std::move(multipliers);
    method.sharpen(fine, kFirstSigma * std::pow(cells / grid_cells(signed_costs, kFirstSigma), 2));
    sharpened = {design.basis(), std::move(fine.weights)};
    multipliers = std::move(fine.multipliers);
  }
  if (!exact_) exact_.emplace(terms_, table_, rows_, kExactBits, team_);
  Subproblem problem = start_from(crowded ? sharpened : last_, *exact_, signed_costs);
  problem.multipliers = std::move(multipliers);
  return problem;
}

DualSolution PathSolver::solve(const Vector& signed_costs, additive::SavedModel& model,
                               Progress& progress) {
  AugmentedLagrangian method(settings_, team_, progress);
  Subproblem problem = warm_start(signed_costs, method);
  DualSolution solution;
  solution.stop = method.solve(problem);
  solution.iterations = method.steps();
  const double saved = center_intercept(problem);
  solution.objective = method.objective() - saved;
  solution.relative_gap = (method.gap() - saved) / solution.objective;
  solution.beta = std::move(problem.multipliers = problem.beta());
  // At the optimum the curves bend only at support vectors.
  const Rows support = solution.stop == Stop::kOptimal ? nonzero_rows(solution.beta)
                                                       : additive::all_rows(problem.rows());
  model = additive::save(terms_, problem.design.basis(), problem.weights, team_, [&](Index term) {
    return problem.design.block(term).lookup()->used_entries(support);
  });
  solution.intercept = model.intercept;
  return solution;
}

}  // namespace circlearn::hinge
