#include "additive/direction.hpp"

#include "additive/preconditioner.hpp"

namespace circlearn::newton {
namespace {

constexpr double kUsualIterations = 20;
constexpr Index kMaxIterations = 300;
constexpr Index kRowsPerLandmark = 16;
// Beyond this many rows their Gram matrix is too large to be worth factorising.
constexpr Index kMaxGramRows = 3000;

// With u = curvatures · Φd, the system becomes one in the rows' Gram matrix.
Vector solve_in_rows(const Design& design, const Vector& curvatures, const Vector& gradient,
                     Team& team) {
  const Space& space = design.space();
  Matrix gram = design.gram(team);
  gram.diagonal() += curvatures.cwiseInverse();
  const Cholesky factor(gram, team);
  const Vector response = factor.solve(-design.scores(space.invert_penalty(gradient, team), team));
  const Vector per_intercept = factor.solve(Vector::Ones(design.rows()));
  const double intercept = -(Space::intercept(gradient) + response.sum()) / per_intercept.sum();
  Vector direction = space.invert_penalty(
      -gradient - design.load(response + intercept * per_intercept, team), team);
  Space::intercept(direction) = intercept;
  return direction;
}

// Conjugate gradients; false if they ran out of iterations.
bool solve_in_weights(const Design& design, const Vector& curvatures, const Vector& gradient,
                      Index knot_budget, Accuracy accuracy, Vector& direction, Team& team) {
  const Space& space = design.space();
  const Preconditioner preconditioner(design, curvatures, knot_budget, team);
  Vector search = preconditioner.apply(-gradient, team);
  if (space.offset(space.curves()) - space.curves() <= knot_budget && accuracy.factor > 1e-2) {
    direction = std::move(search);
    return true;
  }
  Vector residual = -gradient;
  direction = Vector::Zero(space.size());
  double energy = residual.dot(search);
  if (!(energy > 0)) return true;
  const double goal =
      accuracy.factor * accuracy.factor * std::clamp(accuracy.largest_gain, 1e-6 * energy, energy);
  for (Index iteration = 0; iteration < kMaxIterations; ++iteration) {
    Vector image = design.load(design.scores(search, team).cwiseProduct(curvatures), team);
    space.add_penalty(search, image, team);
    const double length = energy / search.dot(image);
    if (!(length > 0) || std::isinf(length)) return true;
    direction += length * search;
    residual -= length * image;
    image = preconditioner.apply(residual, team);
    const double last_energy = std::exchange(energy, residual.dot(image));
    if (energy <= goal) return true;
    search = image + (energy / last_energy) * search;
    team.poll();
  }
  return false;
}

// Picks the cheapest way, by rough costs in nanoseconds.
Vector solve(const Design& design, const Vector& curvatures, const Vector& gradient,
             Accuracy accuracy, Team& team) {
  const Space& space = design.space();
  const auto rows = static_cast<double>(design.rows());
  const auto curves = static_cast<double>(space.curves());
  const auto features = static_cast<double>(space.features());
  const auto knots = static_cast<double>(space.offset(space.curves()));
  const auto factorising = [](double size) { return size * size * (size / 100 + 2); };
  const double assembling = rows * (features * features / 40 + curves * (curves + features / 2));

  const double iterating = kUsualIterations * (10 * knots + rows * (2 * curves + features / 2));
  const double budget =
      std::clamp(std::cbrt(30 * iterating), 4 * curves, std::max(4 * curves, 700.0));

  const double direct = factorising(knots + features) + assembling;
  const double iterative = factorising(budget + features) + 2 * assembling + iterating;
  const double in_rows = factorising(rows) + rows * rows * (curves / 6 + features / 40);
  const bool rows_fit = design.rows() <= std::max(kMaxGramRows, space.features());
  if (rows_fit && in_rows < std::min(direct, iterative))
    return solve_in_rows(design, curvatures, gradient, team);
  Vector direction;
  const auto knot_budget = static_cast<Index>(direct <= iterative && knots < 2000 ? knots : budget);
  const bool solved =
      solve_in_weights(design, curvatures, gradient, knot_budget, accuracy, direction, team);
  return solved || !rows_fit ? direction : solve_in_rows(design, curvatures, gradient, team);
}

}  // namespace

Vector newton_direction(const Design& design, const Rows& curved, const Vector& curvatures,
                        const Vector& gradient, Accuracy accuracy, Team& team) {
  // Landmark features are dear and none is rare, so a sample of rows gives a rough step its
  // Hessian.
  const Index stride = std::ssize(curved) / (kRowsPerLandmark * (design.features().size() + 100));
  if (design.features().uses_landmarks() && accuracy.factor > 1e-2 && stride > 1) {
    const auto every = Eigen::seq(0, curvatures.size() - 1, stride);
    const IntVector sample = IntVector::Map(curved.data(), curvatures.size())(every);
    return newton_direction(design, {sample.begin(), sample.end()},
                            static_cast<double>(stride) * curvatures(every), gradient, accuracy,
                            team);
  }
  const Design part(design, curved, team);
  const Vector part_gradient = design.space().restrict_load(gradient, part.space(), team);
  const Vector part_direction = solve(part, curvatures, part_gradient, accuracy, team);
  return design.space().extend_step(gradient, part.space(), part_gradient, part_direction, team);
}

}  // namespace circlearn::newton
