#include "multiclass/machine.hpp"

#include "kernels/kernel.hpp"
#include "solvers/hinge/solver.hpp"
#include "solvers/problem.hpp"
#include "solvers/smo/solver.hpp"

namespace circlearn {
namespace {

struct PairModel {
  DualSolution solution;  // with β on `support` only
  Rows support;
  additive::SavedModel collapsed;
};

using Path = std::vector<PairModel>;

void keep_support(const BinaryProblem& problem, PairModel& model) {
  if (std::isfinite(model.solution.objective) && std::isfinite(model.solution.intercept)) {
    model.support = nonzero_rows(model.solution.beta);
    model.solution.beta = Vector(model.solution.beta(model.support));
    for (std::int32_t& row : model.support) row = problem.rows[row];
    return;
  }
  throw std::invalid_argument(kOverflowed);
}

Path newton_path(const additive::Terms& terms, const Table& table, BinaryProblem problem,
                 const VectorView& costs, const ExactSettings& settings, Team& team,
                 Progress& progress) {
  hinge::Settings own{settings.tolerance};
  if (settings.max_steps > 0) own.max_steps = settings.max_steps;
  hinge::PathSolver solver(terms, table, problem.rows, own, team);
  Vector signed_weights = std::move(problem.weights);
  signed_weights.array() *= Vector(std::move(problem.signs)).array();
  Path path(costs.size());
  for (Index step = 0; step < costs.size(); ++step) {
    const Vector signed_costs = costs[step] * signed_weights;
    if (step + 1 == costs.size()) signed_weights = Vector();
    path[step].solution = solver.solve(signed_costs, path[step].collapsed, progress);
    keep_support(problem, path[step]);
  }
  return path;
}

Path smo_path(const KernelSpec& spec, const Matrix& points, const BinaryProblem& problem,
              const VectorView& costs, const ExactSettings& settings, Team& team,
              Progress& progress) {
  const Index usual_limit = std::max<Index>(10'000'000, 100 * problem.signs.size());
  const smo::Settings own{settings.tolerance,
                          settings.max_steps > 0 ? settings.max_steps : usual_limit,
                          settings.cache_bytes};
  const Matrix own_points = points(problem.rows, Eigen::placeholders::all);
  Path path(costs.size());
  Vector start;
  for (Index step = 0; step < costs.size(); ++step) {
    const Vector limits = costs[step] * problem.weights;
    path[step].solution =
        smo::solve(spec, own_points, problem.signs, limits, start, own, team, progress);
    if (step + 1 < costs.size()) {
      // Scaling keeps β feasible, and bounded rows exactly on their bounds.
      start = path[step].solution.beta.cwiseQuotient(limits).cwiseProduct(costs[step + 1] *
                                                                          problem.weights);
    }
    keep_support(problem, path[step]);
  }
  return path;
}

void gather_support(const OneVsOne& classes, const std::vector<PairModel*>& pairs,
                    Machine& machine) {
  IntVector position = IntVector::Zero(classes.rows());
  for (const PairModel* pair : pairs) position(pair->support).setOnes();
  machine.support.resize(position.sum() + 1);
  machine.class_sizes.resize(classes.classes());
  std::int32_t count = 0;
  for (Index label = 0; label < classes.classes(); ++label) {
    const std::int32_t first = count;
    for (const std::int32_t row : classes.members(label)) {
      machine.support[count] = row;
      count += std::exchange(position[row], count);
    }
    machine.class_sizes[label] = count - first;
  }
  machine.support.conservativeResize(count);
  machine.coefficients.setZero(count, classes.classes() - 1);
  for (Index pair = 0; pair < classes.pairs(); ++pair) {
    const Vector beta = std::move(pairs[pair]->solution.beta);
    for (Index i = 0; i < beta.size(); ++i) {
      machine.coefficients(position[pairs[pair]->support[i]], classes.rival(pair, beta[i])) =
          beta[i];
    }
  }
}

Machine gather(const OneVsOne& classes, std::vector<Path>& paths, Index step,
               const std::optional<additive::Terms>& terms, Team& team) {
  const Index count = classes.pairs();
  Machine machine{{},
                  {},
                  {},
                  Vector(count),
                  Vector(count),
                  Vector(count),
                  VectorOf<std::int64_t>(count),
                  IntVector(count),
                  {}};
  std::vector<PairModel*> pairs;
  std::vector<additive::SavedModel> parts;
  for (Index pair = 0; pair < count; ++pair) {
    PairModel& model = paths[pair][step];
    pairs.push_back(&model);
    parts.push_back(std::move(model.collapsed));
    machine.intercepts[pair] = model.solution.intercept;
    machine.objectives[pair] = model.solution.objective;
    machine.relative_gaps[pair] = std::max(model.solution.relative_gap, 0.0);
    machine.iterations[pair] = model.solution.iterations;
    machine.stops[pair] = static_cast<std::int32_t>(model.solution.stop);
  }
  gather_support(classes, pairs, machine);
  if (terms) machine.collapsed = additive::flatten(*terms, std::move(parts), team);
  return machine;
}

}  // namespace

std::vector<Machine> fit_machines(const KernelSpec& spec,
                                  const std::optional<additive::Landmarks>& landmarks,
                                  const Table& table, const OneVsOne& classes,
                                  const VectorView& costs, const ExactSettings& settings,
                                  Team& team) {
  require(classes.rows() == table.rows(), "the labels and the table differ in length");
  require(table.phases.cols() == spec.angles, "the table does not have the kernel's angles");
  require(costs.size() > 0 && costs.minCoeff() > 0, "C must be positive");
  require(settings.newton || !landmarks, "landmarks need the Newton solver");
  for (Index label = 0; label < classes.classes(); ++label) {
    require(!classes.members(label).empty(), "every class needs a row with positive weight");
  }
  std::optional<additive::Terms> terms;
  if (settings.newton || additive::has_exact_terms(spec)) {
    terms = additive::make_terms(spec, table.linear.cols(), table.levels, landmarks);
  }
  const Matrix points =
      settings.newton ? Matrix() : embed(spec, table.phases, table.linear, table.codes);

  std::vector<Path> paths = classes.solve_all(team, [&](BinaryProblem problem, Progress& progress) {
    if (terms && settings.newton)
      return newton_path(*terms, table, std::move(problem), costs, settings, team, progress);
    Path path = smo_path(spec, points, problem, costs, settings, team, progress);
    for (PairModel& model : path) {
      if (terms)
        model.collapsed =
            additive::collapse(*terms, table, model.support, model.solution.beta, team);
    }
    return path;
  });
  std::vector<Machine> machines;
  machines.reserve(costs.size());
  for (Index step = 0; step < costs.size(); ++step) {
    machines.push_back(gather(classes, paths, step, terms, team));
  }
  return machines;
}

}  // namespace circlearn
