// Samples and rounded angles only find the way; the answer comes from the exact problem.
#include "solvers/hinge/solver.hpp"

namespace circlearn::newton {
namespace {

constexpr std::uint32_t kSampleStride = 8;

int bits_for(double cells) { return static_cast<int>(std::clamp(std::log2(cells), 5.0, 32.0)); }

// The fitted curves have detail down to about 1 / √(Σ cost); the grid is a few times finer.
int grid_bits(const Vector& signed_costs) {
  const double cells = 6 * std::sqrt(signed_costs.cwiseAbs().sum());
  return 8 * cells < static_cast<double>(signed_costs.size()) ? bits_for(cells)
                                                              : Design::kExactBits;
}

}  // namespace

double export_model(const FeatureMap& map, const Space& space, const Vector& weights,
                    const Space& kept, CollapsedPair& model, Team& team) {
  model.feature_weights = space.feature_part(weights);
  if (map.whitening() != nullptr) model.feature_weights = *map.whitening() * model.feature_weights;
  model.knots.resize(space.curves());
  model.curve_weights.resize(space.curves());
  Vector means(space.curves());
  space.for_each_curve(team, [&](Index curve) {
    const Knots& knots = model.knots[curve] = kept.knots(curve);
    Vector& values = model.curve_weights[curve] = Vector::Zero(knots.size());
    knots.add_interpolated(space.knots(curve), space.curve_part(weights, curve), values);
    means[curve] = space.knots(curve).mean(space.curve_part(weights, curve));
    values.head(knots.count()).array() -= means[curve];
  });
  return means.sum();
}

PathSolver::Guess PathSolver::guess_from_sample(const Rows& rows, const Vector& signed_costs,
                                                Lagrangian& lagrangian) {
  const Index count = std::ssize(rows);
  const Index enough = std::max<Index>(1000, 8 * map_.size() + 100 * map_.curves());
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
  // A grid this coarse keeps the sample from fitting its noise.
  const int bits = std::min(
      grid_bits(signed_costs),
      bits_for(static_cast<double>(costs.size()) / (30 * static_cast<double>(map_.curves() + 1))));
  const Design design(map_, table_, sample, bits, team_);
  return {
      design.space(),
      approach(design, costs, guess_from_sample(sample, costs, lagrangian), lagrangian).weights};
}

Level PathSolver::approach(const Design& design, const Vector& signed_costs, const Guess& guess,
                           Lagrangian& lagrangian) {
  Level level{design, signed_costs, {}, Vector::Zero(design.space().size()), {}, {}};
  const bool cold = guess.weights.size() == 0;
  if (!cold) design.space().add_interpolated(guess.space, guess.weights, level.weights, team_);
  lagrangian.approach(level, cold);
  return level;
}

Level PathSolver::start(const Vector& signed_costs, Lagrangian& lagrangian) {
  if (last_.weights.size() == 0) last_ = guess_from_sample(problem_.rows, signed_costs, lagrangian);
  const int bits = grid_bits(signed_costs);
  Vector duals;
  if (!exact_ || exact_->space().size() > (map_.curves() << bits) + map_.size() + 1) {
    auto design = std::make_unique<Design>(map_, table_, problem_.rows, bits, team_);
    if (design->is_rounded()) {
      Level rough = approach(*design, signed_costs, last_, lagrangian);
      last_ = {design->space(), std::move(rough.weights)};
      duals = std::move(rough.duals);
    } else {
      exact_ = std::move(design);
    }
  }
  if (duals.size() == 0) {
    Level level = approach(*exact_, signed_costs, last_, lagrangian);
    last_ = {exact_->space(), level.weights};
    return level;
  }
  if (!exact_)
    exact_ = std::make_unique<Design>(map_, table_, problem_.rows, Design::kExactBits, team_);
  Level level{*exact_, signed_costs,    {}, Vector::Zero(exact_->space().size()),
              {},      std::move(duals)};
  exact_->space().add_interpolated(last_.space, last_.weights, level.weights, team_);
  return level;
}

DualSolution PathSolver::solve(double cost, CollapsedPair& model, Progress& progress) {
  const Vector signed_costs = cost * problem_.signs.cwiseProduct(problem_.weights);
  Lagrangian lagrangian(settings_, team_, progress);
  Level level = start(signed_costs, lagrangian);
  DualSolution solution;
  solution.stop = lagrangian.converge(level);
  solution.iterations = lagrangian.steps();

  Vector& scores = level.shortfalls = problem_.signs.array() * (1 - level.shortfalls.array());
  const Vector costs = signed_costs.cwiseAbs();
  const double shift = best_intercept(problem_.signs, costs, scores);
  const double saved = hinge_loss(problem_.signs, costs, scores, 0) -
                       hinge_loss(problem_.signs, costs, scores, shift);
  solution.objective = lagrangian.objective() - saved;
  solution.relative_gap = (lagrangian.gap() - saved) / solution.objective;
  scores = Vector();

  level.duals.array() *= signed_costs.array();
  solution.beta = std::move(level.duals);
  // At the optimum the curves bend only at support vectors.
  const Space kept = solution.stop == Stop::kOptimal
                         ? exact_->space_of(nonzero_rows(solution.beta), team_)
                         : exact_->space();
  solution.intercept = Space::intercept(level.weights) + shift +
                       export_model(map_, exact_->space(), level.weights, kept, model, team_);
  return solution;
}

CollapsedPair collapse(const FeatureMap& map, const Table& table, const Rows& rows,
                       const Vector& beta, Team& team) {
  const Design design(map, table, rows, Design::kExactBits, team);
  const Space& space = design.space();
  CollapsedPair model;
  export_model(map, space, space.invert_penalty(design.load(beta, team), team), space, model, team);
  return model;
}

}  // namespace circlearn::newton
