#include "partitioned/refine.hpp"

#include "solvers/problem.hpp"

namespace circlearn::partitioned {
namespace {

using newton::Design;
using newton::Level;
using newton::Space;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// One pair's collected rows.
struct Part {
  Vector signed_costs;
  Vector shortfalls;
  Vector pinned;  // the duals that the loads assume: 1 inside the margin, else 0

  Part(const Collected& collected, const BinaryProblem& problem, double tie)
      : signed_costs(problem.signs.cwiseProduct(problem.weights)), shortfalls(signed_costs.size()) {
    for (Index i = 0; i < shortfalls.size(); ++i) {
      shortfalls[i] = collected.shortfalls(problem.rows[i],
                                           collected.classes.rival(problem.pair, problem.signs[i]));
    }
    pinned = (shortfalls.array() > tie).cast<double>();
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

Vector table_gradient(const Space& space, const Vector& weights, const VectorView& load,
                      Team& team) {
  Vector gradient = -load;
  space.for_each_curve(team, [&](Index curve) {
    space.knots(curve).spread_unknown_load(space.curve_part(gradient, curve));
  });
  space.add_penalty(weights, gradient, team);
  return gradient;
}

void mark_knots(const Grid& grid, const Space& part, Eigen::Ref<VectorOf<bool>> bends) {
  for (Index curve = 0; curve < part.curves(); ++curve) {
    for (const Position position : part.knots(curve).positions) {
      bends[grid.offset(curve) + grid.knot(position)] = true;
    }
  }
}

void refine_pair(const GridModel& model, const VectorView& load, const Collected& collected,
                 const BinaryProblem& problem, const Aim& aim, Refinement& result, Team& team,
                 Progress& progress) {
  const Index pair = problem.pair;
  Part part(collected, problem, aim.ties[pair]);
  // Rows too light to balance the classes would leave the intercept unbounded.
  const double imbalance = load[load.size() - 1];
  const double capacity = part.capacity(imbalance);
  const bool too_light = capacity < std::abs(imbalance);
  if (problem.rows.empty() || (too_light && capacity == 0)) return;
  if (too_light) part.signed_costs *= 2 * std::abs(imbalance) / capacity;

  const Space space = model.grid.space();
  const Design design(model.grid.map(), collected.table, problem.rows, Design::kExactBits, team);
  Vector gradient = table_gradient(space, model.weights.col(pair), load, team);
  const Vector own_gradient = space.restrict_load(gradient, design.space(), team);
  Level level{design,
              part.signed_costs,
              own_gradient + design.load(part.signed_costs.cwiseProduct(part.pinned), team),
              Vector::Zero(design.space().size()),
              part.shortfalls,
              {}};
  // Between the rows' knots the best step is explicit, and this is what it gains.
  const double free_gain = (space.dual_square_norm(gradient, team) -
                            design.space().dual_square_norm(own_gradient, team)) /
                           2;
  gradient = Vector();  // cheaper to find again than to hold through the solve
  const auto gain = [&] {
    return free_gain - own_gradient.dot(level.weights) -
           design.space().square_norm(level.weights, team) / 2 -
           part.excess(level.shortfalls).sum();
  };
  const auto allowed_gap = [&] {
    const double gained = std::clamp(gain(), 0.0, aim.objectives[pair]);
    return std::max(aim.relative_gap * (aim.objectives[pair] - gained), aim.share_of_gain * gained);
  };

  newton::Settings settings{1.0};
  if (aim.max_steps > 0) settings.max_steps = aim.max_steps;
  newton::Lagrangian lagrangian(settings, team, progress);
  lagrangian.approach_part(level, 0.5 / aim.reaches[pair]);
  // What the step can gain, and so how exact it must be, shows only as the gap closes.
  double allowed = std::max(allowed_gap(), -aim.share_of_gain * gain());
  while (lagrangian.converge_part(level, aim.objectives[pair], allowed) == Stop::kOptimal &&
         lagrangian.gap() > 2 * allowed_gap()) {
    allowed = std::max(allowed_gap(), lagrangian.gap() / 30);
  }
  require(level.weights.allFinite(), kOverflowed);

  const Vector chances = collected.inflations(problem.rows).cwiseInverse();
  const double variance = (part.excess(level.shortfalls).square() * (1 - chances.array())).sum();
  if (!too_light) {
    result.bounds[pair] =
        aim.objectives[pair] - gain() - lagrangian.gap() - 3 * std::sqrt(variance);
  }
  result.iterations[pair] = lagrangian.steps();
  gradient = table_gradient(space, model.weights.col(pair), load, team);
  result.steps.col(pair) =
      space.extend_step(gradient, design.space(), own_gradient, level.weights, team);
  result.slopes[pair] = gradient.dot(result.steps.col(pair));
  result.bends.col(pair) = load.array() != 0;
  mark_knots(model.grid, design.space(), result.bends.col(pair));
}

}  // namespace

Refinement refine(const GridModel& model, const MatrixView& loads, const Collected& collected,
                  const Aim& aim, Team& team) {
  const Index pairs = collected.classes.pairs();
  const Index rows = collected.table.rows();
  model.grid.check(model.weights, pairs);
  model.grid.check(loads, pairs);
  require(collected.classes.rows() == rows && collected.inflations.size() == rows &&
              collected.shortfalls.rows() == rows &&
              collected.shortfalls.cols() == collected.classes.classes() - 1,
          "the collected rows' arrays do not fit together");
  require(aim.objectives.size() == pairs && aim.ties.size() == pairs &&
              aim.reaches.size() == pairs && aim.relative_gap > 0,
          "the aim does not fit the classes");

  Matrix phases = collected.table.phases;
  Matrix linear = collected.table.linear;
  model.grid.round(phases, linear);
  const Collected rounded{
      {phases, linear}, collected.classes, collected.inflations, collected.shortfalls};
  Refinement result{Matrix::Zero(loads.rows(), pairs), Flags::Ones(loads.rows(), pairs),
                    Vector::Constant(pairs, -kInfinity), Vector::Zero(pairs),
                    VectorOf<std::int64_t>::Zero(pairs)};
  collected.classes.solve_all(team, [&](const BinaryProblem& problem, Progress& progress) {
    if (aim.reaches[problem.pair] > 0) {
      refine_pair(model, loads.col(problem.pair), rounded, problem, aim, result, team, progress);
    }
    return 0;
  });
  return result;
}

}  // namespace circlearn::partitioned
