#include "primal/asymmetric.hpp"

#include <algorithm>

#include "primal/adam.hpp"
#include "primal/half_waves.hpp"

namespace circlearn::primal {
namespace {

constexpr Index kCellsInShare = 4000;
constexpr Index kMostShares = 8;
constexpr double kInterceptUnit = 0.1;

// The same problem, with the support vectors as its first rows.
BinaryProblem support_first(const BinaryProblem& problem, const IntVector& support) {
  Rows order;
  std::vector<bool> taken(problem.rows.size());
  for (const std::int32_t row : support) {
    const auto found = std::ranges::lower_bound(problem.rows, row);
    require(found != problem.rows.end() && *found == row, "a support vector is outside its pair");
    order.push_back(static_cast<std::int32_t>(found - problem.rows.begin()));
    taken[order.back()] = true;
  }
  for (std::int32_t i = 0; i < std::ssize(taken); ++i) {
    if (!taken[i]) order.push_back(i);
  }
  BinaryProblem result{problem.pair, order, problem.signs(order), problem.weights(order)};
  for (std::int32_t& row : result.rows) row = problem.rows[row];
  return result;
}

// The objective divided by C Σ wᵢ, at a point (m, d, intercept) as in half_waves.hpp.
class KernelObjective {
 public:
  KernelObjective(const Table& table, const BinaryProblem& problem, const KernelStart& start,
                  const AsymmetricSettings& settings, Team& team)
      : scale(settings.C * problem.weights.sum()),
        size_(start.support.size()),
        spring_(2 * settings.stiffness * static_cast<double>(size_) / scale),
        team_(team),
        columns_(table.phases.cols()),
        origin_(Vector::Zero(2 * size_ + 1)),
        alphas_(2 * size_) {
    require(start.coefficients.size() == size_, "a start's rows and coefficients differ in length");
    const BinaryProblem ordered = support_first(problem, start.support);
    signs_ = ordered.signs;
    weights_ = ordered.weights / ordered.weights.sum();
    linear_ = table.linear(ordered.rows, Eigen::placeholders::all);
    const Index angles = std::ssize(columns_);
    shares_.resize(
        std::max<Index>(std::min({signs_.size() * angles / kCellsInShare, angles, kMostShares}), 1),
        {{}, Vector(std::max(signs_.size(), 2 * size_))});
    for_each_column([&](Index angle, Share& /*share*/) {
      columns_[angle] = HalfWaves(table.phases.col(angle).data(), ordered.rows, size_);
    });
    origin_.head(size_) = start.coefficients;
    origin_[2 * size_] = start.intercept;
  }

  double evaluate(const Vector& point, Vector& gradient) {
    set_point(point);
    auto scores = sum_columns(signs_.size(), [&](const HalfWaves& column, Share& share) {
      column.add_product(alphas_.data(), share.sums.data(), share.cells);
    });
    scores.noalias() += linear_ * linear_weights_;
    const auto shortfalls = 1 - signs_.array() * (scores.array() + point[2 * size_]);
    const double loss = (weights_.array() * shortfalls.max(0.0)).sum();
    pulls_ = (shortfalls > 0).select(-weights_.array() * signs_.array(), 0.0);

    const auto by_alphas = sum_columns(2 * size_, [&](const HalfWaves& column, Share& share) {
      column.add_transposed_product(pulls_.data(), share.sums.data(), share.cells);
    });
    const auto moved = (point - origin_).head(2 * size_);
    gradient << by_alphas.head(size_) + by_alphas.tail(size_),
        by_alphas.head(size_) - by_alphas.tail(size_), pulls_.sum();
    gradient.head(2 * size_) += spring_ * moved;
    gradient.head(size_).noalias() += linear_.topRows(size_) * (linear_.transpose() * pulls_);
    return loss + spring_ / 2 * moved.squaredNorm();
  }

  // If every coefficient moves by its unit, a score changes by about 1 at most.
  [[nodiscard]] Vector units() const {
    const auto waves = static_cast<double>(size_ * std::ssize(columns_));
    const double all = waves + linear_.topRows(size_).squaredNorm();
    Vector units = Vector::Constant(2 * size_ + 1, kInterceptUnit);
    units.head(size_).setConstant(all > 0 ? 1 / all : 0.0);
    units.segment(size_, size_).setConstant(waves > 0 ? 1 / waves : 0.0);
    return units;
  }

  [[nodiscard]] const Vector& origin() const { return origin_; }

  AsymmetricModel model(const Vector& point, double value) {
    set_point(point);
    AsymmetricModel result{RowMatrix::Map(alphas_.data(), 2, size_), linear_weights_,
                           point[2 * size_], value * scale,
                           std::vector<RowMatrix>(columns_.size())};
    for_each_column([&](Index angle, Share& /*share*/) {
      result.pieces[angle] = columns_[angle].pieces(alphas_.data());
    });
    return result;
  }

  double scale;

 private:
  // One thread's buffers for some of the columns.
  struct Share {
    HalfWaves::Cells cells;
    Vector sums;
  };

  void set_point(const Vector& point) {
    const auto m = point.head(size_), d = point.segment(size_, size_);
    alphas_ << m + d, m - d;
    linear_weights_.noalias() = linear_.topRows(size_).transpose() * m;
  }

  template <class Visit>
  void for_each_column(const Visit& visit) {
    const Index shares = std::ssize(shares_);
    team_.run_if(shares > 1, shares, [&](Index share) {
      for (Index angle = share; angle < std::ssize(columns_); angle += shares) {
        visit(angle, shares_[share]);
        if (shares > 1) team_.poll();
      }
    });
  }

  template <class Add>
  Eigen::Ref<Vector> sum_columns(Index length, const Add& add) {
    for (Share& share : shares_) share.sums.head(length).setZero();
    for_each_column([&](Index angle, Share& share) { add(columns_[angle], share); });
    Eigen::Ref<Vector> total = shares_.front().sums.head(length);
    for (std::size_t share = 1; share < shares_.size(); ++share)
      total += shares_[share].sums.head(length);
    return total;
  }

  Index size_;
  double spring_;
  Team& team_;
  std::vector<HalfWaves> columns_;
  std::vector<Share> shares_;
  Matrix linear_;
  Vector signs_, weights_, origin_, alphas_, linear_weights_, pulls_;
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
