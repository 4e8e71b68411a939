#include "svm/primal/asymmetric.hpp"

#include <cmath>
#include <limits>

#include "svm/primal/adam.hpp"
#include "svm/primal/half_waves.hpp"

namespace circlearn::primal {
namespace {

constexpr Index kCellsWorthSharing = 4000;
constexpr double kInterceptUnit = 0.1;

Rows positions_in(const Rows& rows, const IntVector& wanted) {
  Rows positions;
  for (const std::int32_t row : wanted) {
    const auto found = std::ranges::lower_bound(rows, row);
    require(found != rows.end() && *found == row, "a support vector is outside its pair");
    positions.push_back(static_cast<std::int32_t>(found - rows.begin()));
  }
  return positions;
}

Matrix pick_rows(const MatrixView& columns, const std::int32_t* rows, Index count) {
  Matrix picked(count, columns.cols());
  for (Index column = 0; column < columns.cols(); ++column) {
    for (Index i = 0; i < count; ++i) picked(i, column) = columns(rows[i], column);
  }
  return picked;
}

// The objective divided by C Σ wᵢ, at a point (m, d, intercept) as in half_waves.hpp.
class KernelObjective {
 public:
  KernelObjective(const Table& table, const BinaryProblem& problem, const KernelStart& start,
                  const AsymmetricSettings& settings, Team& team)
      : scale(settings.C * problem.weights.sum()),
        size_(start.support.size()),
        angles_(table.phases.cols()),
        spring_(2 * settings.stiffness * static_cast<double>(size_) / scale),
        signs_(problem.signs),
        shares_(problem.weights / problem.weights.sum()),
        team_(team),
        threaded_(signs_.size() * angles_ > kCellsWorthSharing),
        columns_(angles_),
        origin_(Vector::Zero(2 * size_ + 1)),
        pulls_(signs_.size()),
        score_parts_(signs_.size(), angles_ + 1),
        gradient_parts_(Matrix::Zero(2 * size_, angles_ + 1)) {
    require(start.coefficients.size() == size_, "a start's rows and coefficients differ in length");
    const Rows support = positions_in(problem.rows, start.support);
    team.run_if(threaded_, angles_, [&](Index angle) {
      columns_[angle] = HalfWaves(table.phases.col(angle).data(), problem.rows, support);
    });
    linear_ = pick_rows(table.linear, problem.rows.data(), signs_.size());
    support_linear_ = pick_rows(table.linear, start.support.data(), size_);
    origin_.head(size_) = start.coefficients;
    origin_[2 * size_] = start.intercept;
  }

  double evaluate(const Vector& point, Vector& gradient) {
    team_.run_if(threaded_, angles_ + 1, [&](Index part) { score_part(part, point); });
    for (Index part = 1; part <= angles_; ++part) score_parts_.col(0) += score_parts_.col(part);
    double loss = 0;
    for (Index i = 0; i < signs_.size(); ++i) {
      const double shortfall = 1 - signs_[i] * (score_parts_(i, 0) + point[2 * size_]);
      const double share = shortfall > 0 ? shares_[i] : 0.0;
      loss += share * shortfall;
      pulls_[i] = -share * signs_[i];
    }
    team_.run_if(threaded_, angles_ + 1, [&](Index part) { differentiate_part(part); });
    auto by_coefficients = gradient.head(2 * size_);
    by_coefficients = (point - origin_).head(2 * size_);
    const double penalty = spring_ / 2 * by_coefficients.squaredNorm();
    by_coefficients *= spring_;
    for (Index part = 0; part <= angles_; ++part) by_coefficients += gradient_parts_.col(part);
    gradient[2 * size_] = pulls_.sum();
    return loss + penalty;
  }

  // If every coefficient moves by its unit, a score changes by about 1 at most.
  [[nodiscard]] Vector units() const {
    const auto waves = static_cast<double>(size_ * angles_);
    const double all = waves + support_linear_.squaredNorm();
    Vector units = Vector::Constant(2 * size_ + 1, kInterceptUnit);
    units.head(size_).setConstant(all > 0 ? 1 / all : 0.0);
    units.segment(size_, size_).setConstant(waves > 0 ? 1 / waves : 0.0);
    return units;
  }

  [[nodiscard]] const Vector& origin() const { return origin_; }

  AsymmetricModel model(const Vector& point, double value) {
    const auto m = point.head(size_), d = point.segment(size_, size_);
    AsymmetricModel result{
        RowMatrix(2, size_), support_linear_.transpose() * m, point[2 * size_], value * scale, {}};
    result.coefficients.row(0) = m + d;
    result.coefficients.row(1) = m - d;
    for (HalfWaves& column : columns_) result.pieces.push_back(column.pieces(m.data(), d.data()));
    return result;
  }

  double scale;

 private:
  // Part 0 is the linear columns, and the others are the angles.
  void score_part(Index part, const Vector& point) {
    if (part > 0) {
      columns_[part - 1].apply(point.data(), point.data() + size_, score_parts_.col(part).data());
    } else {
      const Vector weights = support_linear_.transpose() * point.head(size_);
      score_parts_.col(0).noalias() = linear_ * weights;
    }
  }

  void differentiate_part(Index part) {
    double* const out = gradient_parts_.col(part).data();
    if (part > 0) {
      columns_[part - 1].apply_transposed(pulls_.data(), out, out + size_);
    } else {
      const Vector by_weights = linear_.transpose() * pulls_;
      gradient_parts_.col(0).head(size_).noalias() = support_linear_ * by_weights;
    }
  }

  Index size_, angles_;
  double spring_;
  Vector signs_, shares_;
  Team& team_;
  bool threaded_;
  std::vector<HalfWaves> columns_;
  Matrix linear_, support_linear_;
  Vector origin_, pulls_;
  Matrix score_parts_, gradient_parts_;
};

AsymmetricModel fine_tune(KernelObjective& objective, const AsymmetricSettings& settings,
                          Progress& progress) {
  const Vector units = objective.units();
  Vector point = objective.origin(), best = point, move(point.size());
  double lowest = objective.evaluate(point, move);
  Adam adam(point.size());
  for (Index step = 0; step < settings.steps; ++step) {
    adam.steer(move);
    point += settings.learning_rate * pace(step, settings.steps) * units.cwiseProduct(move);
    const double value = objective.evaluate(point, move);
    if (value < lowest) {
      lowest = value;
      best = point;
    }
    progress.reach(static_cast<double>(step) / static_cast<double>(settings.steps));
  }
  return objective.model(best, lowest);
}

}  // namespace

std::vector<AsymmetricModel> fit_asymmetric(const Table& table, const OneVsOne& pairs,
                                            const std::vector<KernelStart>& starts,
                                            const AsymmetricSettings& settings, Team& team) {
  require(pairs.rows() == table.rows(), "X and y differ in length");
  require(std::ssize(starts) == pairs.pairs(), "each pair needs a start");
  return pairs.solve_all(team, [&](const BinaryProblem& problem, Progress& progress) {
    KernelObjective objective(table, problem, starts[problem.pair], settings, team);
    return fine_tune(objective, settings, progress);
  });
}

Vector asymmetric_gradient(const Table& table, const OneVsOne& pairs, const KernelStart& start,
                           const VectorView& point, const AsymmetricSettings& settings,
                           Team& team) {
  require(pairs.rows() == table.rows(), "X and y differ in length");
  KernelObjective objective(table, pairs.problem(0), start, settings, team);
  require(point.size() == objective.origin().size(), "the point does not match the start");
  Vector gradient(point.size());
  objective.evaluate(point, gradient);
  return gradient * objective.scale;
}

}  // namespace circlearn::primal
