#include "additive/direction.hpp"

#include "additive/preconditioner.hpp"

namespace circlearn::additive {
namespace {

constexpr double kUsualIterations = 20;
constexpr Index kManyIterations = 24, kMaxIterations = 300;
// On many rows a new Newton step gains more than further iterations, which go to the directions in
// which curves cancel.
constexpr Index kManyRows = 20'000, kFewIterations = 40;
// The dense level costs the square of the lookups for each row, so from here block Jacobi is tried.
constexpr double kManyLookups = 20;
constexpr Index kRowsPerLandmark = 16;
// Beyond this many rows their Gram matrix is too large to be worth factorising.
constexpr Index kMaxGramRows = 3000;
// A smaller diagonal term is cheaper to factorise with the others than to eliminate.
constexpr Index kLeastEliminated = 60;
// Only a system with a larger Accuracy::factor may be solved without checking the residual.
constexpr double kRough = 1e-2;

Index term_to_eliminate(const Design& design) {
  Index best = kNoTerm, largest = kLeastEliminated;
  for (Index term = 0; term < design.lookups(); ++term) {
    const LookupBasis& entries = design.block(term).lookup()->entries();
    if (entries.is_diagonal() && entries.count() > largest) best = term, largest = entries.count();
  }
  return best;
}

// With u = curvatures · Φd, the system becomes one in the rows' Gram matrix.
Vector solve_in_rows(const Design& design, const Vector& curvatures, const Vector& gradient,
                     Team& team) {
  const Basis& basis = design.basis();
  Matrix gram = design.gram(team);
  gram.diagonal() += curvatures.cwiseInverse();
  const Cholesky factor(gram, team);
  const Vector response = factor.solve(-design.scores(basis.invert_penalty(gradient, team), team));
  const Vector per_intercept = factor.solve(Vector::Ones(design.rows()));
  const double intercept = -(Basis::intercept(gradient) + response.sum()) / per_intercept.sum();
  Vector direction = basis.invert_penalty(
      -gradient - design.transposed(response + intercept * per_intercept, team), team);
  Basis::intercept(direction) = intercept;
  return direction;
}

}  // namespace

struct DirectionSolver::System {
  const Design& design;
  const Vector& curvatures;
  const Vector& gradient;
  Accuracy accuracy;
  Index eliminated = term_to_eliminate(design);
  // Of the lookup blocks, but for the eliminated one.
  Index entries = design.basis().offset(design.lookups()) -
                  (eliminated == kNoTerm ? 0 : design.basis().size(eliminated));

  [[nodiscard]] Vector times(const Vector& weights, Team& team) const {
    Vector image = design.transposed(design.scores(weights, team).cwiseProduct(curvatures), team);
    design.basis().add_penalty(weights, image, team);
    return image;
  }
};

// Preconditioned conjugate gradients; false if they ran out of iterations.
bool DirectionSolver::solve_in_weights(const System& system, Index budget, Index max_iterations,
                                       Vector& direction) {
  const Basis& basis = system.design.basis();
  const Preconditioner preconditioner(system.design, system.curvatures, system.eliminated, budget,
                                      team_);
  Vector residual = -system.gradient;
  Vector search = preconditioner.apply(residual, team_);
  if (system.entries <= budget && system.accuracy.factor > kRough) {
    direction = std::move(search);
    return true;
  }
  direction.setZero(basis.size());
  double energy = residual.dot(search);
  if (!(energy > 0)) return true;
  const double goal = system.accuracy.factor * system.accuracy.factor *
                      std::clamp(system.accuracy.largest_gain, 1e-6 * energy, energy);
  for (Index iteration = 0; iteration < max_iterations; ++iteration) {
    has_struggled_ = has_struggled_ || iteration >= kManyIterations;
    Vector image = system.times(search, team_);
    const double length = energy / search.dot(image);
    if (!(length > 0) || std::isinf(length)) return true;
    direction += length * search;
    residual -= length * image;
    image = preconditioner.apply(residual, team_);
    const double last_energy = std::exchange(energy, residual.dot(image));
    if (energy <= goal) break;
    search = image + (energy / last_energy) * search;
    team_.poll();
  }
  // The smooth part of the residual is what P⁻¹ magnifies in the duality gap.
  if (budget > 0) direction += preconditioner.apply(residual, team_, false);
  return energy <= goal;
}

// By rough costs in nanoseconds.
Vector DirectionSolver::solve_cheapest(const System& system) {
  const Design& design = system.design;
  const auto rows = static_cast<double>(design.rows());
  const auto lookups = static_cast<double>(design.lookups());
  const auto dense = static_cast<double>(design.dense_size());
  const auto entries = static_cast<double>(system.entries);
  const auto factorising = [](double size) { return size * size * (size / 100 + 2); };
  const double assembling = rows * (dense * dense / 40 + lookups * (lookups + dense / 2));

  const double iteration = 10 * entries + rows * (2 * lookups + dense / 2);
  const double iterating = kUsualIterations * iteration;
  const double budget =
      std::clamp(std::cbrt(30 * iterating), 4 * lookups, std::max(4 * lookups, 700.0));

  const double direct = factorising(entries + dense) + assembling;
  const double coarse_level = factorising(budget + dense) + 2 * assembling;
  const double in_rows = factorising(rows) + rows * rows * (lookups / 6 + dense / 40);
  const bool rows_fit = design.rows() <= std::max(kMaxGramRows, design.dense_size());
  const bool jacobi =
      coarse_level > iterating / 2 && !needs_coarse_level_ && lookups >= kManyLookups;
  const double iterative = iterating + (jacobi ? 0.0 : coarse_level);
  const auto by_rows = [&] {
    return solve_in_rows(design, system.curvatures, system.gradient, team_);
  };
  if (rows_fit && in_rows < std::min(direct, iterative)) return by_rows();
  Vector direction;
  const bool is_direct = direct <= iterative && entries < 2000;
  if (jacobi && !is_direct) {
    const double affordable = kUsualIterations + coarse_level / iteration;
    if (solve_in_weights(system, 0, static_cast<Index>(affordable), direction)) return direction;
    needs_coarse_level_ = true;
  }
  const bool solved =
      solve_in_weights(system, static_cast<Index>(is_direct ? entries : budget),
                       design.rows() > kManyRows ? kFewIterations : kMaxIterations, direction);
  return solved || !rows_fit ? direction : by_rows();
}

Vector DirectionSolver::solve(const Design& design, const Rows& curved, const Vector& curvatures,
                              const Vector& gradient, Accuracy accuracy) {
  // Landmark features are dear and none is rare, so a sample of rows gives a rough step its
  // Hessian.
  const Index stride = std::ssize(curved) / (kRowsPerLandmark * (design.dense_size() + 100));
  if (design.has_dear_rows() && accuracy.factor > kRough && stride > 1) {
    const auto every = Eigen::seq(0, curvatures.size() - 1, stride);
    const IntVector sample = IntVector::Map(curved.data(), curvatures.size())(every);
    return solve(design, {sample.begin(), sample.end()},
                 static_cast<double>(stride) * curvatures(every), gradient, accuracy);
  }
  const Design subset(design, curved, team_);
  const Vector own_gradient = design.basis().restrict_dual(gradient, subset.basis(), team_);
  const Vector own_direction = solve_cheapest({subset, curvatures, own_gradient, accuracy});
  return design.basis().extend_step(gradient, subset.basis(), own_gradient, own_direction, team_);
}

}  // namespace circlearn::additive
