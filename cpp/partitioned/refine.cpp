#include "partitioned/refine.hpp"

#include "additive/lookup.hpp"
#include "solvers/hinge/lagrangian.hpp"

namespace circlearn::partitioned {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// One pair's collected rows.
struct Part {
  Vector signed_costs;
  Vector residuals;
  Vector pinned;  // the multipliers that the sums assume: 1 inside the margin, else 0

  Part(const Collected& collected, const BinaryProblem& problem, double tie)
      : signed_costs(problem.signs.cwiseProduct(problem.weights)), residuals(signed_costs.size()) {
    for (Index i = 0; i < residuals.size(); ++i) {
      residuals[i] = collected.residuals(problem.rows[i],
                                         collected.classes.rival(problem.pair, problem.signs[i]));
    }
    pinned = (residuals.array() > tie).cast<double>();
  }

  // The most of an imbalance in β that these rows can undo.
  [[nodiscard]] double capacity(double imbalance) const {
    const auto heavier = signed_costs.array() * imbalance > 0;
    return (signed_costs.array().abs() * heavier.select(pinned.array(), 1 - pinned.array())).sum();
  }

  [[nodiscard]] Eigen::ArrayXd excess(const Vector& now) const {
    return signed_costs.array().abs() * (now.array().max(0.0) - pinned.array() * now.array());
  }
};

Vector table_gradient(const Basis& grid, const VectorView& weights, const VectorView& sums,
                      Team& team) {
  Vector gradient = -sums;
  grid.for_each_term(
      team, [&](Index term) { grid.term(term)->spread_unknown(grid.part(gradient, term)); });
  grid.add_penalty(weights, gradient, team);
  return gradient;
}

// The rows in the smallest basis that scores them, whose entries are marked in `bends`.
Design collected_design(const GridModel& model, const Table& table, const Rows& rows,
                        Eigen::Ref<VectorOf<bool>> bends, Team& team) {
  const Design on_grid(model.terms, model.grid, table, rows, team);
  const Rows all = additive::all_rows(on_grid.rows());
  for (Index term = 0; term < on_grid.lookups(); ++term) {
    auto own = model.grid.part(bends, term);
    for (const auto entry : on_grid.block(term).lookup()->used_entries(all)) own[entry] = true;
  }
  return Design{on_grid, all, team};
}

void refine_pair(const GridModel& model, const VectorView& sums, const Collected& collected,
                 const BinaryProblem& problem, const StepGoal& goal, Refinement& result, Team& team,
                 Progress& progress) {
  const Index pair = problem.pair;
  Part part(collected, problem, goal.ties[pair]);
  // Rows too light to balance the classes would leave the intercept unbounded.
  const double imbalance = sums[sums.size() - 1];
  const double capacity = part.capacity(imbalance);
  const bool too_light = capacity < std::abs(imbalance);
  if (problem.rows.empty() || (too_light && capacity == 0)) return;
  if (too_light) part.signed_costs *= 2 * std::abs(imbalance) / capacity;

  const Basis& grid = model.grid;
  result.bends.col(pair) = sums.array() != 0;
  const Design design =
      collected_design(model, collected.table, problem.rows, result.bends.col(pair), team);
  Vector gradient = table_gradient(grid, model.weights.col(pair), sums, team);
  const Vector own_gradient = grid.restrict_dual(gradient, design.basis(), team);
  hinge::Subproblem shrunk{
      .design = design,
      .signed_costs = part.signed_costs,
      .weights = Vector::Zero(design.basis().size()),
      .residuals = part.residuals,
      .linear_term =
          own_gradient + design.transposed(part.signed_costs.cwiseProduct(part.pinned), team),
      .start_residuals = part.residuals};
  // Between the rows' knots the best step is explicit, and this is what it gains.
  const double free_gain = (grid.dual_square_norm(gradient, team) -
                            design.basis().dual_square_norm(own_gradient, team)) /
                           2;
  gradient = Vector();  // cheaper to find again than to hold through the solve
  const auto gain = [&] {
    return free_gain - own_gradient.dot(shrunk.weights) -
           design.basis().square_norm(shrunk.weights, team) / 2 -
           part.excess(shrunk.residuals).sum();
  };
  const auto allowed_gap = [&] {
    const double gained = std::clamp(gain(), 0.0, goal.objectives[pair]);
    return std::max(goal.relative_gap * (goal.objectives[pair] - gained),
                    goal.share_of_gain * gained);
  };

  hinge::Settings settings{1.0};
  if (goal.max_steps > 0) settings.max_steps = goal.max_steps;
  hinge::AugmentedLagrangian method(settings, team, progress);
  method.warm_up_part(shrunk, 0.5 / goal.radii[pair]);
  // What the step can gain, and so how exact it must be, shows only as the gap closes.
  double allowed = std::max(allowed_gap(), -goal.share_of_gain * gain());
  while (method.solve_part(shrunk, goal.objectives[pair], allowed) == Stop::kOptimal &&
         method.gap() > 2 * allowed_gap()) {
    allowed = std::max(allowed_gap(), method.gap() / 30);
  }
  require(shrunk.weights.allFinite(), kOverflowed);

  const Vector chances = collected.inflations(problem.rows).cwiseInverse();
  const double variance = (part.excess(shrunk.residuals).square() * (1 - chances.array())).sum();
  if (!too_light) {
    result.bounds[pair] = goal.objectives[pair] - gain() - method.gap() - 3 * std::sqrt(variance);
  }
  result.iterations[pair] = method.steps();
  gradient = table_gradient(grid, model.weights.col(pair), sums, team);
  result.steps.col(pair) =
      grid.extend_step(gradient, design.basis(), own_gradient, shrunk.weights, team);
  result.slopes[pair] = gradient.dot(result.steps.col(pair));
}

}  // namespace

Refinement refine(const GridModel& model, const MatrixView& sums, const Collected& collected,
                  const StepGoal& goal, Team& team) {
  const Index pairs = collected.classes.pairs();
  const Index rows = collected.table.rows();
  model.check(sums, pairs);
  require(collected.classes.rows() == rows && collected.inflations.size() == rows &&
              collected.residuals.rows() == rows &&
              collected.residuals.cols() == collected.classes.classes() - 1,
          "the collected rows' arrays do not fit together");
  require(goal.objectives.size() == pairs && goal.ties.size() == pairs &&
              goal.radii.size() == pairs && goal.relative_gap > 0,
          "the goal does not fit the classes");

  Refinement result{Matrix::Zero(sums.rows(), pairs), Flags::Ones(sums.rows(), pairs),
                    Vector::Constant(pairs, -kInfinity), Vector::Zero(pairs),
                    VectorOf<std::int64_t>::Zero(pairs)};
  collected.classes.solve_all(team, [&](const BinaryProblem& problem, Progress& progress) {
    if (goal.radii[problem.pair] > 0) {
      refine_pair(model, sums.col(problem.pair), collected, problem, goal, result, team, progress);
    }
    return 0;
  });
  return result;
}

}  // namespace circlearn::partitioned
