// What every kind of term must satisfy. A new kind is checked as soon as make_terms() makes it.
#include <Eigen/Cholesky>
#include <cstdio>

#include "additive/collapsed.hpp"
#include "additive/preconditioner.hpp"
#include "additive/terms.hpp"
#include "kernels/kernel.hpp"

namespace circlearn::additive {
namespace {

constexpr Index kRows = 200;

void expect_close(const Matrix& found, const Matrix& expected, const char* what) {
  require((found - expected).norm() <= 1e-7 * (1 + expected.norm()), what);
}

void expect_close(double found, double expected, const char* what) {
  expect_close(Vector::Constant(1, found), Vector::Constant(1, expected), what);
}

// The matrix of a linear map, a column at a time.
template <class Map>
Matrix matrix_of(Index columns, const Map& map) {
  Matrix result(map(Vector::Zero(columns)).size(), columns);
  for (Index column = 0; column < columns; ++column)
    result.col(column) = map(Vector::Unit(columns, column));
  return result;
}

Matrix design_matrix(const Design& design, Team& team) {
  return matrix_of(design.basis().size(),
                   [&](const Vector& unit) { return design.scores(unit, team); });
}

Matrix penalty_matrix(const Basis& basis, Team& team) {
  return matrix_of(basis.size(), [&](const Vector& unit) {
    Vector image = Vector::Zero(unit.size());
    basis.add_penalty(unit, image, team);
    return image;
  });
}

void check_penalty(const TermBasis& basis) {
  const Vector weights = Vector::Random(basis.size());
  Matrix penalty = Matrix::Zero(basis.size(), basis.size());
  basis.add_penalty_matrix(penalty);
  expect_close(penalty, penalty.transpose(), "P is not symmetric");
  require(penalty.llt().info() == Eigen::Success, "P is not positive definite");
  Vector dual = Vector::Zero(basis.size());
  basis.add_penalty(weights, dual);
  expect_close(dual, penalty * weights, "add_penalty is not P");
  expect_close(basis.square_norm(weights), weights.dot(dual), "the norm is not P's");
  expect_close(basis.dual_square_norm(dual), weights.dot(dual),
               "the dual norm is not P's inverse's");
  basis.invert_penalty(dual);
  expect_close(dual, weights, "invert_penalty does not undo P");
}

void check_products(const Design& design, Team& team) {
  const Basis& basis = design.basis();
  for (Index term = 0; term < basis.terms(); ++term) check_penalty(*basis.term(term));
  const Matrix phi = design_matrix(design, team);
  const Matrix transposed =
      matrix_of(design.rows(), [&](const Vector& unit) { return design.transposed(unit, team); });
  expect_close(transposed, phi.transpose(), "transposed is not the transpose of scores");
  const Matrix kernel = phi * matrix_of(design.rows(), [&](const Vector& unit) {
                          return basis.invert_penalty(transposed * unit, team);
                        });
  expect_close(design.gram(team).selfadjointView<Eigen::Lower>(), kernel,
               "the Gram matrix is wrong");
}

void check_subset(const Design& design, Team& team) {
  const Rows rows = rows_where(0, kRows, [](Index row) { return row % 7 == 3; });
  const Design subset(design, rows, team);
  const Basis &basis = design.basis(), &smaller = subset.basis();
  const Vector weights = Vector::Random(smaller.size()), dual = Vector::Random(basis.size());
  Vector extended = Vector::Zero(basis.size());
  basis.add_interpolated(smaller, weights, extended, team);
  expect_close(design.scores(extended, team)(rows), subset.scores(weights, team),
               "a subset scores differently");
  expect_close(basis.square_norm(extended, team), smaller.square_norm(weights, team),
               "a subset has another penalty");
  expect_close(basis.restrict_dual(dual, smaller, team).dot(weights), dual.dot(extended),
               "restriction is not the transpose of interpolation");
}

// The preconditioner is symmetric and positive on any budget, and exact on a full one.
void check_preconditioner(const Design& design, Team& team) {
  const Vector curvatures = Vector::Random(kRows).array() + 1.5;
  const Matrix phi = design_matrix(design, team);
  const Matrix hessian =
      penalty_matrix(design.basis(), team) + phi.transpose() * curvatures.asDiagonal() * phi;
  for (Index eliminated = kNoTerm; eliminated < design.lookups(); ++eliminated) {
    if (eliminated != kNoTerm && !design.block(eliminated).lookup()->entries().is_diagonal())
      continue;
    for (const Index budget : {0, 30, 10'000}) {
      const Preconditioner preconditioner(design, curvatures, eliminated, budget, team);
      const Matrix inverse = matrix_of(
          phi.cols(), [&](const Vector& unit) { return preconditioner.apply(unit, team); });
      expect_close(inverse, inverse.transpose(), "the preconditioner is not symmetric");
      require(inverse.llt().info() == Eigen::Success, "the preconditioner is not positive");
      if (budget < phi.cols()) continue;
      expect_close(inverse * hessian, Matrix::Identity(phi.cols(), phi.cols()),
                   "the full preconditioner is not exact");
    }
  }
}

void check_predictions(const Terms& terms, const Design& design, const Table& table, Team& team) {
  const Vector weights = Vector::Random(design.basis().size());
  const SavedModel saved = save(terms, design.basis(), weights, team);
  const Collapsed flat = flatten(terms, {saved}, team);
  const CollapsedView view{flat.feature_weights, flat.offsets, flat.positions,
                           flat.values,          flat.guide,   flat.curvatures};
  expect_close(predict(terms, view, Vector::Constant(1, saved.intercept), table, team),
               design.scores(weights, team), "a saved model scores differently");
}

// Phases lie on a grid of 2⁻⁷, on which every way of scoring them must agree. Some are unknown.
void check_kernel(KernelSpec spec, bool with_landmarks) {
  const auto on_grid = [] {
    return Matrix(((Matrix::Random(kRows, 2).array() + 1) * 63.9).floor() / 128);
  };
  Matrix phases = on_grid();
  const Matrix linear = on_grid();
  phases.col(0)(Eigen::seq(0, kRows - 1, 9)).setConstant(NAN);
  const IntVector levels = Eigen::Vector2i(3, 90);
  const Codes codes = (on_grid() * (levels.array() + 1).cast<double>().matrix().asDiagonal())
                          .cast<std::int32_t>()
                          .array() -
                      1;
  const Table table(phases, linear, codes, levels);
  spec.angles = spec.categories = 2;
  const RowMatrix points = embed(spec, phases, linear, codes).topRows(12);
  const Matrix whitening = Matrix::Random(12, 8);
  const auto landmarks =
      with_landmarks ? std::optional(Landmarks{points, whitening}) : std::nullopt;
  const Terms terms = make_terms(spec, linear.cols(), levels, landmarks);

  Monitor monitor([](double) {});
  Team team(2, monitor);
  const Design exact(terms, table, all_rows(kRows), Term::kExactBits, team);
  std::vector<BasisPtr> grid;
  for (const auto& term : terms) grid.push_back(term->grid(7));
  const Design gridded(terms, Basis(grid), table, all_rows(kRows), team);
  for (const Design* design : {&exact, &gridded}) {
    check_products(*design, team);
    check_subset(*design, team);
    check_predictions(terms, *design, table, team);
  }
  expect_close(gridded.gram(team), exact.gram(team), "the grid has another kernel");
  check_preconditioner(exact, team);
}

}  // namespace
}  // namespace circlearn::additive

int main() {
  using namespace circlearn;
  const Vector harmonics = Eigen::Vector2d(1.0, 0.5);
  for (const bool ranked : {false, true}) {
    for (const int degree : {1, 2}) {
      additive::check_kernel(
          {.wave = Wave::kTriangle, .degree = degree, .ranked = ranked, .harmonics = {}}, false);
    }
    additive::check_kernel({.ranked = ranked, .harmonics = harmonics}, false);
  }
  additive::check_kernel({.profile = Profile::kJoint, .mean = 0.4, .harmonics = {}}, true);
  std::puts("Every block holds.");
}
